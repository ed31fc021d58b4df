package xlsx

import (
	"context"
	"errors"
	"slices"

	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// A batch ends at whichever of these comes first.
const (
	groupRows  = 2048
	groupCells = 1 << 15
	groupBytes = 1 << 20
)

// scanner has one part, since a sheet can only be read from its start.
type scanner struct {
	*file
	request plan.ScanRequest
	wanted  []types.Type
	started bool
}

func (f *file) Scan(request plan.ScanRequest, wanted []types.Type) (plan.Scanner, error) {
	return &scanner{file: f, request: request, wanted: wanted}, nil
}

func (s *scanner) Next(context.Context) (plan.Part, error) {
	if s.started {
		return nil, nil
	}
	s.started = true
	return s.read, nil
}

func (s *scanner) Close() {}

func (s *scanner) read(ctx context.Context, emit func(*batch.Batch) error) error {
	book, err := openWorkbook(ctx, s.request.Memory, s.source, s.settings)
	if err != nil {
		return err
	}
	defer book.close()
	var group []*row
	count, size := 0, 0
	err = s.eachRow(book, func(r *row) error {
		group, count = append(group, r), count+max(len(r.cells), len(s.wanted))
		for _, each := range r.cells {
			size += len(each.text)
		}
		if len(group) < groupRows && count < groupCells && size < groupBytes {
			return nil
		}
		full := group
		group, count, size = nil, 0, 0
		return s.convert(ctx, full, emit)
	})
	if err != nil {
		return err
	}
	return s.convert(ctx, group, emit)
}

// convert emits the rows, up to the first with a cell that cannot be read.
func (s *scanner) convert(ctx context.Context, group []*row, emit func(*batch.Batch) error) (err error) {
	if len(group) == 0 {
		return nil
	}
	rows := &batch.Batch{Rows: len(group), Columns: make([]*batch.Vector, len(s.wanted))}
	defer rows.Release()
	for i, ordinal := range s.request.Ordinals {
		rows.Columns[i], err = s.column(ctx, group, s.places[ordinal], s.wanted[i])
		if bad, ok := errors.AsType[*cells.BadCell](err); ok {
			err = sqlerr.New(sqlerr.Data, "%s: in the column %s, %s; with ignore_errors = true it is NULL", s.place(s.places[ordinal], group[bad.Row].number), s.fields[ordinal].Name, bad.Reason)
			if earlier := s.convert(ctx, group[:bad.Row], emit); earlier != nil {
				return earlier
			}
		}
		if err != nil {
			return err
		}
	}
	return emit(rows)
}

// column applies the options' formats only to cells of text, which it respells as the others are.
func (s *scanner) column(ctx context.Context, group []*row, place int, t types.Type) (*batch.Vector, error) {
	texts, dateTexts := make([][]byte, len(group)), make([][]byte, len(group))
	for i, r := range group {
		at, found := slices.BinarySearchFunc(r.cells, place, func(c cell, place int) int { return c.column - place })
		if !found {
			continue
		}
		switch c := r.cells[at]; {
		case c.kind&(isError|isUnknown) != 0 && s.ignoreErrors:
		case c.kind == isUnknown:
			return nil, &cells.BadCell{Row: i, Reason: "the cell " + c.text}
		case c.kind == isError && t.ID != types.VarcharID:
			return nil, &cells.BadCell{Row: i, Reason: "the cell has the error " + c.text}
		case c.kind == isText && t.IsNumeric():
			texts[i] = s.spellings.PlainNumber([]byte(c.text))
		case c.kind == isText && t.IsTemporal():
			dateTexts[i] = []byte(c.text)
		default:
			texts[i] = []byte(c.text)
		}
	}
	if slices.ContainsFunc(dateTexts, func(each []byte) bool { return each != nil }) {
		moments, err := s.parse(ctx, t, s.spellings, dateTexts)
		if err != nil {
			return nil, err
		}
		defer moments.Release()
		for i := range dateTexts {
			if !moments.IsNull(i) {
				texts[i] = []byte(text.Format(moments.Value(i)))
			}
		}
	}
	return s.parse(ctx, t, s.spellings.WithoutFormats(), texts)
}

func (s *scanner) parse(ctx context.Context, t types.Type, spellings *cells.Options, texts [][]byte) (*batch.Vector, error) {
	if s.ignoreErrors {
		err := cells.EachBadCell(ctx, s.request.Memory, t, spellings.Unsurveyed(), cells.Of(texts...), func(bad *cells.BadCell) error {
			texts[bad.Row] = nil
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return cells.Column(ctx, s.request.Memory, t, spellings.Unsurveyed(), cells.Of(texts...))
}
