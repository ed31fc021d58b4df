package eval

import (
	"bytes"
	"slices"
)

// These measures go by bytes, as DuckDB's do.

func hamming(c *call) {
	left, right, out := c.textArg(0), c.textArg(1), c.outInts()
	for _, row := range c.live() {
		a, b := left.at(row), right.at(row)
		if out[row] = 0; len(a) != len(b) || len(a) == 0 {
			c.fail(int(row), "empty texts or different lengths")
			continue
		}
		for i := range a {
			out[row] += int64(flag(a[i] != b[i]))
		}
	}
}

func jaccard(c *call) {
	left, right, out := c.textArg(0), c.textArg(1), c.outDoubles()
	for _, row := range c.live() {
		var sides [256]byte // for each byte, a bit for each text that has it
		for side, s := range [][]byte{left.at(row), right.at(row)} {
			if len(s) == 0 {
				c.fail(int(row), "empty text")
			}
			for _, b := range s {
				sides[b] |= 1 << side
			}
		}
		out[row] = float64(bytes.Count(sides[:], []byte{3})) / float64(len(sides)-bytes.Count(sides[:], []byte{0}))
	}
}

func similarity(measure func(a, b []byte) float64) kernel {
	return func(c *call) {
		left, right, out := c.textArg(0), c.textArg(1), c.outDoubles()
		for _, row := range c.live() {
			if c.stopped() {
				return
			}
			out[row] = measure(left.at(row), right.at(row))
		}
	}
}

func jaro(a, b []byte) float64 {
	reach := max(max(len(a), len(b))/2-1, 0)
	taken, matched := make([]bool, len(b)), make([]byte, 0, len(a))
	for i, x := range a {
		for j := max(i-reach, 0); j < min(i+reach+1, len(b)); j++ {
			if b[j] == x && !taken[j] {
				taken[j], matched = true, append(matched, x)
				break
			}
		}
	}
	if len(matched) == 0 {
		return 0
	}
	next, misplaced := 0, 0
	for j, y := range b {
		if taken[j] {
			next, misplaced = next+1, misplaced+int(flag(matched[next] != y))
		}
	}
	matches := float64(len(matched))
	return (matches/float64(len(a)) + matches/float64(len(b)) + (matches-float64(misplaced/2))/matches) / 3
}

func jaroWinkler(a, b []byte) float64 {
	const longestPrefix, weight, threshold = 4, 0.1, 0.7
	score, prefix := jaro(a, b), 0
	for score > threshold && prefix < min(len(a), len(b), longestPrefix) && a[prefix] == b[prefix] {
		prefix++
	}
	return score + float64(float64(prefix)*weight*(1-score))
}

// damerauLevenshtein is Lowrance and Wagner's algorithm, in which text may be edited again after a swap.
func damerauLevenshtein(c *call) {
	left, right, out := c.textArg(0), c.textArg(1), c.outInts()
	var table []int // between each prefix of a and each of b
	for _, row := range c.live() {
		a, b := left.at(row), right.at(row)
		width := len(b) + 1
		size := (len(a) + 1) * width
		if c.stopped() || !c.roomFor(8*size) {
			return
		}
		table = slices.Grow(table[:0], size)[:size]
		var lastInA [256]int
		for j := range width {
			table[j] = j
		}
		for i := 1; i <= len(a); i++ {
			table[i*width] = i
			for j, lastInB := 1, 0; j <= len(b); j++ {
				at := i*width + j
				table[at] = min(table[at-1]+1, table[at-width]+1, table[at-width-1]+int(flag(a[i-1] != b[j-1])))
				if k := lastInA[b[j-1]]; k > 0 && lastInB > 0 {
					table[at] = min(table[at], table[(k-1)*width+lastInB-1]+i-k+j-lastInB-1)
				}
				if a[i-1] == b[j-1] {
					lastInB = j
				}
			}
			lastInA[a[i-1]] = i
		}
		out[row] = int64(table[size-1])
	}
}

func levenshtein() kernel {
	var distances []int64
	distance := func(a, b []byte) int64 {
		distances = slices.Grow(distances[:0], len(b)+1)
		for j := range len(b) + 1 {
			distances = append(distances, int64(j))
		}
		for _, x := range a {
			diagonal := distances[0]
			distances[0]++
			for j, y := range b {
				diagonal, distances[j+1] = distances[j+1], min(distances[j+1]+1, distances[j]+1, diagonal+int64(flag(x != y)))
			}
		}
		return distances[len(b)]
	}
	return func(c *call) {
		a, b, out := c.textArg(0), c.textArg(1), c.outInts()
		for _, row := range c.live() {
			if c.stopped() || !c.roomFor(8*len(b.at(row))) {
				return
			}
			out[row] = distance(a.at(row), b.at(row))
		}
	}
}
