package table

import (
	"context"
	"slices"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
)

// finder implements plan.Index.
type finder struct{ table *Table }

func (f finder) Serves(hints []plan.Hint) bool {
	ordinals, _, _ := f.pinnedKey(hints)
	return ordinals != nil
}

func (f finder) InKey(ordinal int) bool {
	return f.table.comparesPlainly(ordinal) && slices.ContainsFunc(f.table.definition.Keys, func(key schema.Key) bool { return slices.Contains(key.Ordinals, ordinal) })
}

// pinnedKey finds a key of which the hints allow only a few values. It lists those for each column, and counts their
// combinations.
func (f finder) pinnedKey(hints []plan.Hint) (ordinals []int, choices [][]value.Value, keys int) {
	for i := 0; i < len(f.table.definition.Keys) && len(hints) > 0; i++ {
		ordinals, choices, keys = f.table.definition.Keys[i].Ordinals, choices[:0], 1
		for _, ordinal := range ordinals {
			choices = append(choices, f.choices(hints, ordinal))
			keys = min(keys*len(choices[len(choices)-1]), plan.MostKeys+1)
		}
		if keys > 0 && keys <= plan.MostKeys {
			return ordinals, choices, keys
		}
	}
	return nil, nil, 0
}

func (f finder) choices(hints []plan.Hint, ordinal int) []value.Value {
	for _, hint := range hints {
		if hint.Ordinal != ordinal || !f.table.comparesPlainly(ordinal) || !hint.Value.Type.Equal(f.table.fields[ordinal].Type) {
			continue
		}
		if choices := hint.Choices(); choices != nil {
			return choices
		}
		if hint.Compare == function.GreaterEqual && slices.ContainsFunc(hints, func(other plan.Hint) bool {
			return other.Ordinal == ordinal && other.Compare == function.LessEqual && value.Compare(other.Value, hint.Value) == 0
		}) {
			return []value.Value{hint.Value}
		}
	}
	return nil
}

func (f finder) Find(ctx context.Context, request plan.ScanRequest) (found []plan.Segment, err error) {
	d := newDraft(ctx, parallel.Resources{Pool: request.Memory, Threads: max(request.Threads, 1)}, f.table) // which only reads
	p, err := f.probe(d, request.Hints)
	if err != nil {
		return nil, err
	}
	defer p.release()
	p.hints = p.listValues(f.table)
	segments := f.table.unskipped(p.hints)
	ids := make([][]int64, len(segments))
	err = d.search(p, segments, func(m match) error {
		for column, values := range p.values {
			if value.Compare(values[m.probe], m.keys.Columns[column].Value(m.row)) != 0 {
				return nil
			}
		}
		ids[m.segment] = append(ids[m.segment], m.id)
		return nil
	})
	for position := 0; position < len(ids) && err == nil; position++ {
		if len(ids[position]) > 0 {
			found = append(found, &foundRows{reader: d.reader, selection: selection{segments[position], setOf(ids[position])}})
		}
	}
	return found, err
}

// probe has every combination of the values that the hints allow.
func (f finder) probe(d *draft, hints []plan.Hint) (*probe, error) {
	ordinals, choices, count := f.pinnedKey(hints)
	keys, stride := &batch.Batch{Rows: count}, 1
	for column, ordinal := range ordinals {
		values := make([]value.Value, count)
		for i := range values {
			values[i] = choices[column][i/stride%len(choices[column])]
		}
		keys.Columns, stride = append(keys.Columns, batch.FromValues(d.fields[ordinal].Type, values)), stride*len(choices[column])
	}
	p, err := newProbe(d.pool, ordinals, count)
	if err != nil {
		return nil, err
	}
	return p, p.add(0, keys, func(int, int) error { return nil })
}

// foundRows implements plan.LateSegment for a few rows of a segment.
type foundRows struct {
	reader
	selection
}

func (f *foundRows) Rows() int { return f.rows.count }

// Chunk is that of the whole segment, since nothing caches so few rows.
func (f *foundRows) Chunk(ordinal int) *plan.Chunk { return f.segment.chunks[ordinal].Chunk }

func (f *foundRows) Weight(context.Context, plan.ScanRequest) (int64, error) { return 0, nil }

func (f *foundRows) Pages(_ context.Context, ordinals []int) ([]*pages.Chunk, error) {
	return make([]*pages.Chunk, len(ordinals)), nil
}

func (f *foundRows) Read(_ context.Context, request plan.ScanRequest, emit func(*batch.Batch) error) error {
	rows, err := f.batch(f.segment, request.Ordinals, f.rows)
	if err != nil {
		return err
	}
	defer rows.Release()
	plain, err := batch.PlainBatch(f.pool, rows) // or a whole dictionary would come with each string
	if err != nil {
		return err
	}
	defer plain.Release()
	return emit(plain)
}

func (f *foundRows) Blocks(ctx context.Context, request plan.BlockRequest, visit func(plan.Block) error) error {
	return f.Read(ctx, request.ScanRequest, func(rows *batch.Batch) (err error) {
		for start := 0; start < rows.Rows && err == nil; start += request.Rows {
			err = visit(foundBlock{rows.Slice(start, min(start+request.Rows, rows.Rows)), start})
		}
		return err
	})
}

// foundBlock implements plan.Block.
type foundBlock struct {
	rows  *batch.Batch
	first int
}

func (b foundBlock) Rows() int     { return b.rows.Rows }
func (b foundBlock) FirstRow() int { return b.first }

func (b foundBlock) Column(column int, rows []int32) (*batch.Vector, error) {
	if rows == nil {
		return b.rows.Columns[column], nil
	}
	return batch.Gather(&batch.Scratch{}, b.rows.Columns[column], rows)
}

func (foundBlock) Dictionary(int) (*batch.Vector, error)     { return nil, nil }
func (foundBlock) Codes(int, []int32) (*batch.Vector, error) { return nil, nil }
