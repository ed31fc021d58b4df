// Package csv reads and writes delimited text.
//
// A sample from the start of a file shows its layout: the delimiter, any title rows, and whether there is a header. It
// also gives a guess at the column types. The final types depend on every row, so a scan checks the guess as it goes.
// Failing that, a survey does, which is a pass over the file only to infer types. See format.Guessed.
package csv

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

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

// table is the file's columns, as far as the options and the sample determine them.
type table struct {
	*settings
	dialect
	width     int // fields in a record
	header    [][]byte
	positions []int         // the field that each name in the options refers to, if the header has those names
	declared  []types.Field // the type is Null where it is to be inferred
}

// file implements format.Shared, format.Guessed and format.Screened.
type file struct {
	table
	text      textfile.Text
	found     *findings
	exactRows bool
	guess     *guess // set while the types are only guessed from the sample

	// These are filled in by Share.
	fields   []types.Field
	spelled  []cells.Spelling
	pooled   []cells.Evidence
	custom   cells.Custom
	mismatch error
}

// NewReader reads the options of read_csv.
func NewReader(options *format.Options) format.Reader {
	s := readSettings(options)
	return func(ctx context.Context, resources parallel.Resources, source *access.File) (format.File, error) {
		if err := source.Keep(ctx, resources.Pool); err != nil {
			return nil, err
		}
		f := &file{table: table{settings: s}, text: textfile.Text{Format: "CSV", File: source, Decoding: s.decoding}}
		f.text.Cut = f.cut
		return f, f.inspect(ctx, resources)
	}
}

func (f *file) inspect(ctx context.Context, resources parallel.Resources) error {
	sample, err := f.text.Sample(ctx, resources.Pool, f.skip+titleRows)
	if err != nil {
		return err
	}
	found := f.sniff(ctx, sample)
	if err := parallel.Canceled(ctx); err != nil {
		return err
	}
	f.dialect, f.width = found.dialect, found.width
	header, err := f.readHeader(sample, &found)
	if err != nil {
		return err
	}
	if err := f.nameColumns(header); err != nil {
		return err
	}
	for _, cell := range header {
		f.header = append(f.header, bytes.Clone(cell)) // so that the sample can be freed
	}
	f.positions = positionsIn(f.givenNames(), header)
	if f.leniency != nil {
		return f.screenFirst(ctx, resources)
	}
	return f.examineSample(ctx, sample)
}

func (f *file) examineSample(ctx context.Context, sample textfile.Sample) error {
	data := sample.Data[f.text.SkipBytes:]
	block := &textfile.Block{Data: data[:f.cut(data, sample.Whole)], Last: sample.Whole, Path: f.text.File.Path, Line: f.text.SkipLines + 1}
	if err := block.CheckText(); err != nil {
		return err
	}
	f.found = &findings{evidence: make([]cells.Evidence, f.width)}
	found, err := f.examineBlock(ctx, block)
	if err != nil {
		return err
	}
	f.adopt(found)
	if f.exactRows = sample.Whole; sample.Whole {
		return nil
	}
	found.rows = int64(float64(max(found.rows, 1)) * float64(len(data)) / float64(max(len(block.Data), 1)) / sample.Share)
	for i, field := range f.declared {
		if field.Type.ID == types.NullID || !found.evidence[i].Plain() {
			f.guess = &guess{}
			return nil
		}
	}
	f.text.ByLines = false // all the types are given, so no check of the rows would confirm that each line is a record
	return nil
}

// adopt makes found the file's findings.
func (f *file) adopt(found *findings) {
	f.found, f.fields, f.text.ByLines = found, slices.Clone(f.declared), !found.longRows
	// A delimiter that ends every line leaves a last column with no name and no values.
	if last := f.width - 1; last > 0 && f.columns == nil && len(f.names) <= last && len(f.header) == f.width && f.header[last] == nil &&
		f.fields[last].Type.ID == types.NullID && found.evidence[last] == (cells.Evidence{}) {
		f.fields = f.fields[:last]
	}
}

