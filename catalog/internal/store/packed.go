package store

import (
	"github.com/gsql/gsql/catalog/internal/store/codec"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

var _ plan.StoredSegment = (*segment)(nil)

func (s *segment) Packed(pool *mem.Pool, ordinal int) (_ *pages.Packed, err error) {
	c, stored := &s.reader.columns[ordinal], storedIn(s.Chunk(ordinal))
	if physical := c.t.Physical(); stored == nil || physical == types.Items || physical == types.Record {
		return nil, nil
	}
	packed := &pages.Packed{Bytes: stored.size, TextBytes: stored.textBytes, Source: labelled{stored, c.label}}
	if stored.dictionary != nil {
		packed.Entries = stored.dictionary.rows
	}
	switch united := c.union(); {
	case united == nil:
		packed.Dictionary, err = stored.entries(pool, c.label)
	case stored.dictionary == nil:
		return nil, nil
	default:
		packed.Dictionary, packed.Codes = united.entries, united.members[stored.dictionary].codes
	}
	return packed, err
}

// labelled implements pages.PackedSource.
type labelled struct {
	chunk *Chunk
	label Label
}

func (l labelled) Read(into []byte) error {
	_, err := l.chunk.loadInto(into, l.label, &l.chunk.extent)
	return err
}

func (l labelled) Malformed() error { return l.chunk.damaged(l.label, codec.ErrMalformed) }
