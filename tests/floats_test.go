package tests

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// floatOrder is floats of one type, ascending, and a setting of signed_zero.
type floatOrder struct {
	*session
	sqlType, zeros string
	values         []any
}

const negativeZero, negativeNaN = 4, 11 // places in floatOrder.values

func eachFloatOrder(s *session, check func(floatOrder)) {
	doubles := func(least, greatest float64) []float64 {
		return []float64{math.Inf(-1), -greatest, -1.5, -least, math.Copysign(0, -1), 0, least, 1.5, greatest, math.Inf(1), math.NaN(), math.Copysign(math.NaN(), -1)}
	}
	values := map[string][]any{}
	for _, x := range doubles(math.SmallestNonzeroFloat64, math.MaxFloat64) {
		values["DOUBLE"] = append(values["DOUBLE"], x)
	}
	for _, x := range doubles(math.SmallestNonzeroFloat32, math.MaxFloat32) {
		values["FLOAT"] = append(values["FLOAT"], float32(x))
	}
	for _, sqlType := range []string{"DOUBLE", "FLOAT"} {
		for _, zeros := range []string{"distinct", "equal"} {
			if s.thorough() || sqlType == "DOUBLE" || zeros == "distinct" {
				s.do("SET signed_zero = '%s'", zeros)
				check(floatOrder{s, sqlType, zeros, values[sqlType]})
			}
		}
	}
}

// rank is the model: values compare as their ranks do.
func (f floatOrder) rank(place int) int {
	if place == negativeNaN || place == negativeZero+1 && f.zeros == "equal" {
		return place - 1
	}
	return place
}

// count is how many of the places compare with that one as wanted.
func (f floatOrder) count(places []int, to int, wanted ...int) (count int) {
	for _, place := range places {
		if slices.Contains(wanted, cmp.Compare(f.rank(place), f.rank(to))) {
			count++
		}
	}
	return count
}

