// Package jsonl reads and writes JSON in which each object is a row: one after another, as in JSON
// Lines, or in one array. A first pass over the whole file finds the columns and their types.
package jsonl

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// file implements format.File, format.Shared and format.Screened.
type file struct {
	*settings
	text    textfile.Text
	isArray bool
	shape   *shape   // of its rows, unless the columns are given
	columns []column // in the order of fields
	fields  []types.Field

	rows      int64
	exactRows bool
}

// settings is a statement's options for reading.
type settings struct {
	spellings *cells.Options
	leniency  *format.Leniency // nil if a bad row is an error
	given     []types.Field
	mapKeys   int // an object needs more different keys than this to be a map
}

// column says where in a row a column's values are.
type column struct {
	key   string
	shape *shape // nil if the type is given

	// If set, the column is a map of all the row's members except those with these keys.
	except map[string]bool
}

// NewReader reads the options of read_json.
func NewReader(options *format.Options) format.Reader {
	decoding := textfile.ReadDecoding(options)
	s := &settings{spellings: cells.ReadDateOptions(options), leniency: format.ReadLeniency(options), given: options.Columns("columns")}
	if options.Into() != nil {
		s.given = options.Into()
	}
	if s.mapKeys = options.Int(defaultMapKeys, -1, schema.MaxColumns, "map_inference_threshold"); s.mapKeys < 0 {
		s.mapKeys = schema.MaxColumns
	}
	// These options are accepted and ignored: gsql always detects the layout, and infers types from all rows.
	options.Choice("format", "auto", "json", "jsonl", "ndjson", "array", "newline_delimited", "nd", "unstructured")
	options.Has("array")
	options.Has("auto_detect")
	options.Has("sample_size")
	return func(ctx context.Context, resources parallel.Resources, source *access.File) (format.File, error) {
		if err := source.Keep(ctx, resources.Pool); err != nil {
			return nil, err
		}
		f := &file{settings: s, text: textfile.Text{Format: "JSON", File: source, Decoding: decoding, Cut: wholeObjects}}
		sample, err := f.text.Sample(ctx, resources.Pool, 0)
		if err != nil {
			return nil, err
		}
		return f, f.inspect(ctx, resources, sample)
	}
}

func (f *file) inspect(ctx context.Context, resources parallel.Resources, sample textfile.Sample) error {
	f.isArray = bytes.HasPrefix(bytes.TrimSpace(sample.Data), []byte{'['})
	f.fields = format.Unique(slices.Clone(f.given))
	for _, field := range f.given {
		f.columns = append(f.columns, column{key: field.Name})
	}
	if f.leniency != nil {
		f.isArray = f.isArray && !hasObjectLine(sample.Data) // or it is a bad first line
		if err := f.screen(ctx, resources); err != nil {
			return err
		}
	}
	if f.given == nil {
		return f.survey(ctx, resources)
	}
	f.rows = int64(float64(bytes.Count(sample.Data, []byte{'{'})) / sample.Share)
	return nil
}

// objects calls read with the cursor before each of a block's objects, while it returns true.
func (f *file) objects(ctx context.Context, block *textfile.Block, read func(*cursor) bool) error {
	c := &cursor{ctx: ctx, data: block.Data}
	needsComma := f.isArray && block.Index > 0
	if f.isArray && block.Index == 0 {
		c.expect('[')
	}
	for start := c.at; ; needsComma = f.isArray {
		for f.leniency != nil && c.accept(',') { // screening has checked them, and leaves those of rejected elements
		}
		if f.isArray && block.Last && c.accept(']') {
			if c.peek(); c.at < len(c.data) {
				c.fail("nothing after the array")
			}
		} else if c.peek(); c.at < len(c.data) || f.isArray && block.Last {
			if needsComma && f.leniency == nil {
				c.expect(',')
			}
			if c.peek() != '{' {
				c.fail("an object")
			}
			if start = c.at; c.mistake == "" && read(c) && c.mistake == "" {
				continue
			}
		}
		if c.mistake == "" {
			return nil
		}
		if first, _, _ := bytes.Cut(c.data[start:], []byte{'\n'}); !f.isArray && len(bytes.TrimSpace(first)) > 1 {
			c.at = start // a truncated line is noticed only on the next one, so point the error at the object's start
		}
		return block.Error(sqlerr.File, c.at, "cannot read the JSON: %s", c.mistake)
	}
}

func (f *file) survey(ctx context.Context, resources parallel.Resources) error {
	type findings struct {
		rows  int64
		shape shape
	}
	f.shape, f.exactRows = &shape{}, true
	return textfile.Survey(ctx, resources, &f.text, func(block *textfile.Block) (*findings, error) {
		found, s := &findings{}, surveyor{spellings: f.spellings, room: schema.MaxColumns}
		return found, f.objects(ctx, block, func(c *cursor) bool {
			found.rows++
			s.addRow(&found.shape, c)
			return true
		})
	}, func(found *findings) error {
		f.rows += found.rows
		if f.shape.merge(&found.shape); !f.shape.shrink(schema.MaxColumns) {
			return errors.New(tooManyKeys)
		}
		return nil
	})
}

func (f *file) Schema() []types.Field { return f.fields }

func (f *file) Rows() (int64, bool) { return f.rows, f.exactRows }

func (f *file) Stats(int) plan.Stats { return plan.Stats{} }
