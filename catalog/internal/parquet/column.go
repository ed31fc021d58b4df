package parquet

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/mem"
)

// groupReader reads one row group.
type groupReader struct {
	file  *io.SectionReader
	pool  *mem.Pool
	group *rowGroup
}

// leafReader reads the data pages of one column chunk.
type leafReader struct {
	pageReader
	left       int64 // values, NULLs included
	dictionary *batch.Vector
}

func (g groupReader) leaf(leaf *node) *leafReader {
	chunk := &g.group.chunks[leaf.index]
	pages := pageReader{file: g.file, pool: g.pool, leaf: leaf, codec: compress.Compression(chunk.codec), position: chunk.start}
	return &leafReader{pageReader: pages, left: chunk.values}
}

func (r *leafReader) close() {
	r.release()
	r.dictionary.Release()
}

func (r *leafReader) nextData(ctx context.Context) (page, error) {
	for {
		p, err := r.next(ctx)
		switch {
		case err != nil:
			return p, err
		case p.dictionary && r.dictionary == nil:
			if r.dictionary, err = r.leaf.decode(r.pool, p, p.count, nil); err != nil {
				return p, err
			}
		case p.dictionary || int64(p.count) > r.left:
			return p, corrupt("a column has more pages than the footer says")
		case p.count > 0:
			r.left -= int64(p.count)
			return p, nil
		}
	}
}

// nextFlat decodes a page of a column that is not nested. The caller owns the result.
func (r *leafReader) nextFlat(ctx context.Context) (*batch.Vector, error) {
	defer r.release()
	p, err := r.nextData(ctx)
	if err != nil {
		return nil, err
	}
	if r.leaf.definition == 0 {
		return r.leaf.decode(r.pool, p, p.count, r.dictionary)
	}
	validity, err := r.pool.Zeroed(batch.BitmapBytes(p.count))
	if err != nil {
		return nil, err
	}
	defer validity.Release()
	if err := decodeBitmap(validity.Bytes(), p.definitions, p.count); err != nil {
		return nil, err
	}
	dense, err := r.leaf.decode(r.pool, p, batch.CountBits(validity.Bytes(), 0, p.count), r.dictionary)
	if err != nil {
		return nil, err
	}
	return spread(r.pool, dense, validity.Retain(), p.count)
}

// column hands out a column's rows in steps of any size. A flat column holds one page at a time, and
// a nested one all of the row group, since its rows may cross pages.
type column struct {
	groupReader
	root    *node
	flat    *leafReader
	decoded *batch.Vector
	taken   int
}

func (c *column) close() {
	c.decoded.Release()
	if c.flat != nil {
		c.flat.close()
	}
}

// ready is how many rows can be taken without a copy, which is one at least.
func (c *column) ready(ctx context.Context) (_ int, err error) {
	if c.decoded != nil && c.taken < c.decoded.Len {
		return c.decoded.Len - c.taken, nil
	}
	c.decoded.Release()
	c.decoded, c.taken = nil, 0
	if c.root.t.IsNested() {
		c.decoded, err = c.readNested(ctx, c.root)
	} else {
		if c.flat == nil {
			c.flat = c.leaf(c.root)
		}
		c.decoded, err = c.flat.nextFlat(ctx)
	}
	if err != nil {
		return 0, err
	}
	return c.decoded.Len, nil
}

// leastRows is how many rows are worth a batch, even if they must be joined from several pages.
func (c *column) leastRows() int {
	rest := c.decoded.Slice(c.taken, min(c.taken+minBatchRows, c.decoded.Len))
	if rest.Len == minBatchRows {
		return minBatchRows
	}
	return int(min(maxJoinedBytes*int64(rest.Len)/(rest.SpelledBytes()+1), minBatchRows))
}

// take returns the next rows, which the caller owns.
func (c *column) take(ctx context.Context, rows int) (*batch.Vector, error) {
	var pieces batch.Batch
	defer pieces.Release()
	for rows > 0 {
		ready, err := c.ready(ctx)
		if err != nil {
			return nil, err
		}
		count := min(ready, rows)
		pieces.Columns = append(pieces.Columns, c.decoded.Slice(c.taken, c.taken+count).Retain())
		c.taken, rows = c.taken+count, rows-count
	}
	if len(pieces.Columns) == 1 {
		return pieces.Columns[0].Retain(), nil
	}
	return batch.Concat(c.pool, c.root.t, pieces.Columns...)
}
