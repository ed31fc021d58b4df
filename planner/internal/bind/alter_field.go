package bind

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// alterField adds, drops or renames a field of a STRUCT column, as a change of type whose USING rebuilds the struct.
func (e *env) alterField(node *ast.Alter, table *schema.Relation, altered *statement.Alter, ordinal int) {
	declared := &altered.Definition.Columns[ordinal]
	rebuilt := e.withFieldAltered(node, &ast.Column{At: node.Column.At, Parts: []string{declared.Name}}, declared.Type, node.Field)
	if rebuilt == nil {
		return
	}
	if declared.Default != "" {
		typed := &ast.Cast{Operand: e.parseRule(node, declared.Default), Type: declared.Type}
		declared.Default = ast.Format(e.withFieldAltered(node, typed, declared.Type, node.Field))
	}
	e.setType(&ast.Alter{At: node.At, Column: node.Column, Untyped: true, Value: rebuilt}, table, altered, ordinal)
}

// withFieldAltered is nil if nothing is to change.
func (b *binder) withFieldAltered(node *ast.Alter, record ast.Expr, t types.Type, path []string) ast.Expr {
	at, site := node.Column.At, b.at(node.Column)
	if t.ID != types.StructID {
		site.Fail(sqlerr.Type, "only the fields of a STRUCT can be altered, and %s is %s", ast.Format(record), t)
		return nil
	}
	names := build.Each(t.Fields, func(field types.Field) string { return field.Name })
	fields := build.Each(names, func(name string) ast.NamedExpr {
		return ast.NamedExpr{Name: ast.Ident{Name: name}, Value: &ast.Field{At: at, Operand: record, Name: name}}
	})
	last := len(path) == 1
	switch i, adds := indexOfName(names, path[0]), last && node.Action == ast.AddElement; {
	case last && node.Optional && adds == (i >= 0):
		return nil
	case adds:
		added := node.Added.Columns[0]
		value := cmp.Or[ast.Expr](added.Default, &ast.Literal{At: at})
		fields = append(fields, ast.NamedExpr{Name: added.Name, Value: &ast.Cast{At: at, Operand: value, Type: added.Type}})
	case i < 0:
		site.FailHint(scalar.Near(path[0], names), sqlerr.Name, "%s has no field %q", ast.Format(record), path[0])
		return nil
	case !last:
		if fields[i].Value = b.withFieldAltered(node, fields[i].Value, t.Fields[i].Type, path[1:]); fields[i].Value == nil {
			return nil
		}
	case node.Action == ast.RenameColumn:
		fields[i].Name = node.NewName
	case len(fields) == 1:
		site.Fail(sqlerr.Type, "a STRUCT's only field cannot be dropped")
	default:
		fields = slices.Delete(fields, i, i+1)
	}
	present := &ast.Is{At: at, Operand: record, Not: true, Test: ast.IsNull}
	return &ast.Case{At: at, Whens: []ast.When{{Condition: present, Result: &ast.Struct{At: at, Fields: fields}}}}
}
