package csv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// cut implements textfile.Text.Cut. If a block would end in rows that look like a footer (a total, or padding), it
// leaves them for the next block. So a real footer always falls in the last block.
func (f *file) cut(data []byte, last bool) int {
	if last {
		return len(data)
	}
	return f.beforeFooter(data[:f.wholeRecords(data)])
}

func (f *file) beforeFooter(records []byte) int {
	if start, _ := f.padding(records); len(records)-start <= textfile.MaxRecordBytes/4 {
		return f.total(records[:start])
	}
	return len(records)
}

// withoutFooter returns a block's data without its footer. Doubt is an error if the rows removed might be data, and no
// option says which they are.
func (f *file) withoutFooter(block *textfile.Block) (data []byte, doubt error) {
	if data = block.Data; !block.Last {
		return data, nil
	}
	// Rows of bare delimiters may be a spreadsheet's padding or a database's rows of NULLs. Only the spreadsheet ends
	// them with CR.
	if start, rows := f.padding(data); rows >= 2 {
		if !f.skipEmptyRows && bytes.IndexByte(data[start:], '\r') < 0 {
			doubt = block.Error(sqlerr.File, start, "the last %d rows have only delimiters, and may be rows of NULLs or a spreadsheet's padding; keep them with skip_empty_rows = false, or leave them out with skip_empty_rows = true", rows)
		}
		data = data[:start]
	}
	start := f.total(data)
	if start < len(data) && !f.skipTotal {
		doubt = block.Error(sqlerr.File, start, "the last row looks like a total, which a sum would count twice; leave it out with skip_total = true, or keep it with skip_total = false")
	}
	return data[:start], doubt
}

func (f *file) padding(data []byte) (start, rows int) {
	if f.skipEmptyRowsGiven && !f.skipEmptyRows || len(f.delimiter) != 1 {
		return len(data), 0
	}
	return bareRows(data, f.delimiter[0])
}

var totalLabels = []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"}

// IsTotalLabel reports a word that starts a row of totals.
func IsTotalLabel(label string) bool {
	return slices.Contains(totalLabels, strings.ToLower(strings.Trim(label, " :")))
}

// total returns the start of the last line if that has a label such as Total and then only numbers, or else len(data).
// If an earlier line has the same label, the label is just a category, and the line is data.
func (f *file) total(data []byte) int {
	if f.keepsTotal {
		return len(data)
	}
	start := bytes.LastIndexAny(bytes.TrimRight(data, "\r\n"), "\r\n") + 1
	t := tokenizer{dialect: &f.dialect, data: data, at: start}
	record, count, err := t.record(nil, f.width+1)
	record = slices.DeleteFunc(record, func(cell []byte) bool { return len(bytes.TrimSpace(cell)) == 0 })
	if err != nil || count < f.width || len(record) < 2 ||
		!IsTotalLabel(string(record[0])) || f.kindsOf(record[1:]) != cells.Number {
		return len(data)
	}
	label := data[max(start-1, 0) : start+bytes.Index(data[start:], record[0])+len(record[0])+1]
	if !f.skipTotal && bytes.Contains(data[:start], label) {
		return len(data)
	}
	return start
}

// bareRows finds the lines at the end of data that have delimiters and nothing else.
func bareRows(data []byte, delimiter byte) (start, rows int) {
	for start = len(data); ; rows++ {
		line := bytes.TrimSuffix(bytes.TrimSuffix(data[:start], []byte{'\n'}), []byte{'\r'})
		before := len(line)
		for before > 0 && line[before-1] == delimiter {
			before--
		}
		if before == len(line) || before > 0 && !isLineEnd(line[before-1]) {
			return start, rows
		}
		start = before
	}
}
