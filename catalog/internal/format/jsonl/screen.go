package jsonl

import (
	"bytes"
	"context"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Screen implements format.Screened. No reject depends on the other files.
func (f *file) Screen(context.Context, parallel.Resources) error { return nil }

// Rejects implements format.Screened.
func (f *file) Rejects() *format.Rejects { return f.text.Rejects() }

// extent is where an object lies in a block.
type extent struct{ start, end int }

func (f *file) screen(ctx context.Context, resources parallel.Resources) error {
	return textfile.Screen(ctx, resources, &f.text, f.leniency, f.text.Cut, func(block *textfile.Block) (none struct{}, _ error) {
		find := wellFormedLines
		if f.isArray {
			find = wellFormedElements
		}
		found, err := find(ctx, block)
		if err != nil || f.given == nil {
			return none, err
		}
		return none, f.checkValues(ctx, resources, block, found)
	}, func(struct{}) {})
}

// hasObjectLine reports a line that ends an object, where the next starts with something that cannot follow one in an array.
func hasObjectLine(data []byte) bool {
	afterObject := false
	for line := range bytes.Lines(data) {
		if line = bytes.TrimRight(line, " \t\r\n"); len(line) == 0 {
			continue
		}
		if afterObject && !bytes.ContainsAny(line[:1], " \t,]}") {
			return true
		}
		afterObject = line[len(line)-1] == '}'
	}
	return false
}

func wellFormedLines(ctx context.Context, block *textfile.Block) (found []extent, _ error) {
	c := &cursor{ctx: ctx, data: block.Data}
	for c.peek(); c.at < len(c.data); c.peek() {
		start := c.at
		if c.peek() != '{' {
			c.fail("an object")
		}
		c.value()
		if rest := bytes.TrimLeft(c.data[c.at:], " \t"); len(rest) > 0 && !isSpace(rest[0]) && rest[0] != '{' {
			c.fail("the end of the line")
		}
		if c.mistake == "" {
			if !block.RejectUnlessUTF8(start, c.at) {
				found = append(found, extent{start, c.at})
			}
			continue
		}
		end, reason := endOfBroken(c.data, start), c.mistake
		if c.at > end { // it ran on into the next row
			reason = "the line ends before the object does"
		}
		if err := block.Reject(format.BadJSON, start, end, "", "%s", reason); err != nil {
			return nil, err
		}
		c.at, c.mistake, c.depth = end, "", 0
	}
	return found, parallel.Canceled(ctx)
}

// endOfBroken is the end of the line or, where an object is laid out over several, of those that are indented below it.
// An object within it must not be taken for a row.
func endOfBroken(data []byte, start int) int {
	lineEnd := func(from int) int {
		if length := bytes.IndexByte(data[from:], '\n'); length >= 0 {
			return from + length
		}
		return len(data)
	}
	end, indent := lineEnd(start), start-len(bytes.TrimRight(data[:start], " \t"))
	if first := bytes.TrimSpace(data[start:end]); len(first) == 0 || !bytes.ContainsAny(first[len(first)-1:], "{[,") {
		return end
	}
	for end < len(data) {
		line := data[end+1 : lineEnd(end+1)]
		rest := bytes.TrimLeft(line, " \t")
		if len(line)-len(rest) <= indent && (len(rest) == 0 || rest[0] != '}' && rest[0] != ']') {
			break
		}
		end += 1 + len(line)
	}
	return end
}

// wellFormedElements fails at a mistake in the syntax, since in one array nothing shows where the next row starts.
func wellFormedElements(ctx context.Context, block *textfile.Block) (found []extent, _ error) {
	c := &cursor{ctx: ctx, data: block.Data}
	if block.Index == 0 {
		c.expect('[')
	}
	for first := block.Index == 0; c.peek() != ']' && c.mistake == "" && (c.at < len(c.data) || block.Last); first = false {
		if !first {
			c.expect(',')
		}
		isObject := c.peek() == '{'
		start := c.at
		switch c.value(); {
		case c.mistake != "" || block.RejectUnlessUTF8(start, c.at):
		case isObject:
			found = append(found, extent{start, c.at})
		default:
			if err := block.Reject(format.BadJSON, start, c.at, "", "expected an object"); err != nil {
				return nil, err
			}
		}
	}
	if c.mistake != "" {
		return nil, block.Error(sqlerr.File, c.at, "cannot read the JSON: %s; a malformed row can be left out only of JSON Lines, not of one array", c.mistake)
	}
	return found, nil
}

// checkValues rejects the objects with a value that its column's given type refuses.
func (f *file) checkValues(ctx context.Context, resources parallel.Resources, block *textfile.Block, found []extent) error {
	wanted := make([]types.Type, len(f.given))
	for i, field := range f.given {
		wanted[i] = field.Type
	}
	var group *objects
	return cells.EachBad(len(found), groupRows, func(start, end int) error {
		group = builder{ctx: ctx, pool: resources.Pool, spellings: f.spellings, given: true}.newObjects(f.columns, wanted)
		for row, each := range found[start:end] {
			group.add(&cursor{ctx: ctx, data: block.Data[each.start:each.end]}, row)
		}
		return group.emit(end-start, func(*batch.Batch) error { return nil })
	}, func(bad *cells.BadCell) error {
		return block.Reject(format.BadValue, found[bad.Row].start, found[bad.Row].end, group.refusing, "%s", bad.Reason)
	})
}
