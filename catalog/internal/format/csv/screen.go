package csv

import (
	"bytes"
	"context"
	"errors"
	"unicode/utf8"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/types"
)

// Where bad rows are left out, a file is screened instead of sampled, so its types are never a guess. How a column spells
// its dates or numbers is known only afterwards. So the first pass rejects a value only if no spelling could save it, and
// a second follows if some column is not spelled plainly.

// longestQuote is how far the end of a quoted field is looked for, before the quote is taken for a stray one.
const longestQuote = 8 << 20

// isTyped reports a column whose given type may refuse a value.
func isTyped(field types.Field) bool {
	return field.Type.ID != types.NullID && field.Type.ID != types.VarcharID
}

func (f *file) screenFirst(ctx context.Context, resources parallel.Resources) error {
	f.found = &findings{evidence: make([]cells.Evidence, f.width)}
	all := f.newFindings()
	err := textfile.Screen(ctx, resources, &f.text, f.leniency, f.cutLeniently, func(block *textfile.Block) (*findings, error) {
		found := f.newFindings()
		return found, f.screenBlock(ctx, resources, block, found)
	}, all.merge)
	f.adopt(all)
	return err
}

// Screen implements format.Screened.
func (f *file) Screen(ctx context.Context, resources parallel.Resources) error {
	if f.leniency == nil {
		return nil
	}
	needed := f.found.hasSuspects
	for ordinal, spelling := range f.spelled {
		needed = needed || isTyped(f.declared[ordinal]) && spelling != f.spellings.Plain()
	}
	if !needed {
		return nil
	}
	return textfile.Screen(ctx, resources, &f.text, f.leniency, f.cutLeniently, func(block *textfile.Block) (struct{}, error) {
		return struct{}{}, f.screenBlock(ctx, resources, block, nil)
	}, func(struct{}) {})
}

// Rejects implements format.Screened.
func (f *file) Rejects() *format.Rejects { return f.text.Rejects() }

// screenBlock adds the good rows to found, which is nil in the second pass.
func (f *file) screenBlock(ctx context.Context, resources parallel.Resources, block *textfile.Block, found *findings) error {
	isUTF8 := utf8.Valid(block.Data)
	return f.split(ctx, block, func(g *group) error {
		for row := 0; row < len(g.starts) && !isUTF8; row++ {
			if block.RejectUnlessUTF8(g.extent(row)) {
				g.rejected = append(g.rejected, row)
			}
		}
		for ordinal, field := range f.declared {
			if !isTyped(field) {
				continue
			}
			column, spelling := g.column(f.position(ordinal)), f.spellings.Plain()
			if found == nil {
				spelling = f.spelled[ordinal]
			} else if f.spellings.AllLocal(field.Type, column) {
				found.hasSuspects = true
				continue
			}
			err := cells.EachBadCell(ctx, resources.Pool, field.Type, spelling, column, func(bad *cells.BadCell) error {
				if found != nil && f.spellings.AllLocal(field.Type, cells.Of(column.At(bad.Row))) {
					found.hasSuspects = true
					return nil
				}
				start, end := g.extent(bad.Row)
				g.rejected = append(g.rejected, bad.Row)
				return block.Reject(format.BadValue, start, end, field.Name, "%s", bad.Reason)
			})
			if err != nil {
				return err
			}
		}
		if found != nil {
			f.examine(g, found)
		}
		return nil
	})
}

// extent is where a row lies in the block, with its line end.
func (g *group) extent(row int) (start, end int) {
	t := tokenizer{dialect: g.dialect, data: g.data, at: int(g.starts[row])}
	_, _, _ = t.record(nil, 0) // it has been read once without error
	return int(g.starts[row]), t.at
}

// cutLeniently is cut for a text in which a record with a stray quote ends with its first line.
func (f *file) cutLeniently(data []byte, last bool) int {
	if last || f.quote == 0 || bytes.IndexByte(data, f.quote) < 0 {
		return f.cut(data, last)
	}
	lines := bytes.TrimSuffix(data, []byte{'\r'}) // an LF may follow
	t := tokenizer{dialect: &f.dialect, data: lines[:bytes.LastIndexAny(lines, "\r\n")+1]}
	for t.more() {
		start := t.at
		_, _, err := t.record(nil, 0)
		if t.unescaped = t.unescaped[:0]; errors.Is(err, errUnclosed) && len(data)-start < longestQuote {
			return f.beforeFooter(data[:start])
		} else if err != nil {
			t.resumeAfter(start)
		}
	}
	return f.beforeFooter(t.data)
}

// resumeAfter moves to the second line of a record that could not be read.
func (t *tokenizer) resumeAfter(start int) {
	t.at = start
	t.skipLine()
}
