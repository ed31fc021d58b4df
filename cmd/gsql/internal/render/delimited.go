package render

import (
	"bufio"
	"bytes"
	"database/sql"

	"github.com/gsql/gsql"
)

func (s Style) writeDelimited(out *bufio.Writer, rows *gsql.Rows) error {
	var line []byte
	writeLine := func(cells []sql.RawBytes) error {
		line = line[:0]
		for i, cell := range cells {
			if i > 0 {
				line = append(line, s.separator())
			}
			line = s.appendCell(line, cell)
		}
		line = append(line, '\n')
		_, err := out.Write(line)
		return err
	}
	if s.Headers {
		var names []sql.RawBytes
		for _, column := range rows.Columns() {
			names = append(names, sql.RawBytes(column.Name))
		}
		if err := writeLine(names); err != nil {
			return err
		}
	}
	return eachRow(rows, writeLine)
}

func (s Style) separator() byte {
	if s.Mode == TSV {
		return '\t'
	}
	return ','
}

func (s Style) appendCell(line, cell []byte) []byte {
	if s.Terminal && cell != nil {
		cell = []byte(Printable(string(cell)))
	}
	switch {
	case cell == nil:
		return append(line, s.NullValue...)
	case !s.needsQuotes(cell):
		return append(line, cell...)
	}
	line = append(line, '"')
	for _, c := range cell {
		if c == '"' {
			line = append(line, '"')
		}
		line = append(line, c)
	}
	return append(line, '"')
}

// needsQuotes keeps, in csv, the empty string and the text of the NULL value apart from NULL. Tools
// that read tsv seldom know quotes, so there only a cell that could not be read back gets them.
func (s Style) needsQuotes(cell []byte) bool {
	if s.Mode == TSV {
		return len(cell) > 0 && cell[0] == '"' || bytes.ContainsAny(cell, "\t\r\n")
	}
	return len(cell) == 0 || string(cell) == s.NullValue || bytes.ContainsAny(cell, ",\"\r\n")
}
