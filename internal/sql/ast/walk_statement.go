package ast

func (visit inspector) withinStatement(node Node) {
	switch node := node.(type) {
	case *CreateTable:
		visit.elements(node.Elements)
		if node.As != nil {
			visit.nodes(node.As)
		}
	case *CreateType:
		if node.Labels != nil {
			visit.nodes(node.Labels)
		}
	case *CreateView:
		visit.nodes(node.Query)
	case *Alter:
		visit.elements(node.Added)
		visit.nodes(node.Value)
	case *Insert:
		visit.with(node.With)
		if node.Query != nil {
			visit.nodes(node.Query)
		}
		if conflict := node.OnConflict; conflict != nil {
			visit.named(conflict.Set)
			visit.nodes(conflict.Where)
		}
		visit.items(node.Returning)
	case *Update:
		visit.with(node.With)
		visit.named(node.Set)
		visit.nodes(node.From, node.Where)
		visit.items(node.Returning)
	case *Delete:
		visit.with(node.With)
		visit.nodes(node.Using, node.Where)
		visit.items(node.Returning)
	case *Merge:
		visit.with(node.With)
		visit.nodes(node.Source, node.On)
		for _, clause := range node.Clauses {
			visit.nodes(clause.Condition, clause.Message)
			visit.named(clause.Set)
			visit.exprs(clause.Values)
		}
		visit.items(node.Returning)
	case *CreateSecret:
		visit.named(node.Options)
	case *Execute:
		visit.nodes(node.Call)
	case *SetVariable:
		visit.nodes(node.Value)
	case *Explain:
		visit.nodes(node.Statement)
	case *CopyFrom:
		visit.nodes(node.Path)
		visit.named(node.Options)
	case *CopyTo:
		visit.nodes(node.Query, node.Path)
		visit.named(node.Options)
	}
}

func (visit inspector) elements(elements Elements) {
	for _, column := range elements.Columns {
		visit.nodes(column.Default, column.Generated)
	}
	visit.exprs(elements.Checks)
}
