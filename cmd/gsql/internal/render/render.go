// Package render writes results in the shell's output modes.
package render

import (
	"bufio"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gsql/gsql"
)

// Mode is an output mode.
type Mode string

// The modes. Trash writes nothing, so the shell asks for no rows at all.
const (
	Table     Mode = "table"
	CSV       Mode = "csv"
	TSV       Mode = "tsv"
	JSON      Mode = "json"
	JSONLines Mode = "jsonl"
	Markdown  Mode = "markdown"
	Arrow     Mode = "arrow"
	Trash     Mode = "trash"
)

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) {
	mode := Mode(strings.ToLower(name))
	if !slices.Contains([]Mode{Table, CSV, TSV, JSON, JSONLines, Markdown, Arrow, Trash}, mode) {
		return "", fmt.Errorf("there is no mode %q: choose table, csv, tsv, json, jsonl, markdown, arrow or trash", name)
	}
	return mode, nil
}

// Style says how results look.
type Style struct {
	Mode      Mode
	Headers   bool   // in csv and tsv
	NullValue string // likewise
	Terminal  bool   // a person is reading: shorten long tables, and add a footer
}

// Write reads rows to their end. It leaves flushing to the caller.
func (s Style) Write(out *bufio.Writer, rows *gsql.Rows) error {
	switch s.Mode {
	case CSV, TSV:
		return s.writeDelimited(out, rows)
	case JSON, JSONLines:
		return s.writeJSON(out, rows)
	case Markdown:
		return writeMarkdown(out, rows)
	}
	if rows.Stats().Statement == "EXPLAIN" {
		return eachRow(rows, func(cells []sql.RawBytes) error {
			_, err := fmt.Fprintln(out, Printable(string(cells[0])))
			return err
		})
	}
	return s.writeTable(out, rows)
}

// eachRow lends visit each row, scanned as one T a column. A sql.RawBytes is text, and nil for NULL.
func eachRow[T any](rows *gsql.Rows, visit func(cells []T) error) error {
	cells := make([]T, len(rows.Columns()))
	destinations := make([]any, len(cells))
	for i := range cells {
		destinations[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(destinations...); err != nil {
			return err
		}
		if err := visit(cells); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Printable escapes control characters, so that data can neither break a table nor drive the terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var escaped strings.Builder
	for _, char := range text {
		if unicode.IsControl(char) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(char), "'"))
		} else {
			escaped.WriteRune(char)
		}
	}
	return escaped.String()
}

func isNumeric(column gsql.Column) bool {
	name, _, _ := strings.Cut(column.Type, "(")
	return !strings.HasSuffix(column.Type, "]") &&
		slices.Contains([]string{"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "FLOAT", "DOUBLE", "DECIMAL"}, name)
}
