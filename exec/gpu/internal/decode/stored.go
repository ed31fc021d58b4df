package decode

import (
	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// group is those chunks of a table's column that go into one vector: the stored ones that have the same dictionary or
// none, or else all those that the CPU must give. Most columns are a single group.
type group struct {
	*column
	onHost   bool
	segments []plan.Segment
	packed   []*pages.Packed // by segment, unless onHost
	vector   *batch.Vector
}

// run is rows of a group's vector that are neighbours in the column.
type run struct {
	*group
	start, end int
}

// loadStored is Load for a table in a database. Its statistics are exact, so each column is decoded once, straight into
// its narrowest form.
func (l *load) loadStored(q *device.Queue) []*batch.Vector {
	u := newUnpacking(q.Scope())
	defer u.q.Close()
	runs, scopes := make([][]run, len(l.ordinals)), make([]*device.Queue, len(l.ordinals))
	var hostColumns int64
	for i := 0; i < len(l.ordinals) && q.Err() == nil; i++ {
		scopes[i] = q.Scope()
		defer scopes[i].Close()
		groups, err := l.groupChunks(l.ordinals[i], &runs[i])
		q.Fail(err)
		for _, g := range groups {
			if g.onHost {
				own := &column{ordinal: g.ordinal, t: g.t, result: &g.vector}
				(&load{Loader: l.Loader, segments: g.segments}).decodeOnHost(scopes[i], []*column{own})
			} else {
				u.add(g, g.allocate(scopes[i]))
			}
		}
		if len(groups) == 1 && groups[0].onHost && l.segments[0].Chunk(l.ordinals[i]).Stored != nil {
			hostColumns++
			l.HostColumns.Store(hostColumns)
		}
	}
	u.run(l.Loader)
	u.q.Close() // joining takes room for a second copy of one column
	results := make([]*batch.Vector, len(l.ordinals))
	for i := 0; i < len(results) && q.Err() == nil; i++ {
		parts := make([]*batch.Vector, len(runs[i]))
		for j, each := range runs[i] {
			parts[j] = each.vector.Slice(each.start, each.end)
		}
		results[i] = columns.ConcatVectors(q, parts)
		scopes[i].Close()
	}
	return results
}

func (l *load) groupChunks(ordinal int, runs *[]run) (groups []*group, _ error) {
	type kind struct {
		onHost     bool
		dictionary *batch.Vector
	}
	c := &column{ordinal: ordinal, t: l.Source.Schema()[ordinal].Type}
	byKind, rows := map[kind]*group{}, map[*group]int{}
	for _, segment := range l.segments {
		packed, err := segment.(plan.StoredSegment).Packed(l.Memory, ordinal)
		if err != nil {
			return nil, err
		}
		key := kind{onHost: packed == nil}
		if packed != nil {
			key.dictionary = packed.Dictionary
		}
		g := byKind[key]
		if g == nil {
			g = &group{column: c, onHost: key.onHost}
			byKind[key], groups = g, append(groups, g)
		}
		if len(*runs) == 0 || (*runs)[len(*runs)-1].group != g {
			*runs = append(*runs, run{group: g, start: rows[g]})
		}
		g.segments, g.packed, rows[g] = append(g.segments, segment), append(g.packed, packed), rows[g]+segment.Rows()
		(*runs)[len(*runs)-1].end = rows[g]
	}
	return groups, nil
}

// allocate makes the group's vector, and returns what its chunks' descriptions have in common.
func (g *group) allocate(q *device.Queue) abi.PackedChunk {
	v := &batch.Vector{Type: g.t, Storage: g.t.Physical()}
	if v.Storage.IsInteger() {
		v.Storage = types.Int8
	}
	var nulls, textBytes int64
	for i, segment := range g.segments {
		stats := segment.Chunk(g.ordinal).Stats()
		v.Len, nulls, textBytes = v.Len+segment.Rows(), nulls+stats.Nulls, textBytes+g.packed[i].TextBytes
		if v.Storage.IsInteger() && stats.HasRange {
			v.Storage = max(v.Storage, types.Narrowest(stats.Min.Int, stats.Max.Int))
		}
	}
	if entries := g.packed[0].Dictionary; entries != nil {
		v.Storage, v.Dict = pages.CodeForm(entries), q.Dictionary(entries, columns.UploadVector)
	}
	if v.Storage == types.Bytes {
		v.Offsets, v.Values = q.Alloc(8*(v.Len+1)), q.Alloc(int(textBytes))
	} else {
		v.Values = q.Alloc(v.Len * v.Storage.Width())
	}
	if nulls > 0 {
		v.Validity = q.Alloc(batch.BitmapBytes(v.Len))
		q.Fill(v.Validity, 0xff)
	}
	g.vector = v
	return abi.PackedChunk{Values: v.Values.Address(), Offsets: v.Offsets.Address(), Validity: v.Validity.Address(), Width: v.Storage.Width()}
}
