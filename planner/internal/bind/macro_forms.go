package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func (e *env) createMacro(node *ast.CreateMacro) statement.Statement {
	place := e.place(node.Name, node.Temporary)
	for i, form := range node.Overloads {
		if slices.ContainsFunc(node.Overloads[:i], func(earlier ast.Macro) bool { return slices.EqualFunc(earlier.Parameters, form.Parameters, sameType) }) {
			e.at(form.Body).Fail(sqlerr.Type, "two forms of macro %q take the same parameters", place.Name)
		}
		e.checkMacro(node, form)
	}
	object := schema.Object{Kind: schema.MacroKind, Name: place, SQL: "CREATE MACRO " + place.SQL() + node.Text}
	return &statement.Define{Object: object, OnConflict: onConflict(node.OrReplace, node.IfNotExists), Pos: node.Name.Pos}
}

func sameType(a, b ast.MacroParameter) bool {
	return a.Type == b.Type || a.Type != nil && b.Type != nil && a.Type.Equal(*b.Type)
}

// checkMacro finds the mistakes that do not depend on the arguments.
func (e *env) checkMacro(macro *ast.CreateMacro, form ast.Macro) {
	nulls := map[string]ast.Expr{}
	for i, parameter := range form.Parameters {
		switch key := foldName(parameter.Name.Name); {
		case nulls[key] != nil:
			e.at(parameter.Name).Fail(sqlerr.Name, "parameter %q is named twice", parameter.Name.Name)
		case parameter.Default != nil:
			e.refuseParameters(parameter.Default, "a macro")
			if !macro.Temporary {
				e.refuseSpelledCredentials(parameter.Default, "a macro")
			}
			e.over(nil, "a parameter's default").expression(parameter.Default)
		case i > 0 && form.Parameters[i-1].Default != nil:
			e.at(parameter.Name).Fail(sqlerr.Syntax, "a parameter with no default cannot follow one with a default")
		}
		nulls[foldName(parameter.Name.Name)] = &ast.Literal{At: parameter.Name.At}
	}
	e.refuseParameters(form.Body, "a macro")
	if !macro.Temporary {
		if e.refuseCredentials(form.Body, "a macro"); !makesTable(form) {
			e.refuseSpelledCredentials(form.Body, "a macro")
		}
	}
	body, isScalar := e.replaceNames(form.Body, nulls).(ast.Expr)
	if !isScalar {
		return
	}
	ast.Walk(body, func(part ast.Expr) bool {
		switch part := part.(type) {
		case *ast.Column:
			e.column(part)
		case *ast.Call:
			if len(macro.Overloads) == 1 && !part.Dotted && sameName(part.Name, macro.Name.Name) {
				e.at(part).Fail(sqlerr.Name, "macro %q calls itself", part.Name)
			}
			return !part.Dotted // which may start with a schema
		case *ast.Lambda, *ast.Columns:
			return false
		}
		return true
	})
}

// instance picks the form of a macro that a call fits. It gives the body, and the arguments by their
// parameters' folded names.
func (e *env) instance(call *ast.Call, macro *schema.Object, table bool) (body ast.Node, arguments map[string]ast.Expr) {
	forms := slices.DeleteFunc(slices.Clone(e.overloads(macro)), func(form ast.Macro) bool {
		return makesTable(form) != table || matchArguments(call, form) == nil
	})
	if len(forms) == 0 || call.Star {
		e.at(call).FailHint("It takes "+strings.Join(build.Each(e.overloads(macro), spellParameters), " or ")+".",
			sqlerr.Type, "macro %q does not take these arguments", macro.Name.Name)
	}
	if e.Failed() {
		return nil, nil
	}
	form := slices.MinFunc(forms, func(x, y ast.Macro) int { return e.misfit(call, x) - e.misfit(call, y) })
	arguments = map[string]ast.Expr{}
	for i, argument := range matchArguments(call, form) {
		parameter := form.Parameters[i]
		if argument == parameter.Default {
			argument = ast.Placed(argument, call.At)
		}
		if argument = e.expandMacros(argument); parameter.Type != nil {
			argument = &ast.Cast{At: call.At, Operand: argument, Type: *parameter.Type}
		}
		ast.Walk(argument, func(part ast.Expr) bool {
			if name, ok := part.(*ast.Column); ok && e.seeing(name) != nil {
				e.macros.meant[name] = e.seeing(name).depth()
			}
			return true
		})
		arguments[foldName(parameter.Name.Name)] = argument
	}
	return form.Body, arguments
}

func spellParameters(form ast.Macro) string {
	return "(" + strings.Join(build.Each(form.Parameters, func(p ast.MacroParameter) string { return p.Name.Name }), ", ") + ")"
}

// matchArguments gives an argument for each parameter, or nil if the call does not fit.
func matchArguments(call *ast.Call, form ast.Macro) []ast.Expr {
	if len(call.Args) > len(form.Parameters) {
		return nil
	}
	matched := make([]ast.Expr, len(form.Parameters))
	copy(matched, call.Args)
	for _, named := range call.Named {
		i := slices.IndexFunc(form.Parameters, func(p ast.MacroParameter) bool { return sameName(p.Name.Name, named.Name.Name) })
		if i < 0 || matched[i] != nil {
			return nil
		}
		matched[i] = named.Value
	}
	for i, parameter := range form.Parameters {
		if matched[i] = cmp.Or(matched[i], parameter.Default); matched[i] == nil {
			return nil
		}
	}
	return matched
}

// misfit ranks a form by its parameters' types. The very type of an argument is best, then a wider one, then none.
func (e *env) misfit(call *ast.Call, form ast.Macro) (cost int) {
	const wider, untyped, other = 1, 100, 10_000
	for i, argument := range matchArguments(call, form) {
		wanted := form.Parameters[i].Type
		if wanted == nil {
			cost += untyped
			continue
		}
		given := e.typeOf(argument)
		wanted = new(e.resolved(call, *wanted))
		if common, ok := coerce.Common(given, *wanted); !ok || !common.Equal(*wanted) {
			cost += other
		} else if !given.Equal(*wanted) {
			cost += wider + int(wanted.ID)
		}
	}
	return cost
}

// typeOf binds an expression apart from the statement, to learn its type. It gives Null for one that does not bind here.
func (e *env) typeOf(node ast.Expr) types.Type {
	apart := e.over(e.scope, e.clause)
	apart.binder = new(*e.binder)
	apart.Builder = new(*e.Builder)
	return apart.expression(node).Type
}
