package window

import (
	"math/bits"

	"github.com/gsql/gsql/internal/data/batch"
)

const (
	mostInserted  = 24 // values that are simply sorted
	mostDigitBits = 11 // so that the counts stay in the first-level cache
)

// candidates is some values and their rows. Its methods rearrange both alike.
type candidates struct {
	values []int64
	rows   []int32
}

func (c candidates) slice(start, end int) candidates {
	return candidates{c.values[start:end], c.rows[start:end]}
}

func (c candidates) swap(i, j int) {
	c.values[i], c.values[j] = c.values[j], c.values[i]
	c.rows[i], c.rows[j] = c.rows[j], c.rows[i]
}

func (c candidates) withoutNulls(of *batch.Vector) candidates {
	count := 0
	for i, row := range c.rows {
		if c.values[count], c.rows[count] = c.values[i], row; !of.IsNull(int(row)) {
			count++
		}
	}
	return c.slice(0, count)
}

// bucket is the candidates that share a leading digit, among which some ranks are wanted.
type bucket struct {
	start, end int // where they are moved to
	next       int // the first of those places that is not yet filled
	firstRank  int
	ranks      []int
}

// find reports a different row for each of some ascending ranks, where the least value has firstRank. It is a radix
// selection: it counts the values by their leading digit, and goes on in only the buckets that hold a wanted rank.
// Each round takes bits off the values' range, so no input makes it slow.
func (c candidates) find(scratch *batch.Scratch, firstRank int, ranks []int, found func(row int32, rank int)) {
	if len(c.values) <= mostInserted {
		c.sort()
	} else if least, width := c.extent(); width > 0 {
		digits := digits{least, uint(max(bits.Len64(width)-min(bits.Len(uint(len(c.values)))-2, mostDigitBits), 0))}
		counts := batch.Temporary[int32](scratch, digits.of(least+int64(width))+1)
		clear(counts)
		for _, x := range c.values {
			counts[digits.of(x)]++
		}
		buckets := wantedBuckets(counts, firstRank, ranks)
		c.arrange(digits, counts, buckets)
		for _, b := range buckets {
			c.slice(b.start, b.end).find(scratch, b.firstRank, b.ranks, found)
		}
		return
	}
	for _, rank := range ranks {
		found(c.rows[rank-firstRank], rank)
	}
}

func (c candidates) sort() {
	for i := range c.values {
		for j := i; j > 0 && c.values[j] < c.values[j-1]; j-- {
			c.swap(j, j-1)
		}
	}
}

func (c candidates) extent() (least int64, width uint64) {
	least, greatest := c.values[0], c.values[0]
	for _, x := range c.values {
		least, greatest = min(least, x), max(greatest, x)
	}
	return least, uint64(greatest - least)
}

// digits takes the leading bits of a value's distance from the least.
type digits struct {
	least int64
	shift uint
}

func (d digits) of(x int64) int { return int(uint64(x-d.least) >> (d.shift & 63)) }

const unwanted = -1

// wantedBuckets lists the buckets that hold the ranks. It replaces each digit's count by its place in that list, or unwanted.
func wantedBuckets(counts []int32, firstRank int, ranks []int) (buckets []bucket) {
	start := 0
	for digit, count := range counts {
		held := 0
		for held < len(ranks) && ranks[held] < firstRank+int(count) {
			held++
		}
		if counts[digit] = unwanted; held > 0 {
			counts[digit] = int32(len(buckets))
			buckets = append(buckets, bucket{start, start + int(count), start, firstRank, ranks[:held]})
			start, ranks = start+int(count), ranks[held:]
		}
		firstRank += int(count)
	}
	return buckets
}

// arrange moves the wanted candidates to the front, and then each into its bucket.
func (c candidates) arrange(digits digits, bucketOf []int32, buckets []bucket) {
	front := 0
	for i, x := range c.values {
		if bucketOf[digits.of(x)] != unwanted {
			c.values[front], c.rows[front] = x, c.rows[i]
			front++
		}
	}
	for i := range len(buckets) - 1 {
		for b := &buckets[i]; b.next < b.end; {
			home := &buckets[bucketOf[digits.of(c.values[b.next])]]
			c.swap(b.next, home.next)
			home.next++
		}
	}
}
