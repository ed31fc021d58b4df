package device

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Strings with no more bytes than this come whole, which is quicker than waiting to learn from
// their offsets which bytes they use.
const smallStrings = 4 << 10

// Download waits for a batch and copies it, as it is encoded, to host memory that the caller owns.
// It copies only the bytes that a slice uses, and each dictionary once a query.
func (q *Queue) Download(b *batch.Batch, pool *mem.Pool) (*batch.Batch, error) {
	if err := q.Err(); err != nil {
		return nil, err
	}
	host := &batch.Batch{Rows: b.Rows, Columns: q.download(b.Columns, pool)}
	if err := q.Err(); err != nil {
		host.Release()
		return nil, err
	}
	return host, nil
}

// download goes in rounds of one wait each, since offsets say which bytes or elements to fetch next.
// After a failure its vectors are incomplete, and good only to release.
func (q *Queue) download(vectors []*batch.Vector, pool *mem.Pool) []*batch.Vector {
	d := &downloader{q: q, pool: pool}
	host := make([]*batch.Vector, len(vectors))
	for i, v := range vectors {
		host[i] = d.vector(v)
	}
	for q.read(d.reads) == nil && len(d.afterwards) > 0 {
		steps := d.afterwards
		d.reads, d.afterwards = reads{}, nil
		for _, step := range steps {
			step()
		}
	}
	return host
}

type downloader struct {
	q          *Queue
	pool       *mem.Pool
	reads      reads
	afterwards []func()
}

// fetch returns capacity bytes of host memory, whose start this round fills from src.
func (d *downloader) fetch(src mem.Span, bytes, capacity int) mem.Span {
	if !d.q.fits(bytes, src) {
		return mem.Span{}
	}
	host, locked, err := d.pool.AllocTarget(capacity, d.q.device.locked)
	if err != nil {
		d.q.Fail(err)
		return mem.Span{}
	}
	clear(host.Bytes()[bytes:])
	if locked {
		d.reads.direct = append(d.reads.direct, piece{host: host.Bytes()[:bytes], from: src.Address()})
	} else {
		d.reads.add(host.Bytes()[:bytes], src.Address())
	}
	return host
}

func (d *downloader) vector(v *batch.Vector) *batch.Vector {
	out := &batch.Vector{Type: v.Type, Storage: v.Storage, Len: v.Len, Ascending: v.Ascending}
	if v.Nullable() && v.Len > 0 {
		out.Validity = d.fetch(v.Validity, (v.ValidityOffset+v.Len+7)/8, batch.BitmapBytes(v.ValidityOffset+v.Len))
		out.ValidityOffset = v.ValidityOffset
	}
	switch v.Storage {
	case types.Bytes, types.Items:
		d.varying(out, v)
	case types.Record:
		for _, field := range v.Children {
			out.Children = append(out.Children, d.vector(field))
		}
	default:
		out.Values = d.fetch(v.Values, v.Len*v.Storage.Width(), v.Len*v.Storage.Width())
	}
	if v.Dict != nil {
		out.Dict = d.q.downloaded.get(v.Dict, func() *batch.Vector { return d.q.download([]*batch.Vector{v.Dict}, d.pool)[0] })
	}
	return out
}

func (d *downloader) varying(out, v *batch.Vector) {
	if v.Len == 0 {
		out.Offsets = mem.Of([]int64{0})
	} else {
		out.Offsets = d.fetch(v.Offsets, 8*(v.Len+1), 8*(v.Len+1))
	}
	if v.Storage == types.Bytes && v.Values.Len() <= smallStrings {
		out.Values = d.fetch(v.Values, v.Values.Len(), v.Values.Len())
		return
	}
	d.afterwards = append(d.afterwards, func() {
		positions, available := out.Positions(), v.Values.Len()
		if v.Storage == types.Items {
			available = v.Children[0].Len
		}
		first, last := int(positions[0]), int(positions[v.Len])
		if first < 0 || first > last || last > available {
			d.q.Fail(sqlerr.New(sqlerr.Internal, "a %s vector's offsets run from %d to %d, of %d", v.Type, first, last, available))
			return
		}
		for i := 0; first != 0 && i < len(positions); i++ {
			positions[i] -= int64(first)
		}
		if v.Storage == types.Bytes {
			out.Values = d.fetch(v.Values.Slice(first, last), last-first, last-first)
		} else {
			out.Children = []*batch.Vector{d.vector(v.Children[0].Slice(first, last))}
		}
	})
}
