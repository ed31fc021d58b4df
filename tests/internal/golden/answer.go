package golden

import (
	"crypto/md5"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql"
)

const floatTolerance = 1e-9

// maxListedValues is the longest answer that is written out, rather than hashed, when a .test file is completed.
const maxListedValues = 8

// answer is a query's result, printed and sorted as its record asks.
type answer struct {
	lines   []string
	isFloat []bool // by column, where a line is a row
}

func (f *File) readAnswer(r *record, rows *gsql.Rows) (answer, error) {
	columns := rows.Columns()
	if len(columns) != len(r.letters) {
		return answer{}, fmt.Errorf("the result has %d columns, want %d", len(columns), len(r.letters))
	}
	cells, destinations := make([]sql.RawBytes, len(columns)), make([]any, len(columns))
	for i := range cells {
		destinations[i] = &cells[i]
	}
	var table [][]string
	for rows.Next() {
		if err := rows.Scan(destinations...); err != nil {
			return answer{}, err
		}
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = f.print(cell, r.letters[i])
		}
		table = append(table, row)
	}
	if r.sortMode == "rowsort" {
		slices.SortFunc(table, slices.Compare)
	}

	var a answer
	if f.sqlite || r.sortMode == "valuesort" {
		if a.lines = slices.Concat(table...); r.sortMode == "valuesort" {
			slices.Sort(a.lines)
		}
		return a, rows.Err()
	}
	for _, row := range table {
		a.lines = append(a.lines, strings.Join(row, "\t"))
	}
	for _, column := range columns {
		a.isFloat = append(a.isFloat, column.Type == "DOUBLE" || column.Type == "FLOAT")
	}
	return a, rows.Err()
}

func (f *File) print(cell []byte, letter byte) string {
	text := string(cell)
	switch {
	case cell == nil:
		return "NULL"
	case text == "":
		return "(empty)"
	case !f.sqlite || letter == 'T':
		return text
	case text == "true":
		text = "1"
	case text == "false":
		text = "0"
	}
	number, err := strconv.ParseFloat(text, 64)
	switch whole, _, _ := strings.Cut(text, "."); {
	case err != nil:
		return text
	case letter == 'R':
		return strconv.FormatFloat(number, 'f', 3, 64)
	case math.Abs(number) < 1:
		return "0"
	case strings.Contains(text, "e"):
		return strconv.FormatFloat(math.Trunc(number), 'f', 0, 64)
	default:
		return whole
	}
}

func (a answer) hash() string {
	return fmt.Sprintf("%d values hashing to %x", len(a.lines), md5.Sum([]byte(strings.Join(a.lines, "\n")+"\n")))
}

// check describes the first line that is not as expected.
func (a answer) check(expected []string) error {
	if len(expected) == 1 && strings.Contains(expected[0], " values hashing to ") {
		if got := a.hash(); got != expected[0] {
			return fmt.Errorf("got  %s\nwant %s\nthe first values are %q", got, expected[0], a.lines[:min(len(a.lines), 12)])
		}
		return nil
	}
	for i := range max(len(a.lines), len(expected)) {
		if i >= len(a.lines) || i >= len(expected) || !a.matches(a.lines[i], expected[i]) {
			return fmt.Errorf("line %d of the answer (%d lines, want %d):\ngot  %s\nwant %s",
				i+1, len(a.lines), len(expected), lineAt(a.lines, i), lineAt(expected, i))
		}
	}
	return nil
}

func lineAt(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return "(no more lines)"
}

func (a answer) matches(gotLine, wantLine string) bool {
	if gotLine == wantLine {
		return true
	}
	got, want := strings.Split(gotLine, "\t"), strings.Split(wantLine, "\t")
	if len(got) != len(want) || len(got) != len(a.isFloat) {
		return false
	}
	for i := range got {
		if got[i] != want[i] && (!a.isFloat[i] || !nearFloats(got[i], want[i])) {
			return false
		}
	}
	return true
}

// nearFloats keeps the two zeros apart.
func nearFloats(gotText, wantText string) bool {
	got, gotErr := strconv.ParseFloat(gotText, 64)
	want, wantErr := strconv.ParseFloat(wantText, 64)
	return gotErr == nil && wantErr == nil && !math.IsInf(want, 0) && math.Signbit(got) == math.Signbit(want) &&
		math.Abs(got-want) <= floatTolerance*math.Abs(want)
}
