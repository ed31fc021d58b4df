package bind

import (
	"cmp"
	"math"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

func (b *binder) createSequence(node *ast.CreateSequence) statement.Statement {
	or := func(given *int64, otherwise int64) int64 { return *cmp.Or(given, &otherwise) }
	sequence := schema.Sequence{Increment: or(node.Increment, 1), Cycle: node.Cycle}
	if sequence.Increment > 0 {
		sequence.Min, sequence.Max = or(node.Min, 1), or(node.Max, math.MaxInt64)
		sequence.Start = or(node.Start, sequence.Min)
	} else {
		sequence.Min, sequence.Max = or(node.Min, math.MinInt64), or(node.Max, -1)
		sequence.Start = or(node.Start, sequence.Max)
	}
	switch site := b.at(node.Name); {
	case sequence.Increment == 0:
		site.Fail(sqlerr.Type, "a sequence's INCREMENT cannot be 0")
	case sequence.Min >= sequence.Max:
		site.Fail(sqlerr.Type, "MINVALUE %d must be less than MAXVALUE %d", sequence.Min, sequence.Max)
	case sequence.Start < sequence.Min || sequence.Start > sequence.Max:
		site.Fail(sqlerr.Type, "START %d must lie from MINVALUE %d to MAXVALUE %d", sequence.Start, sequence.Min, sequence.Max)
	}
	object := schema.Object{Kind: schema.SequenceKind, Name: b.place(node.Name, node.Temporary), Sequence: sequence}
	return &statement.Define{Object: object, OnConflict: onConflict(node.OrReplace, node.IfNotExists), Pos: node.Name.Pos}
}

// splitPath reads a dotted name that is given as a string. A part may be in double quotes.
func splitPath(text string) []string {
	parts, quoted := []string{""}, false
	for i, char := range text {
		switch {
		case char == '.' && !quoted:
			parts = append(parts, "")
			continue
		case char == '"':
			if quoted = !quoted; !quoted || i == 0 || text[i-1] != '"' {
				continue
			}
		}
		parts[len(parts)-1] += string(char)
	}
	return parts
}

// sequenceCall binds nextval or currval.
func (e *env) sequenceCall(node *ast.Call) *expr.Expr {
	if len(node.Args) != 1 {
		return e.at(node).Fail(sqlerr.Type, "%s takes a sequence's name", node.Name)
	}
	given := e.expression(node.Args[0])
	name := e.at(node.Args[0]).Constant(e.Cast(given, types.Varchar), "the name in "+node.Name)
	if name.Null || e.Failed() {
		return build.Null(types.BigInt)
	}
	sequence := e.context.Catalog.LookupObject(schema.SequenceKind, splitPath(name.Str)...)
	if sequence == nil {
		names := build.Each(e.context.Catalog.Objects(schema.SequenceKind), func(o *schema.Object) string { return o.Name.Name })
		return e.FailHint(scalar.Near(name.Str, names), sqlerr.Name, "sequence %q does not exist", name.Str)
	}
	e.refer(node.Args[0], sequence.Name)
	e.use(sequence)
	draws := e.context.Draws
	draw := func(values []int64) error { return draws.Next(sequence, values) }
	if node.Name == "currval" {
		draw = func(values []int64) error { return fillWithLast(sequence, values) }
	}
	return e.at(node).Core(function.Drawing(node.Name, draw), types.BigInt)
}

func fillWithLast(sequence *schema.Object, values []int64) error {
	last, found := sequence.Counter.Last()
	if !found {
		return sqlerr.New(sqlerr.Data, "sequence %q has no current value until nextval is called", sequence.Name.Name)
	}
	for i := range values {
		values[i] = last
	}
	return nil
}

// drawnOnce gives an expression that Draws a column of its own, since an alias or a lowering may repeat it.
// One within a CASE waits for the whole of that, so that the rows which do not reach it draw nothing.
func (e *env) drawnOnce(node ast.Expr, bound *expr.Expr) *expr.Expr {
	if e.used == nil && !e.callsRegistered || !e.hoists || e.needed != nil || !bound.Draws() {
		return bound
	}
	return e.stage.once.get(node, func() *expr.Expr {
		drawn := e.ids.New("nextval", bound.Type)
		e.stage.define(drawn, e.grouped(bound))
		return drawn.Ref()
	})
}
