package textfile

import (
	"context"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/plan"
)

// place is where a block lies in a file that needs no decoding.
type place struct {
	offset     int64
	size, line int
}

// surveyedScanner knows the blocks already, so that each part does its own reading.
type surveyedScanner struct {
	text  *Text
	pool  *mem.Pool
	parse func(context.Context, *Block, func(*batch.Batch) error) error
	next  int
}

func (s *surveyedScanner) Next(context.Context) (plan.Part, error) {
	places := s.text.places
	if s.next == len(places) {
		return nil, nil
	}
	at := places[s.next]
	block := &Block{First: s.next == 0, Last: s.next == len(places)-1, Path: s.text.File.Path, Line: at.line}
	s.next++
	return func(ctx context.Context, emit func(*batch.Batch) error) error {
		file, err := s.text.File.Open()
		if err != nil {
			return err
		}
		defer file.Close()
		if block.span, err = s.pool.Alloc(at.size); err != nil {
			return err
		}
		defer block.span.Release()
		block.Data = block.span.Bytes()
		if count, err := file.ReadAt(block.Data, at.offset); count < at.size {
			return err
		}
		if err := block.CheckText(); err != nil {
			return err
		}
		return s.parse(ctx, block, emit)
	}, nil
}

func (s *surveyedScanner) Close() {}
