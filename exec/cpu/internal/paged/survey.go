package paged

import (
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/window"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/value"
)

// notes is one kind of fact about the pages. Take is given each page, in any order and several at
// once, and then finish is called.
type notes struct {
	take   func(page int, rows *batch.Batch)
	finish func()
}

// survey reads all the pages once, if any call needs notes.
func (p *partition) survey(ctx context.Context) error {
	defer p.env.Time(p.node)()
	pages := p.rows.Batches()
	p.all = &tally{before: make([]int64, pages+1)}
	for page := range pages {
		p.all.before[page+1] = int64(p.rows.RowsIn(page))
	}
	p.all.accumulate()
	var wanted []notes
	if slices.ContainsFunc(p.node.Calls, window.NeedsPeers) {
		wanted = append(wanted, p.notePeers())
	}
	p.calls = make([]call, len(p.node.Calls))
	for i, each := range p.node.Calls {
		p.calls[i] = call{WindowCall: each, counted: p.all}
		wanted = append(wanted, p.notesFor(&p.calls[i])...)
	}
	if len(wanted) == 0 {
		return nil
	}
	err := p.env.Parallel(ctx, pages, func(_, page int) error {
		rows, err := p.rows.Read(page)
		if err != nil {
			return err
		}
		defer rows.Release()
		for _, each := range wanted {
			each.take(page, rows)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, each := range wanted {
		each.finish()
	}
	return nil
}

func (p *partition) notesFor(c *call) (wanted []notes) {
	skipsNulls := false
	switch c.Func {
	case plan.Min, plan.Max:
		return []notes{p.noteExtremes(c)}
	case plan.Sum, plan.SumError:
		wanted, skipsNulls = append(wanted, p.noteTotals(c)), true
	case plan.Count:
		skipsNulls = true
	case plan.Lead, plan.FirstValue, plan.LastValue, plan.NthValue:
		skipsNulls = c.IgnoreNulls
	}
	if skipsNulls {
		if p.present[c.Args[0]] == nil {
			wanted = append(wanted, p.notePresent(c.Args[0]))
		}
		c.counted = p.present[c.Args[0]]
	}
	return wanted
}

func (p *partition) notePresent(id expr.ColumnID) notes {
	t := &tally{before: make([]int64, p.rows.Batches()+1)}
	t.mark = func(_ int, rows *batch.Batch, marks []bool) {
		v := p.column(rows, id)
		for row := range marks {
			marks[row] = !v.IsNull(row)
		}
	}
	p.present[id] = t
	return notes{finish: t.accumulate, take: func(page int, rows *batch.Batch) {
		t.before[page+1] = int64(rows.Rows - p.column(rows, id).NullCount())
	}}
}

// notePeers counts a page's first row only at the end, since that depends on the page before.
func (p *partition) notePeers() notes {
	pages := p.rows.Batches()
	opens, firsts, lasts := make([]bool, pages), make([][]value.Value, pages), make([][]value.Value, pages)
	p.peers = &tally{before: make([]int64, pages+1)}
	p.peers.mark = func(page int, rows *batch.Batch, marks []bool) {
		clear(marks)
		marks[0] = opens[page]
		for _, key := range p.node.Order {
			v := p.column(rows, key.Column)
			for row := 1; row < len(marks); row++ {
				marks[row] = marks[row] || column.Compare(v, row-1, v, row) != 0
			}
		}
	}
	take := func(page int, rows *batch.Batch) {
		marks := make([]bool, rows.Rows)
		p.peers.mark(page, rows, marks)
		for _, marked := range marks {
			p.peers.before[page+1] += int64(column.Bool(marked))
		}
		for _, key := range p.node.Order {
			v := p.column(rows, key.Column)
			firsts[page], lasts[page] = append(firsts[page], v.Value(0)), append(lasts[page], v.Value(v.Len-1))
		}
	}
	return notes{take: take, finish: func() {
		var leading []value.Value
		for page := range opens {
			opens[page] = page == 0 || slices.CompareFunc(lasts[page-1], firsts[page], value.Compare) != 0
			p.peers.before[page+1] += int64(column.Bool(opens[page]))
			leading = append(leading, lasts[page][:min(len(p.node.Order), 1)]...)
		}
		if p.peers.accumulate(); len(leading) > 0 {
			p.lastKeys = batch.FromValues(leading[0].Type, leading)
		}
		firsts, lasts = nil, nil
	}}
}
