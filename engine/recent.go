package engine

import (
	"context"
	"strings"
	"sync"

	"github.com/gsql/gsql/internal/sql/ast"
)

// recentTextBytes bounds the text of the queries that are kept. Their trees take some thirty times as much.
const recentTextBytes = 64 << 10

// recentQueries keeps parsed queries by their text, since parsing is a twentieth of a repeated query's time on the GPU.
type recentQueries struct {
	mutex   sync.Mutex
	scripts map[string]*Script
	bytes   int
}

// Prepare is Parse, unless the text is that of a recent query.
func (e *Engine) Prepare(ctx context.Context, sql string) (*Script, error) {
	if len(sql) > recentTextBytes/4 {
		return Parse(ctx, sql)
	}
	r := &e.recent
	r.mutex.Lock()
	script := r.scripts[sql]
	r.mutex.Unlock()
	if script != nil {
		return script, nil
	}
	script, err := Parse(ctx, strings.Clone(sql)) // the text may be a part of a far longer one
	if err != nil || len(script.statements) != 1 {
		return script, err
	}
	if _, isQuery := script.statements[0].(*ast.Query); isQuery {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if r.bytes += len(sql); r.scripts == nil || r.bytes > recentTextBytes {
			r.scripts, r.bytes = map[string]*Script{}, len(sql)
		}
		r.scripts[script.Text] = script
	}
	return script, nil
}