// readHeader settles where the data starts, and returns the header's cells if there is one.
func (f *file) readHeader(sample textfile.Sample, found *layout) (header [][]byte, err error) {
	block := &textfile.Block{Data: sample.Data, Path: f.text.File.Path, Line: 1}
	start, verdict := found.start, f.firstRow(found.rows)
	switch {
	case found.rival != nil:
		return nil, block.Error(sqlerr.File, start, "the delimiter is ambiguous, as both %q and %q split the rows evenly; say which with the option delim", f.delimiter, found.rival)
	case f.width > schema.MaxColumns:
		return nil, block.Error(sqlerr.Resource, start, "a row has more than the limit of %d columns", schema.MaxColumns)
	case len(found.rows) == 0 && found.err != nil:
		return nil, block.Error(sqlerr.File, found.errAt, "%v", found.err)
	case len(found.rows) == 0 && !sample.Whole:
		return nil, block.Error(sqlerr.Resource, start, "no row ends in the first %d KiB: a quote is never closed, or the row is past half of memory_limit or the limit of %d MiB", len(sample.Data)>>10, textfile.MaxRecordBytes>>20)
	case found.titlesInDoubt:
		return nil, block.Error(sqlerr.File, start, "this looks like the header, but the rows above it may be data; leave them out with skip = %d, or keep them with skip = 0", textfile.CountLines(sample.Data[:start]))
	case len(found.rows) == 0:
	case verdict == inDoubt:
		return nil, block.Error(sqlerr.File, start, "this row may be a header or data; say which with header = true or header = false")
	case verdict != isData:
		first := found.rows[0]
		header, start, found.rows = first.cells, first.end, found.rows[1:]
		line := sample.Data[first.start:first.end]
		f.padded = f.width > 1 && bytes.Count(line, append(slices.Clone(f.delimiter), ' ')) == bytes.Count(line, f.delimiter) && !bytes.Contains(f.delimiter, []byte{' '})
		if f.quotesAll(sample.Data[first.start:], len(found.rows)+1) && !f.quotedNullsGiven {
			f.quotedNulls = true
		}
		block.Data, block.Line = line, 1+textfile.CountLines(sample.Data[:first.start])
		err = block.CheckText()
	}
	f.text.SkipBytes, f.text.SkipLines = start, textfile.CountLines(sample.Data[:start])
	return header, err
}

// quotesAll reports whether every field in the first rows of data is quoted. A writer that quotes everything can write
// NULL only as "". gsql's own force_quote does not quote the header, and so does not count.
func (f *file) quotesAll(data []byte, rows int) bool {
	t := tokenizer{dialect: &f.dialect, data: data}
	for ; rows > 0 && t.more() && t.unquoted == 0; rows-- {
		if isLineEnd(data[t.at]) && f.width > 1 {
			t.endLine()
		} else if _, _, err := t.record(nil, 0); err != nil {
			return false
		}
	}
	return t.unquoted == 0 && f.width > 1
}

func (f *file) nameColumns(header [][]byte) error {
	if f.columns != nil {
		f.declared = format.Unique(slices.Clone(f.columns))
		return nil
	}
	if f.width == 0 {
		return nil
	}
	if len(f.names) > f.width || len(f.types) > f.width {
		return sqlerr.New(sqlerr.Usage, "the options name more columns than the %d of %s", f.width, f.text.File.Path)
	}
	f.declared = make([]types.Field, f.width)
	for i := range f.declared {
		field := &f.declared[i]
		if i < len(f.names) {
			field.Name = f.names[i]
		} else if i < len(header) {
			field.Name = string(bytes.TrimSpace(header[i]))
		}
		if field.Name == "" {
			field.Name = fmt.Sprintf("column%0*d", len(strconv.Itoa(f.width-1)), i)
		}
		if f.allVarchar {
			field.Type = types.Varchar
		}
	}
	format.Unique(f.declared)
	for i, given := range f.types {
		if given.Name != "" {
			i = slices.IndexFunc(f.declared, func(field types.Field) bool { return strings.EqualFold(field.Name, given.Name) })
		}
		if i < 0 {
			return sqlerr.New(sqlerr.Name, "the option types names %q, which is not a column of %s", given.Name, f.text.File.Path)
		}
		f.declared[i].Type = given.Type
	}
	return nil
}

// position is a column's place in a record.
func (f *file) position(ordinal int) int {
	if ordinal < len(f.positions) {
		return f.positions[ordinal]
	}
	return ordinal
}

func (f *file) Schema() []types.Field { return f.fields }

func (f *file) Rows() (int64, bool) { return f.found.rows, f.exactRows }

func (f *file) Stats(int) plan.Stats { return plan.Stats{} }
