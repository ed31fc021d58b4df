package ast

// Walk calls visit on e and, wherever visit returns true, on the expressions within it. It does not
// enter subqueries.
func Walk(e Expr, visit func(Expr) bool) {
	Inspect(e, func(node Node) bool {
		inner, ok := node.(Expr)
		return ok && visit(inner)
	})
}

// Parameters has an entry for each argument that a statement takes: its name, or else nothing.
func Parameters(statement Statement) (names []string) {
	Inspect(statement, func(node Node) bool {
		if parameter, ok := node.(*Parameter); ok {
			names = append(names, make([]string, max(parameter.Index-len(names), 0))...)
			names[parameter.Index-1] = parameter.Name
		}
		return true
	})
	return names
}

// Inspect calls visit on node and, wherever visit returns true, on the statements, bodies, tables and
// expressions within it.
func Inspect(node Node, visit func(Node) bool) { inspector(visit).nodes(node) }

type inspector func(Node) bool

func (visit inspector) nodes(nodes ...Node) {
	for _, node := range nodes {
		if node == nil || !visit(node) {
			continue
		}
		if e, ok := node.(Expr); ok {
			visit.withinExpr(e)
		} else {
			visit.withinQuery(node)
			visit.withinStatement(node)
		}
	}
}

func (visit inspector) withinExpr(e Expr) {
	switch e := e.(type) {
	case *Star:
		visit.items(e.Replace)
	case *Columns:
		visit.nodes(e.Selector)
	case *Unpack:
		visit.nodes(e.Operand)
	case *Collate:
		visit.nodes(e.Operand)
	case *Unary:
		visit.nodes(e.Operand)
	case *Binary:
		visit.nodes(e.Left, e.Right)
	case *Is:
		visit.nodes(e.Operand)
	case *Between:
		visit.nodes(e.Operand, e.Low, e.High)
	case *Match:
		visit.nodes(e.Operand, e.Pattern, e.Escape)
	case *InList:
		visit.nodes(e.Operand)
		visit.exprs(e.List)
	case *InQuery:
		visit.nodes(e.Operand, e.Query)
	case *Quantified:
		visit.nodes(e.Operand, e.Query)
	case *Exists:
		visit.nodes(e.Query)
	case *Subquery:
		visit.nodes(e.Query)
	case *Case:
		visit.nodes(e.Operand)
		for _, when := range e.Whens {
			visit.nodes(when.Condition, when.Result)
		}
		visit.nodes(e.Else)
	case *Cast:
		visit.nodes(e.Operand)
	case *Interval:
		visit.nodes(e.Value)
	case *Call:
		visit.exprs(e.Args)
		visit.named(e.Named)
		visit.order(e.OrderBy)
		visit.nodes(e.Filter)
		visit.window(e.Over)
	case *Row:
		visit.exprs(e.Items)
	case *List:
		visit.exprs(e.Items)
	case *Struct:
		visit.named(e.Fields)
	case *Subscript:
		visit.nodes(e.Operand, e.Index)
	case *Slice:
		visit.nodes(e.Operand, e.From, e.To, e.Step)
	case *Lambda:
		visit.nodes(e.Body)
	case *Field:
		visit.nodes(e.Operand)
	case *Grouping:
		visit.exprs(e.Items)
	}
}

func (visit inspector) withinQuery(node Node) {
	switch node := node.(type) {
	case *Query:
		visit.with(node.With)
		visit.nodes(node.Body)
		visit.order(node.OrderBy)
		visit.nodes(node.Limit, node.Offset)
	case *Select:
		visit.exprs(node.DistinctOn)
		visit.items(node.Items)
		visit.nodes(node.From, node.Where)
		visit.exprs(node.GroupBy)
		visit.nodes(node.Having)
		for _, named := range node.Windows {
			visit.window(named.Window)
		}
		visit.nodes(node.Qualify)
	case *SetOperation:
		visit.nodes(node.Left, node.Right)
	case *Values:
		for _, row := range node.Rows {
			visit.exprs(row)
		}
	case *File:
		visit.nodes(node.Path)
	case *TableFunction:
		visit.nodes(node.Call)
	case *Derived:
		visit.nodes(node.Query)
	case *Join:
		visit.nodes(node.Left, node.Right, node.On)
	case *Pivot:
		visit.nodes(node.Source)
		for _, key := range node.On {
			visit.nodes(key.Key)
			if visit.items(key.In); key.Query != nil {
				visit.nodes(key.Query)
			}
		}
		visit.items(node.Using)
	case *Unpivot:
		visit.nodes(node.Source)
		visit.items(node.On)
	case *Sample:
		visit.nodes(node.Source, node.Size, node.Seed)
	case *Describe:
		visit.nodes(node.Query)
	case *Summarize:
		visit.nodes(node.Query)
	}
}

func (visit inspector) with(clause With) {
	for _, cte := range clause.CTEs {
		visit.nodes(cte.Query)
	}
}

func (visit inspector) exprs(list []Expr) {
	for _, e := range list {
		visit.nodes(e)
	}
}

func (visit inspector) items(list []SelectItem) {
	for _, item := range list {
		visit.nodes(item.Expr)
	}
}

func (visit inspector) named(list []NamedExpr) {
	for _, named := range list {
		visit.nodes(named.Value)
	}
}

func (visit inspector) order(list []OrderItem) {
	for _, item := range list {
		visit.nodes(item.Expr)
	}
}

func (visit inspector) window(window *Window) {
	if window == nil {
		return
	}
	visit.exprs(window.PartitionBy)
	visit.order(window.OrderBy)
	if window.Frame != nil {
		visit.nodes(window.Frame.Start.Offset, window.Frame.End.Offset)
	}
}
