package jsonl

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/catalog/internal/textfile"
	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/types"
)

// NewWriter reads the options of COPY TO.
func NewWriter(options *format.Options, path string, fields []types.Field) format.Writer {
	options.Choice("format", "json", "jsonl", "ndjson")
	before, after := "", "\n"
	asArray := options.Bool(false, "array")
	if asArray {
		before, after = ",\n", ""
	}
	render := func(rows *batch.Batch) (lines []byte) {
		for row := range rows.Rows {
			lines = append(appendObject(append(lines, before...), fields, rows.Columns, row), after...)
		}
		return lines
	}
	return textfile.Compressed(options, path, func(ctx context.Context, resources parallel.Resources, to io.Writer, rows execution.Stream) error {
		ending := "[]\n"
		err := textfile.WriteRows(ctx, resources.Threads, rows, render, func(lines []byte) error {
			if asArray && ending == "[]\n" {
				lines[0], ending = '[', "\n]\n" // in place of the first comma
			}
			_, err := to.Write(lines)
			return err
		})
		if err == nil && asArray {
			_, err = io.WriteString(to, ending)
		}
		return err
	})
}

func appendObject(dst []byte, fields []types.Field, columns []*batch.Vector, row int) []byte {
	dst = append(dst, '{')
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendValue(append(appendString(dst, []byte(field.Name)), ':'), columns[i], row)
	}
	return append(dst, '}')
}

func appendValue(dst []byte, v *batch.Vector, row int) []byte {
	switch t := v.Type; {
	case v.IsNull(row):
		return append(dst, "null"...)
	case t.ID == types.VarcharID:
		return appendString(dst, v.Bytes(row))
	case t.ID == types.StructID:
		return appendObject(dst, t.Fields, v.Children, row)
	case t.ID == types.ListID:
		dst = append(dst, '[')
		for item := v.Positions()[row]; item < v.Positions()[row+1]; item++ {
			if item > v.Positions()[row] {
				dst = append(dst, ',')
			}
			dst = appendValue(dst, v.Children[0], int(item))
		}
		return append(dst, ']')
	case t.IsNumeric() || t.ID == types.BooleanID:
		return appendNumber(dst, v, row)
	}
	var buffer [48]byte
	return appendString(dst, textfile.AppendCell(buffer[:0], v, row))
}

func appendNumber(dst []byte, v *batch.Vector, row int) []byte {
	if v.Type.ID == types.DecimalID && v.Type.Precision == v.Type.Scale { // which print with no 0 before the point
		wider := *v
		wider.Type.Precision++
		v = &wider
	}
	if v.Type.IsFloat() {
		switch x := v.Value(row).Float; {
		case math.IsNaN(x):
			return append(dst, "NaN"...)
		case math.IsInf(x, 1):
			return append(dst, "Infinity"...)
		case math.IsInf(x, -1):
			return append(dst, "-Infinity"...)
		}
	}
	return textfile.AppendCell(dst, v, row)
}

func appendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c >= ' ':
			dst = append(dst, c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c == '\t':
			dst = append(dst, `\t`...)
		default:
			dst = fmt.Appendf(dst, `\u%04x`, c)
		}
	}
	return append(dst, '"')
}
