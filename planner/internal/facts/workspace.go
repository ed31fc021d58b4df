package facts

import (
	"maps"
	"sync"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
)

// A query is analysed several times while it is rewritten, and only the last result is kept. The
// others are built in memory that is used again, since allocating it took most of their time.
var idle = sync.Pool{New: func() any { return new(Analysis) }}

type workspace struct {
	exprs []expr.Expr
	args  []*expr.Expr
	maps  []Known
	lent  int // of maps
}

// New starts an analysis of no node yet.
func New() *Analysis { return idle.Get().(*Analysis) }

// Release ends an analysis, which may be nil. The Facts that it gave to nodes must not be read again.
func (a *Analysis) Release() {
	if a == nil {
		return
	}
	for _, known := range a.maps[:a.lent] {
		clear(known)
	}
	clear(a.origins)
	a.lent, a.origins, a.annotate = 0, a.origins[:0], false
	a.forgetExprs()
	idle.Put(a)
}

func (w *workspace) forgetExprs() { w.exprs, w.args = w.exprs[:0], w.args[:0] }

// take returns the next count items of a slab. A full slab is left to those who point into it.
func take[T any](slab *[]T, count int) []T {
	if len(*slab)+count > cap(*slab) {
		*slab = make([]T, 0, 2*(cap(*slab)+count))
	}
	start := len(*slab)
	*slab = (*slab)[:start+count]
	return (*slab)[start : start+count : start+count]
}

// Scope is the facts of all those nodes' columns. It lasts as long as the analysis.
func (a *Analysis) Scope(nodes ...plan.Node) Known {
	if a.lent == len(a.maps) {
		a.maps = append(a.maps, Known{})
	}
	scope := a.maps[a.lent]
	a.lent++
	for _, node := range nodes {
		maps.Copy(scope, node.About().Facts)
	}
	return scope
}

// known is an empty map for a node's Facts.
func (a *Analysis) known(columns int) Known {
	if a.annotate {
		return make(Known, columns)
	}
	return a.Scope()
}
