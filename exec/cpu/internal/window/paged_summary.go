package window

import (
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
)

// summary gathers one kind of fact about the pages. Add is given each page, in any order and several at
// once, and then finish is called.
type summary struct {
	add    func(in *page) error
	finish func() error
}

// summarise prepares the calls. It reads all the pages once, if any call needs a summary.
func (p *paged) summarise() error {
	defer p.env.Time(p.node)()
	p.starts = make([]int64, p.file.Batches()+1)
	for number := range p.file.Batches() {
		p.starts[number+1] = p.starts[number] + int64(p.file.RowsIn(number))
	}
	wanted := p.summaries()
	if len(wanted) == 0 {
		return nil
	}
	err := p.env.Parallel(p.ctx, p.file.Batches(), func(_, number int) error {
		in, err := p.readPage(number)
		if err != nil {
			return err
		}
		defer in.held.Release()
		for i := 0; err == nil && i < len(wanted); i++ {
			err = wanted[i].add(in)
		}
		return err
	})
	for i := 0; err == nil && i < len(wanted); i++ {
		err = wanted[i].finish()
	}
	return err
}

// summaries sets the calls' aggregates, and lists what they need.
func (p *paged) summaries() (wanted []summary) {
	if slices.ContainsFunc(p.node.Calls, needsPeers) {
		wanted = append(wanted, p.peerSummary())
	}
	if slices.ContainsFunc(p.node.Calls, hasVariableWidth) {
		wanted = append(wanted, p.lengthSummary())
	}
	p.aggregates = make([]func(*reader) cursor, len(p.node.Calls))
	for i, c := range p.node.Calls {
		if skipsNulls(c) && p.present[c.Args[0]] == nil {
			wanted = append(wanted, p.nullSummary(c.Args[0]))
		}
		var own summary
		switch {
		case isSum(c):
			p.aggregates[i], own = p.sum(c)
		case isExtreme(c):
			p.aggregates[i], own = p.extreme(c)
		case isAggregate(c):
			p.aggregates[i] = func(r *reader) cursor { return r.newExcerpt(c, nil).results }
		}
		if own.add != nil {
			wanted = append(wanted, own)
		}
	}
	return wanted
}

func (p *paged) lengthSummary() summary {
	longest := make([]int64, p.file.Batches())
	return summary{
		add:    func(in *page) (err error) { longest[in.number], err = p.resultBytes(in.rows); return err },
		finish: func() error { p.longestResults = slices.Max(longest); return nil },
	}
}

func (p *paged) nullSummary(id expr.ColumnID) summary {
	t := &tally{before: make([]int64, len(p.starts))}
	t.list = func(in *page) []int32 {
		v, rows := p.columnOf(in.rows, id), make([]int32, 0, t.within(in.number))
		for row := range v.Len {
			if !v.IsNull(row) {
				rows = append(rows, int32(row))
			}
		}
		return rows
	}
	p.present[id] = t
	return summary{
		add: func(in *page) error {
			t.before[in.number+1] = int64(in.rows.Rows - p.columnOf(in.rows, id).NullCount())
			return nil
		},
		finish: func() error { accumulate(t.before); return nil },
	}
}

// peerSummary counts a page's first row only at the end, since that depends on the page before.
func (p *paged) peerSummary() summary {
	pages := p.file.Batches()
	opens, firsts, lasts := make([]bool, pages), make([][]value.Value, pages), make([][]value.Value, pages)
	p.peers = &tally{before: make([]int64, pages+1)}
	p.peers.list = func(in *page) []int32 {
		var keys []*batch.Vector
		for _, key := range p.node.Order {
			keys = append(keys, p.columnOf(in.rows, key.Column))
		}
		rows := make([]int32, column.Bool(opens[in.number]), in.rows.Rows)
		for row := 1; row < in.rows.Rows; row++ {
			if slices.ContainsFunc(keys, func(v *batch.Vector) bool { return column.Compare(v, row-1, v, row) != 0 }) {
				rows = append(rows, int32(row))
			}
		}
		return rows
	}
	add := func(in *page) error {
		p.peers.before[in.number+1] = int64(len(p.peers.list(in)))
		for _, key := range p.node.Order {
			v := p.columnOf(in.rows, key.Column)
			firsts[in.number], lasts[in.number] = append(firsts[in.number], v.Value(0)), append(lasts[in.number], v.Value(v.Len-1))
		}
		return nil
	}
	return summary{add, func() error {
		var leading []value.Value
		for number := range opens {
			opens[number] = number == 0 || slices.CompareFunc(lasts[number-1], firsts[number], value.Compare) != 0
			p.peers.before[number+1] += int64(column.Bool(opens[number]))
			leading = append(leading, lasts[number][:min(len(p.node.Order), 1)]...)
		}
		if accumulate(p.peers.before); len(leading) > 0 {
			p.lastKeys = batch.FromValues(leading[0].Type, leading)
		}
		return nil
	}}
}
