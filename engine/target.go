package engine

import (
	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/sql/ast"
)

// target is what a statement may create, change or drop.
func target(parsed ast.Statement) catalog.Target {
	switch s := parsed.(type) {
	case *ast.CreateTable:
		return catalog.Target{Path: s.Name.Path(), Creates: true, Temporary: s.Temporary}
	case *ast.CreateView:
		return catalog.Target{Path: s.Name.Path(), Creates: true, Temporary: s.Temporary}
	case *ast.CreateMacro:
		return catalog.Target{Path: s.Name.Path(), Creates: true, Temporary: s.Temporary}
	case *ast.Drop:
		if s.Kind == ast.TableObject || s.Kind == ast.ViewObject {
			return catalog.Target{Path: s.Name.Path()}
		}
		return catalog.Everything
	case *ast.Insert:
		return catalog.Target{Path: s.Table.Path()}
	case *ast.CopyFrom:
		return catalog.Target{Path: s.Table.Path()}
	case *ast.Update:
		return catalog.Target{Path: s.Table.Path()}
	case *ast.Delete:
		return catalog.Target{Path: s.Table.Path()}
	case *ast.Merge:
		return catalog.Target{Path: s.Table.Path()}
	case *ast.CreateSchema:
		return catalog.Target{Path: s.Name.Path(), Creates: true}
	case *ast.CreateSequence:
		return catalog.Target{Path: s.Name.Path(), Creates: true, Temporary: s.Temporary}
	case *ast.CreateType:
		return catalog.Target{Path: s.Name.Path(), Creates: true, Temporary: s.Temporary}
	case *ast.CreateIndex:
		return catalog.Target{Path: s.Table.Path(), Index: s.Name.Name}
	case *ast.Import, *ast.CopyDatabase:
		return catalog.Everything
	case *ast.Comment:
		return catalog.Target{Path: s.Name.Path()}
	case *ast.Alter:
		if s.Action == ast.Rename {
			return catalog.Everything
		}
		return catalog.Target{Path: s.Name.Path()}
	case *ast.Attach:
		if s.OrReplace {
			return catalog.Everything
		}
	case *ast.Checkpoint, *ast.Detach:
		return catalog.Everything
	case *ast.Explain:
		if s.Analyze {
			return target(s.Statement)
		}
	}
	return catalog.Target{}
}
