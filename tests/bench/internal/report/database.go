package report

import (
	"fmt"
	"math"
	"slices"
)

// databaseRatios gives a database's size, and how queries that are run again on it compare with those on tables in memory.
func (s *section) databaseRatios(earlier []*section) (lines []string) {
	for _, query := range s.queries {
		if sizes := fileSizes(s.at(query, "cpu"), s.at(query, DuckDB)); sizes != "" && s.state == Load {
			lines = append(lines, "the database's size: "+sizes)
		}
	}
	at := slices.IndexFunc(earlier, func(other *section) bool { return other.suite == s.suite && other.state == Warm })
	if at < 0 || s.state != DatabaseAgain {
		return lines
	}
	for _, device := range s.devices {
		var logs, compared, worst float64
		var worstQuery string
		for _, query := range s.queries {
			if slower := ratio(s.at(query, device).Median(), earlier[at].at(query, device).Median()); slower > 0 {
				if logs, compared = logs+math.Log(slower), compared+1; slower > worst {
					worst, worstQuery = slower, query
				}
			}
		}
		if compared > 0 {
			lines = append(lines, fmt.Sprintf("%s, time over that on tables in memory: geometric mean %s, most %s (%s)", device, times(math.Exp(logs/compared)), times(worst), worstQuery))
		}
	}
	return lines
}
