package jsonl

import (
	"context"
	"io"
	"math"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
)

// NewWriter reads the options of COPY TO.
func NewWriter(options *format.Options, path string, fields []types.Field) format.Writer {
	options.Choice("format", "json", "jsonl", "ndjson")
	before, after := "", "\n"
	asArray := options.Bool(false, "array")
	if asArray {
		before, after = ",\n", ""
	}
	render := func(ctx context.Context, lines []byte, rows *batch.Batch) []byte {
		for row := range rows.Rows {
			lines = append(appendObject(ctx, append(lines, before...), fields, rows.Columns, row), after...)
		}
		return lines
	}
	return textfile.Compressed(options, path, func(ctx context.Context, resources parallel.Resources, to io.Writer, rows backend.Stream) error {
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

// stopped checks for cancellation, but only once the text is long enough for the check's cost not to matter.
func stopped(ctx context.Context, text []byte) bool { return len(text) > longText && ctx.Err() != nil }

func appendObject(ctx context.Context, dst []byte, fields []types.Field, columns []*batch.Vector, row int) []byte {
	dst = append(dst, '{')
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendValue(ctx, append(appendString(ctx, dst, []byte(field.Name)), ':'), columns[i], row)
	}
	return append(dst, '}')
}

func appendValue(ctx context.Context, dst []byte, v *batch.Vector, row int) []byte {
	switch t := v.Type; {
	case v.IsNull(row):
		return append(dst, "null"...)
	case t.ID == types.VarcharID:
		return appendString(ctx, dst, v.Bytes(row))
	case t.ID == types.StructID:
		return appendObject(ctx, dst, t.Fields, v.Children, row)
	case t.ID == types.JSONID:
		return jsondoc.AppendCompact(dst, v.Bytes(row))
	case t.ID == types.ListID:
		return append(appendItems(ctx, append(dst, '['), v, row), ']')
	case t.ID == types.MapID:
		return append(appendItems(ctx, append(dst, '{'), v, row), '}')
	case t.IsNumeric() || t.ID == types.BooleanID:
		return appendNumber(ctx, dst, v, row)
	}
	var buffer [48]byte
	return appendString(ctx, dst, textfile.AppendCell(ctx, buffer[:0], v, row))
}

// appendItems writes a list's elements, or a map's keys and values.
func appendItems(ctx context.Context, dst []byte, v *batch.Vector, row int) []byte {
	var buffer [48]byte
	for item := v.Positions()[row]; item < v.Positions()[row+1] && !stopped(ctx, dst); item++ {
		if item > v.Positions()[row] {
			dst = append(dst, ',')
		}
		values := v.Children[0]
		if v.Type.ID == types.MapID {
			key := textfile.AppendCell(ctx, buffer[:0], values.Children[0], int(item))
			dst, values = append(appendString(ctx, dst, key), ':'), values.Children[1]
		}
		dst = appendValue(ctx, dst, values, int(item))
	}
	return dst
}

func appendNumber(ctx context.Context, dst []byte, v *batch.Vector, row int) []byte {
	if v.Type.ID == types.DecimalID && v.Type.Precision == v.Type.Scale { // which print with no 0 before the point
		wider := *v
		wider.Type.Precision++
		v = &wider
	}
	if v.Type.IsFloat() {
		if x := v.Value(row).Float; math.IsNaN(x) || math.IsInf(x, 0) {
			return jsondoc.AppendFloat(dst, x)
		}
	}
	return textfile.AppendCell(ctx, dst, v, row)
}

func appendString(ctx context.Context, dst, text []byte) []byte {
	for dst = append(dst, '"'); len(text) > longText; text = text[longText:] {
		if dst = jsondoc.AppendEscaped(dst, text[:longText]); stopped(ctx, dst) {
			return dst
		}
	}
	return append(jsondoc.AppendEscaped(dst, text), '"')
}
