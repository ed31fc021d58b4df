// Package answer holds query results in a form that two engines share, and decides whether a result
// is one of those that SQL allows.
package answer

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The relative tolerances of floats. DuckDB rounds after each addition of a sum, in an order that
// varies, so its last digits do too. Every other type must match exactly.
const (
	DoubleTolerance = 1e-11
	FloatTolerance  = 1e-6
)

// Row is each value as [Text] spells it.
type Row []string

// Reference describes every right answer to a query.
type Reference struct {
	// Tolerances has one entry for each column, which is 0 where the match is exact.
	Tolerances []float64

	// Ties are the rows in order, grouped where the order leaves them tied. A query with no ORDER BY
	// has one group. The groups that OFFSET and LIMIT cut are whole.
	Ties [][]Row

	// The answer is the Count rows that follow the first Skip.
	Skip, Count int
}

// Check returns an error that shows the first difference, unless rows is a right answer.
func (r *Reference) Check(rows []Row) error {
	if len(rows) != r.Count {
		return fmt.Errorf("%d rows, want %d", len(rows), r.Count)
	}
	if len(rows) > 0 && len(rows[0]) != len(r.Tolerances) {
		return fmt.Errorf("%d columns, want %d", len(rows[0]), len(r.Tolerances))
	}
	start := -r.Skip
	for _, tied := range r.Ties {
		from, to := max(start, 0), min(start+len(tied), len(rows))
		start += len(tied)
		if from >= to {
			continue
		}
		if err := r.checkTied(rows[from:to], tied, from); err != nil {
			return err
		}
	}
	return nil
}

// checkTied pairs each row with a different one of the tied rows.
func (r *Reference) checkTied(rows, tied []Row, position int) error {
	unused := make(map[string][]Row, len(tied))
	for _, row := range tied {
		key := r.exactPart(row)
		unused[key] = append(unused[key], row)
	}
	for i, row := range rows {
		key := r.exactPart(row)
		found := slices.IndexFunc(unused[key], func(want Row) bool { return Near(row, want, r.Tolerances) })
		switch {
		case found >= 0:
			unused[key][found] = unused[key][0]
			unused[key] = unused[key][1:]
		case len(tied) == 1:
			return fmt.Errorf("row %d is %v, want %v", position+i+1, row, tied[0])
		default:
			return fmt.Errorf("row %d is %v, want one of %d tied rows such as %v", position+i+1, row, len(tied), tied[i])
		}
	}
	return nil
}

func (r *Reference) exactPart(row Row) string {
	var key strings.Builder
	for i, text := range row {
		if r.Tolerances[i] == 0 {
			key.WriteString(text)
		}
		key.WriteByte(0)
	}
	return key.String()
}

// Near reports whether two rows match within each column's relative tolerance.
func Near(a, b Row, tolerances []float64) bool {
	for i, tolerance := range tolerances {
		if a[i] == b[i] {
			continue
		}
		x, errX := strconv.ParseFloat(a[i], 64)
		y, errY := strconv.ParseFloat(b[i], 64)
		near := math.Abs(x-y) <= tolerance*min(math.Abs(x), math.Abs(y)) && !math.IsInf(x-y, 0)
		if tolerance == 0 || errX != nil || errY != nil || !near {
			return false
		}
	}
	return true
}
