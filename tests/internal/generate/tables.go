// Package generate makes up tables and queries from a seed. Every query has one right answer, and
// needs nothing that the GPU lacks.
package generate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// Options bounds what is generated.
type Options struct {
	MaxRows int // of a table

	// Portable keeps to what gsql and DuckDB agree on: no failing expression, float sum, negative
	// zero or tie that SQL leaves open.
	Portable bool

	// OnCPU adds the expressions that have no GPU form.
	OnCPU bool
}

// Table is a table's whole content.
type Table struct {
	Name    string
	Columns []Column

	// ChangedShare is how many of the rows, from the last, lie where others were deleted or updated.
	ChangedShare float64
}

// Column is a column's whole content.
type Column struct {
	Name  string
	Kind  *Kind
	Cells []string
	Stale string // what the cells that are updated or deleted held
}

// Dataset is the tables that queries read, from the largest to the smallest.
type Dataset struct {
	Tables []Table

	options Options
	pools   map[*Kind][]string // which all tables and literals draw on, so that they meet
}

// Row counts lie on both sides of a warp, a block, a pipeline's tile, the few rows that are sorted by
// comparing, the radix sort's tiles, and the sizes from which it checks for order and skips passes.
var rowCounts = [][]int{
	{255, 257, 1023, 1024, 1025, 1500, 2047, 2049, 4097, 5761, 7681, 16383, 16385, 40_000, 270_000},
	{31, 32, 33, 63, 64, 65, 127, 129, 256, 513, 1025},
	{0, 1, 2, 3, 5, 8, 13, 20},
}

// keyRepeats is how many rows at most share a value of the key columns.
const keyRepeats = 3

// NewDataset makes up tables.
func NewDataset(seed uint64, options Options) *Dataset {
	r := rand.New(rand.NewPCG(seed, 1))
	d := &Dataset{options: options, pools: map[*Kind][]string{}}
	for _, kind := range kinds {
		d.pools[kind] = d.newPool(r, kind)
	}
	for i, counts := range rowCounts {
		counts = slices.DeleteFunc(slices.Clone(counts), func(rows int) bool { return rows > options.MaxRows })
		d.Tables = append(d.Tables, d.newTable(r, fmt.Sprint("t", i), oneOf(r, counts...)))
	}
	for i := range d.Tables {
		d.givePast(r, &d.Tables[i])
	}
	return d
}

func oneOf[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func (d *Dataset) newPool(r *rand.Rand, kind *Kind) []string {
	bits := oneOf(r, 3, 6, 7, 14, 15, 30, 31, 62, 63, 127)
	pool := make([]string, min(d.options.MaxRows, 5000))
	for i := range pool {
		pool[i] = kind.random(r, bits)
	}
	if kind.isFloat() || r.IntN(2) == 0 {
		for i, extreme := range d.extremes(kind) {
			pool[2*i+1] = extreme
		}
	}
	return pool
}

func (d *Dataset) extremes(kind *Kind) []string {
	return slices.DeleteFunc(slices.Clone(kind.Extremes), func(cell string) bool {
		// DuckDB's greatest and least misjudge that many days, though its comparisons do not.
		return d.options.Portable && (cell == "-0.0" || cell == "-nan" || cell == "2147483647 days")
	})
}

func (d *Dataset) newTable(r *rand.Rand, name string, rows int) Table {
	t := Table{Name: name}
	add := func(name string, kind *Kind, nullShare float64, cell func(row int) string) {
		cells := make([]string, rows)
		for row := range cells {
			if cells[row] = Null; r.Float64() >= nullShare {
				cells[row] = cell(row)
			}
		}
		t.Columns = append(t.Columns, Column{Name: name, Kind: kind, Cells: cells})
	}
	shuffled, repeats := r.Perm(rows), oneOf(r, 1, keyRepeats)
	key := func(row int) int { return shuffled[row] / repeats }
	add("id", small, 0, strconv.Itoa)
	add("near", small, oneOf(r, 0, 0.1), func(row int) string { return strconv.Itoa(key(row) - 2) })
	add("far", bigint, oneOf(r, 0, 0.1), func(row int) string { return strconv.Itoa((key(row) - 2) * 1_000_000_007) })
	add("label", text, oneOf(r, 0, 0.1), func(row int) string { return fmt.Sprint("label number ", key(row)) })

	for _, kind := range append([]*Kind{small}, kinds...) {
		pool := d.pools[kind]
		distinct, skew := min(oneOf(r, 1, 2, 7, 30, 30, 300, len(pool)), len(pool)), oneOf(r, 1.0, 1, 6)
		nullShare, run := oneOf(r, 0, 0, 0, 0.01, 0.1, 0.1, 0.5, 0.98), oneOf(r, 1, 1, 1, 40)
		var latest string
		add(fmt.Sprint(kind.Name, "_", len(t.Columns)), kind, nullShare, func(row int) string {
			if row%run == 0 || latest == "" {
				latest = pool[int(math.Pow(r.Float64(), skew)*float64(distinct))]
			}
			return latest
		})
		if extremes := d.extremes(kind); kind.isFloat() {
			for i, row := range r.Perm(rows)[:min(rows, len(extremes))] {
				t.Columns[len(t.Columns)-1].Cells[row] = extremes[i]
			}
		}
	}
	return t
}

// Rows is the number of rows.
func (t Table) Rows() int { return len(t.Columns[0].Cells) }

// Without is a copy that lacks the rows from start up to end.
func (t Table) Without(start, end int) Table {
	t.Columns = slices.Clone(t.Columns)
	for i, column := range t.Columns {
		t.Columns[i].Cells = slices.Concat(column.Cells[:start], column.Cells[end:])
	}
	return t
}
