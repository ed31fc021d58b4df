package scalar

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/planner/internal/build"
)

// Near words a hint that offers the candidates closest to a name, or is empty if none is close.
func Near(name string, candidates []string) string {
	const offered = 3
	name = strings.ToLower(name)
	distances := map[string]int{}
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := editDistance(name, lower)
		if distance <= (len(name)+2)/3 || len(name) > 2 && strings.Contains(lower, name) {
			distances[candidate] = distance
		}
	}
	if len(distances) == 0 {
		return ""
	}
	near := slices.SortedFunc(maps.Keys(distances), func(x, y string) int {
		return cmp.Or(distances[x]-distances[y], strings.Compare(x, y))
	})
	return "Did you mean " + strings.Join(build.Each(near[:min(len(near), offered)], strconv.Quote), " or ") + "?"
}

// editDistance counts a swap of neighbours as one edit. It reads only the start of a long name.
func editDistance(x, y string) int {
	const longest = 64
	x, y = x[:min(len(x), longest)], y[:min(len(y), longest)]
	var before, previous, row [longest + 1]int
	for j := range row {
		row[j] = j
	}
	for i := range len(x) {
		before, previous = previous, row
		row[0] = i + 1
		for j := range len(y) {
			row[j+1] = min(previous[j], previous[j+1], row[j]) + 1
			if x[i] == y[j] {
				row[j+1] = previous[j]
			} else if i > 0 && j > 0 && x[i] == y[j-1] && x[i-1] == y[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(y)]
}
