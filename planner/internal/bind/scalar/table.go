package scalar

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// operands are the arguments of a call, converted to its signature.
type operands = []*expr.Expr

type lowering func(b *Builder, a operands) *expr.Expr

// definition is one function, under all its names.
type definition struct {
	Entry
	lowerings []lowering
}

func define(names, doc string) *definition {
	return &definition{Entry: Entry{Names: strings.Fields(names), Doc: doc}}
}

// on adds signatures, separated by "|", that share a lowering.
func (d *definition) on(signatures string, lower lowering) *definition {
	for _, signature := range splitSignatures(signatures) {
		d.Signatures, d.lowerings = append(d.Signatures, signature), append(d.lowerings, lower)
	}
	return d
}

// onCPU marks a function whose need of the CPU no sample call can show.
func (d *definition) onCPU() *definition {
	d.CPUOnly = true
	return d
}

// core offers the core function as it is declared, under its name and any aliases.
func core(declared *function.Function, aliases ...string) *definition {
	d := define(declared.Name+" "+strings.Join(aliases, " "), declared.Doc)
	for _, signature := range declared.Signatures {
		parameters := build.Each(signature.Args, types.Type.Spelling)
		d.on(strings.Join(parameters, " "), calls(declared, signature.Result))
	}
	return d
}

// calls lowers to a core function, with more arguments after the user's.
func calls(f *function.Function, result types.Type, more ...*expr.Expr) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		return b.Core(f, result, slices.Concat(build.Each(a, coerce.Settled), more)...)
	}
}

// like lowers to another function of the tables, with more arguments after the user's.
func like(name string, more ...*expr.Expr) lowering {
	return func(b *Builder, a operands) *expr.Expr { return b.Call(name, slices.Concat(a, more)...) }
}

func swapped(lower lowering) lowering {
	return func(b *Builder, a operands) *expr.Expr { return lower(b, operands{a[1], a[0]}) }
}

func unchanged(_ *Builder, a operands) *expr.Expr { return coerce.Fixed(a[0]) }

var (
	definitions []*definition
	byName      map[string]*definition
)

// The lowerings call one another through byName, so initialising it in its declaration would be a cycle.
func init() {
	definitions = slices.Concat(
		under("Operators", operators()), under("General", slices.Concat(generalFunctions(), utilityFunctions())),
		under("Numbers", slices.Concat(mathFunctions(), countingFunctions())),
		under("Text", slices.Concat(textFunctions(), unicodeFunctions(), similarityFunctions(), pathFunctions())),
		under("Encodings", encodingFunctions()), under("Patterns", patternFunctions()),
		under("ENUM and UUID", slices.Concat(enumFunctions(), uuidFunctions())),
		under("Dates and times", slices.Concat(timeFunctions(), fieldFunctions(), nanosFunctions(), zoneFunctions(), intervalFunctions())),
		under("Lists and structs", slices.Concat(nestedFunctions(), lambdaFunctions(), listFunctions(), listReshapers(), vectorFunctions(), structFunctions())),
		under("Maps", mapFunctions()), under("JSON", jsonFunctions()))
	byName = Index(definitions)
}

func under(category string, members []*definition) []*definition {
	for _, d := range members {
		d.Category = category
	}
	return members
}

// Exists reports whether there is a scalar function of that name.
func Exists(name string) bool { return byName[name] != nil }

// Call applies an operator or a function that Exists.
func (b *Builder) Call(name string, args ...*expr.Expr) *expr.Expr {
	d := byName[name]
	form, converted := b.Resolve(name, d.Signatures, args)
	if b.Failed() {
		return build.Null(types.Null)
	}
	if slices.ContainsFunc(converted, isCollated) {
		return b.callCollated(d, d.lowerings[form], converted)
	}
	return d.lowerings[form](b, converted)
}

// Entries lists the operators and scalar functions, by category.
func Entries() []Entry {
	return build.Each(definitions, func(d *definition) Entry {
		return Entry{d.Category, d.Names, d.Signatures, d.Doc, d.CPUOnly || d.cpuOnly()}
	})
}

// cpuOnly lowers a sample call of each form to see which core functions it needs.
func (d *definition) cpuOnly() bool {
	for i, signature := range d.Signatures {
		var b Builder
		args := build.Each(strings.Fields(strings.TrimSuffix(string(signature), "...")), func(parameter string) *expr.Expr {
			t, concrete := types.Named(parameter)
			switch {
			case parameter == "list":
				t = types.List(types.Integer)
			case parameter == "map":
				t = types.Map(types.Integer, types.Integer)
			case parameter == "struct":
				t = types.Struct(types.Field{Type: types.Integer})
			case !concrete:
				t = types.Integer
			}
			return expr.Ref(1, t)
		})
		if !d.lowerings[i](&b, args).Any(capability.AlwaysHostOnly) {
			return false
		}
	}
	return true
}