var comparisons = map[string][]int{"=": {0}, "<>": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

// checkFilters counts, in a source that holds each of the places that many times, the rows that pass each comparison.
func (f floatOrder) checkFilters(source string, places []int, times int) {
	for operator, wanted := range comparisons {
		for to, value := range f.values {
			query := fmt.Sprintf("SELECT count(*) FROM %s WHERE x %s ?", source, operator)
			f.same(fmt.Sprintf("%s with %v, over places %v, zeros %s", query, value, places, f.zeros),
				f.rows(query, value), []string{tabbed(times * f.count(places, to, wanted...))})
		}
	}
}

func TestFloatOrderInEveryOperator(t *testing.T) { onBothDevices(t, checkFloatOrder) }

func checkFloatOrder(s *session) {
	eachFloatOrder(s, func(f floatOrder) {
		const copies = 90 // so that the radix sort runs
		all := []int{7, 0, 11, 5, 2, 9, 4, 10, 1, 6, 3, 8}
		s.load("t", "place INTEGER, x "+f.sqlType, len(all), func(i int) []any { return []any{all[i], f.values[all[i]]} })
		s.do("CREATE OR REPLACE TABLE many AS SELECT * FROM (%s)", strings.Repeat("SELECT * FROM t UNION ALL ", copies-1)+"SELECT * FROM t")
		f.checkFilters("t", all, 1)

		var pairs, equalPairs, ranks, groups, members, sorted []string
		for _, a := range all {
			for _, b := range all {
				order := cmp.Compare(f.rank(a), f.rank(b))
				pairs = append(pairs, tabbed(a, b, order < 0, order == 0, order >= 0, order <= 0))
				if order == 0 {
					equalPairs = append(equalPairs, tabbed(a, b))
				}
			}
			ranks = append(ranks, tabbed(a, 1+f.count(all, a, -1), f.count(all, a, 0), f.count(all, a, -1, 0)))
			if f.rank(a) == a {
				groups = append(groups, tabbed(a, copies*f.count(all, a, 0)))
			}
			if f.count([]int{negativeZero, negativeNaN, 6}, a, 0) > 0 {
				members = append(members, tabbed(a))
			}
		}
		s.expectInAnyOrder("SELECT a.place, b.place, a.x < b.x, a.x = b.x, greatest(a.x, b.x) = a.x, least(a.x, b.x) = a.x FROM t a, t b", pairs)
		s.expectInAnyOrder("SELECT a.place, b.place FROM t a JOIN t b ON a.x = b.x", equalPairs)
		s.expectInAnyOrder("SELECT place, rank() OVER (ORDER BY x), count(*) OVER (PARTITION BY x), count(*) OVER (ORDER BY x) FROM t", ranks)
		s.expectInAnyOrder("SELECT min(place), count(*) FROM many GROUP BY x", groups)
		s.expect("SELECT count(DISTINCT x) FROM many", []string{tabbed(len(groups))})
		s.expect("SELECT place FROM t WHERE x IN (?, ?, ?)", members, f.values[negativeZero], f.values[negativeNaN], f.values[6])
		for _, place := range slices.SortedStableFunc(slices.Values(slices.Repeat(all, copies)), func(a, b int) int { return f.rank(a) - f.rank(b) }) {
			sorted = append(sorted, tabbed(place))
		}
		s.expect("SELECT place FROM many ORDER BY x", sorted)
		s.expect("SELECT place FROM many ORDER BY x LIMIT 500", sorted[:500])
		for low := range f.values {
			s.expect("SELECT min(x) = ?, max(x) = ? FROM many WHERE place BETWEEN ? AND ?", []string{"true\ttrue"},
				f.values[low], f.values[min(low+1, negativeNaN)], low, low+1)
		}
	})
}

// Whatever a table's least and greatest values are, what the planner concludes from them must hold.
func TestFloatOrderInStatistics(t *testing.T) {
	onBothDevices(t, func(s *session) {
		file := "'" + filepath.Join(s.TempDir(), "t.parquet") + "'"
		eachFloatOrder(s, func(f floatOrder) {
			for low := range f.values {
				for high := low; high < len(f.values); high++ {
					telling := high <= low+1 || high == negativeNaN
					if !*long && (!telling || s.device != gsql.CPU && (low != negativeZero || high == low)) {
						continue
					}
					places := []int{high, low}
					s.load("t", "x "+f.sqlType, 2, func(i int) []any { return []any{f.values[places[i]]} })
					f.checkFilters("t", places, 1)
					if s.device == gsql.CPU && telling {
						s.do("COPY t TO %s", file)
						f.checkFilters(file, places, 1)
					}
				}
			}
		})
	})
}

func TestFloatOrderInChunkSkipping(t *testing.T) {
	onBothDevices(t, func(s *session) {
		if !s.thorough() {
			s.Skip("whole chunks are too large for the simulator, unless -long is set")
		}
		const chunkRows = 1 << 17
		eachFloatOrder(s, func(f floatOrder) {
			places := []int{negativeNaN, negativeZero + 1, 0, negativeZero, 6}
			s.do("CREATE OR REPLACE TABLE t (x %s)", f.sqlType)
			for _, place := range places {
				if _, err := s.Exec(s.Context(), "INSERT INTO t SELECT ? FROM range(?)", f.values[place], chunkRows); err != nil {
					s.Fatal(err)
				}
			}
			f.checkFilters("t", places, chunkRows)
		})
	})
}

// exactSum rounds the true sum once.
func exactSum(values []float64) float64 {
	sum, special := new(big.Float).SetPrec(2200), 0.0
	for _, x := range values {
		if math.IsInf(x, 0) || math.IsNaN(x) {
			special += x
		} else {
			sum.Add(sum, big.NewFloat(x))
		}
	}
	if special != 0 {
		return special
	}
	rounded, _ := sum.Float64()
	return rounded + 0
}

// summands are hard to add: large values cancel and leave small ones, and some sums fall on a tie.
func summands(random *rand.Rand, lowest, highest, count int) (values []float64) {
	for len(values) < count {
		x := math.Ldexp(2*random.Float64()-1, lowest+random.IntN(highest-lowest+1))
		switch random.IntN(4) {
		case 0:
			values = append(values, x)
		case 1:
			values = append(values, x, (math.Nextafter(x, 0)-x)/2)
		default:
			values = append(values, x, math.Ldexp(random.Float64(), lowest), -x)
		}
	}
	return values[:count]
}

func TestFloatSumsAreExact(t *testing.T) {
	onBothDevices(t, func(s *session) {
		random := rand.New(rand.NewPCG(3, 3))
		rows, groupRows := scaled(600, 60_000), 30
		for _, c := range []struct {
			sqlType         string
			lowest, highest int
		}{{"DOUBLE", -1074, 1024}, {"DOUBLE", -20, 40}, {"DOUBLE", -1074, -1030}, {"DOUBLE", 1020, 1024}, {"FLOAT", -149, 127}} {
			values := summands(random, c.lowest, c.highest, rows)
			for i := range values {
				if c.sqlType == "FLOAT" {
					values[i] = float64(float32(values[i]))
				}
			}
			if c.lowest < -100 && c.highest > 100 {
				values[rows-100], values[rows-95], values[rows-50], values[rows-5] = math.Inf(1), math.Inf(-1), math.Inf(-1), math.NaN()
			}
			clear(values[:groupRows])
			values[0] = math.Copysign(0, -1)
			s.load("t", "i INTEGER, x "+c.sqlType, rows, func(i int) []any { return []any{i, values[i]} })

			// Each query gives the first and last row that it added, their sum and their mean.
			const calls = "min(i) %[1]s, max(i) %[1]s, sum(x) %[1]s, avg(x) %[1]s"
			s.checkSums(values, 1, "SELECT "+fmt.Sprintf(calls, "")+" FROM t WHERE i < "+strconv.Itoa(rows-100))
			s.checkSums(values, rows/groupRows, "SELECT "+fmt.Sprintf(calls, "")+" FROM t GROUP BY i // 30")
			s.checkSums(values, rows, "SELECT "+fmt.Sprintf(calls, "OVER w")+" FROM t WINDOW w AS (PARTITION BY i // 100 ORDER BY i)")
			s.checkSums(values, rows, "SELECT "+fmt.Sprintf(calls, "OVER w")+" FROM t WINDOW w AS (ORDER BY i ROWS BETWEEN 2 PRECEDING AND 3 FOLLOWING)")
		}
	})
}

func (s *session) checkSums(values []float64, count int, query string) {
	rows := s.rows(query)
	if len(rows) != count {
		s.Fatalf("%s to %s: %d rows, want %d", wrongAnswer, query, len(rows), count)
	}
	for _, row := range rows {
		var first, last int
		var sum, mean float64
		if _, err := fmt.Sscan(row, &first, &last, &sum, &mean); err != nil {
			s.Fatal(err)
		}
		want := exactSum(values[first : last+1])
		s.same(fmt.Sprintf("%s, for rows %d to %d", query, first, last), []string{tabbed(sum, mean)}, []string{tabbed(want, want/float64(last+1-first))})
	}
}
