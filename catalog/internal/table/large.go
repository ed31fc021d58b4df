package table

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Whether millions of different strings repeat shows only once a whole column is there. So a column that the interner
// refused is judged again when its write ends, and then gets its dictionary on all cores: a hash table finds one row for
// each string (originals.go), and those are sample sorted.
const (
	leastRepeats = 3 // rows for each string, not counting empty ones

	bucketEntries    = 1 << 12 // about as many strings as stay in a core's cache while they are sorted
	maxBuckets       = 1 << 12
	samplesPerBucket = 16
)

// codeLargeColumns gives a dictionary to each plain column that is wholly in the group, if that pays and fits.
func (g *group) codeLargeColumns(tableRows int64) error {
	for ordinal, slots := range g.slots {
		if g.writer.storage != nil || g.interners[ordinal] == nil || !g.interners[ordinal].refused.Load() {
			continue
		}
		c := &largeCoder{draft: g.writer.draft, slots: slots, estimate: int(g.writer.distinct[ordinal].estimate())}
		promising, err := c.isPromising(tableRows)
		if promising && err == nil {
			err = c.run()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// largeCoder turns the plain chunks of a column into codes.
type largeCoder struct {
	*draft
	slots      []*slot
	estimate   int // of the different strings
	rows       int
	plainBytes int64

	chunks    []plainChunk
	splitters splitters
	held      []mem.Span
}

// plainChunk is a slot's strings, with a link for each row. Most link to the original of their string, by its rowRef.
// An original's own link is the complement of its bucket, and later of its code.
type plainChunk struct {
	data    []byte
	offsets []int64
	links   []int32
}

// rowRef is a chunk's position above a row's.
type rowRef = int32

func (c *largeCoder) text(ref rowRef) []byte {
	chunk, row := &c.chunks[uint32(ref)/segmentRows], uint32(ref)%segmentRows
	return chunk.data[chunk.offsets[row]:chunk.offsets[row+1]]
}

func (c *largeCoder) link(ref rowRef) *int32 {
	return &c.chunks[uint32(ref)/segmentRows].links[uint32(ref)%segmentRows]
}

func (c *largeCoder) isPromising(tableRows int64) (bool, error) {
	for _, s := range c.slots {
		c.rows, c.plainBytes = c.rows+s.vector.Len, c.plainBytes+s.vector.OwnBytes()
	}
	if int64(c.rows) < tableRows || len(c.slots) > math.MaxInt32/segmentRows || c.rows < leastRepeats*c.estimate {
		return false, nil
	}
	var filled atomic.Int64
	err := c.each(len(c.slots), c.rows, func(i int) error {
		offsets, count := c.slots[i].vector.Positions(), uint64(0)
		for row, end := range offsets[1:] {
			count += uint64(offsets[row]-end) >> 63
		}
		filled.Add(int64(count))
		return nil
	})
	return int(filled.Load()) >= leastRepeats*c.estimate && c.pool.Used()+8*int64(c.rows)+c.plainBytes/2 <= c.pool.Limit(), err
}

func (c *largeCoder) run() error {
	defer func() {
		for _, span := range c.held {
			span.Release()
		}
	}()
	entries, err := c.buildDictionary()
	if sqlerr.Is(err, sqlerr.Resource) { // the strings are as good without one
		return nil
	} else if entries == nil || err != nil {
		return err
	}
	return c.each(len(c.slots), c.rows, func(i int) error { return c.recode(i, entries) })
}

// hold allocates what lasts until the coder ends.
func (c *largeCoder) hold(size int) (mem.Span, error) {
	span, err := c.pool.Alloc(size)
	c.held = append(c.held, span)
	return span, err
}

// buildDictionary gives nil unless the dictionary halves the strings' bytes. The result is borrowed.
func (c *largeCoder) buildDictionary() (*batch.Vector, error) {
	for _, s := range c.slots {
		links, err := c.hold(4 * s.vector.Len)
		if err != nil {
			return nil, err
		}
		c.chunks = append(c.chunks, plainChunk{s.vector.Values.Bytes(), s.vector.Positions(), mem.View[int32](links)})
	}
	sample, err := c.findOriginals(min(c.estimate/bucketEntries+1, maxBuckets) * samplesPerBucket)
	if sample == nil || err != nil {
		return nil, err
	}
	for rank, each := range new(stringSorter).sort(len(sample), func(i int) []byte { return c.text(sample[i]) }) {
		if rank > 0 && rank%samplesPerBucket == 0 {
			c.splitters.add(c.text(sample[each.position]))
		}
	}
	starts, members, err := c.distribute()
	if err != nil {
		return nil, err
	}
	total := starts[len(starts)-1]
	if total.bytes+8*total.count > c.plainBytes/2 {
		return nil, nil
	}
	entries := &batch.Vector{Type: c.slots[0].vector.Type, Storage: types.Bytes, Len: len(members), Ascending: true}
	if entries.Values, err = c.hold(int(total.bytes)); err != nil {
		return nil, err
	}
	if entries.Offsets, err = c.hold(8 * (entries.Len + 1)); err != nil {
		return nil, err
	}
	entries.Positions()[0] = 0
	return entries, c.inStripes(len(starts)-1, func(_, from, to int) {
		var sorter bucketSorter
		for bucket := from; bucket < to && c.ctx.Err() == nil; bucket++ {
			sorter.fill(c, entries, starts[bucket], members[starts[bucket].count:starts[bucket+1].count])
		}
	})
}

// tally is an amount of strings, or a place in the dictionary.
type tally struct{ count, bytes int64 }

func (c *largeCoder) stripes() int { return 8 * c.threads }

// inStripes shares the numbers below count among the threads, in ranges. Work may end early once ctx has.
func (c *largeCoder) inStripes(count int, work func(stripe, from, to int)) error {
	stripes := c.stripes()
	return parallel.Each(c.ctx, c.threads, stripes, func(i int) error {
		work(i, i*count/stripes, (i+1)*count/stripes)
		return nil
	})
}

// eachOriginal visits the originals of every stripe of chunks.
func (c *largeCoder) eachOriginal(visit func(stripe int, ref rowRef, link *int32)) error {
	return c.inStripes(len(c.chunks), func(stripe, from, to int) {
		for at := from; at < to && c.ctx.Err() == nil; at++ {
			links := c.chunks[at].links
			for row, link := range links {
				if link < 0 {
					visit(stripe, rowRef(at*segmentRows+row), &links[row])
				}
			}
		}
	})
}

// distribute lists the originals by bucket, and gives each bucket's start, and then the end.
func (c *largeCoder) distribute() (starts []tally, members []rowRef, err error) {
	buckets := len(c.splitters.texts) + 1
	span, err := c.hold(16 * buckets * c.stripes())
	if err != nil {
		return nil, nil, err
	}
	tallies := mem.View[tally](span)
	clear(tallies)
	err = c.eachOriginal(func(stripe int, ref rowRef, link *int32) {
		text := c.text(ref)
		bucket := c.splitters.bucketOf(text)
		own := &tallies[stripe*buckets+bucket]
		*link, *own = ^int32(bucket), tally{own.count + 1, own.bytes + int64(len(text))}
	})
	if err != nil {
		return nil, nil, err
	}
	var next tally
	for bucket := range buckets {
		starts = append(starts, next)
		for i := bucket; i < len(tallies); i += buckets {
			tallies[i], next = next, tally{next.count + tallies[i].count, next.bytes + tallies[i].bytes}
		}
	}
	if span, err = c.hold(4 * int(next.count)); err != nil {
		return nil, nil, err
	}
	members = mem.View[rowRef](span)
	return append(starts, next), members, c.eachOriginal(func(stripe int, ref rowRef, link *int32) {
		place := &tallies[stripe*buckets+int(^*link)].count
		members[*place] = ref
		*place++
	})
}

// bucketSorter is one goroutine's memory.
type bucketSorter struct {
	stringSorter
	texts   [][]byte
	touched byte // keeps the loads that fetch the strings from being optimised away
}

// fill sorts a bucket's strings into their place in the dictionary, and gives their originals their codes.
func (s *bucketSorter) fill(c *largeCoder, entries *batch.Vector, next tally, members []rowRef) {
	s.texts = slices.Grow(s.texts[:0], len(members))
	for _, ref := range members {
		s.texts = append(s.texts, c.text(ref))
	}
	s.touched += touch(s.texts)
	data, ends := entries.Values.Bytes(), entries.Positions()[next.count+1:]
	for i, each := range s.sort(len(members), func(position int) []byte { return s.texts[position] }) {
		next.bytes += int64(copy(data[next.bytes:], s.texts[each.position]))
		ends[i], *c.link(members[each.position]) = next.bytes, ^int32(next.count+int64(i))
	}
}

// touch loads both ends of each string, in a loop whose cache misses overlap.
func touch(texts [][]byte) (sum byte) {
	for _, text := range texts {
		if len(text) > 0 {
			sum += text[0] + text[len(text)-1]
		}
	}
	return sum
}

// recode replaces a slot's strings by their codes. Its statistics stay true.
func (c *largeCoder) recode(at int, entries *batch.Vector) error {
	s := c.slots[at]
	scratch, err := c.pool.Alloc(4 * s.vector.Len)
	if err != nil {
		return err
	}
	defer scratch.Release()
	codes := mem.View[int32](scratch)
	for row, link := range c.chunks[at].links {
		if link < 0 {
			link = rowRef(at*segmentRows + row)
		}
		codes[row] = link
	}
	for row, original := range codes {
		codes[row] = ^*c.link(original)
	}
	coded, err := withCodes(c.pool, s.vector, entries, codes)
	if err == nil {
		s.vector.Release()
		s.vector, s.stats.Dictionary, s.stats.Bytes = coded, true, int64(coded.Validity.Len()+coded.Values.Len())
	}
	return err
}
