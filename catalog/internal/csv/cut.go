package csv

import (
	"bytes"
	"slices"

	"github.com/gsql/gsql/catalog/internal/textfile"
)

// wholeRecords is how much of data ends at a line end outside quotes. It hops from quote to quote,
// so it is many times faster than the parsing that it shares out.
func (d *dialect) wholeRecords(data []byte) int {
	data = bytes.TrimSuffix(data, []byte{'\r'}) // an LF may follow
	whole := 0
	for at := 0; ; {
		quote := len(data)
		if next := bytes.IndexByte(data[at:], d.quote); next >= 0 && d.quote != 0 {
			quote = at + next
		}
		for i := quote - 1; i >= at; i-- {
			if isLineEnd(data[i]) {
				whole = i + 1
				break
			}
		}
		if quote == len(data) {
			return whole
		}
		if outside := max(at, whole); d.trailingComment(data[outside:quote+1]) >= 0 {
			at = lineEnd(data, quote)
		} else if at = quote + 1; d.opensField(data[whole:quote]) {
			end, _ := d.closingQuote(data, at)
			if end < 0 {
				return whole
			}
			at = end + 1
		}
	}
}

// opensField reports whether a quote that follows that much of a record starts a quoted field.
func (d *dialect) opensField(before []byte) bool {
	if len(before) > 0 && d.comment != 0 && before[0] == d.comment {
		return false
	}
	for len(before) > 0 && (len(d.delimiter) == 0 || !bytes.HasSuffix(before, d.delimiter)) {
		if before[len(before)-1] != ' ' {
			return false
		}
		before = before[:len(before)-1]
	}
	return true
}

// cut implements textfile.Text.Cut. It drops the rows of bare delimiters with which spreadsheets
// pad a table: two or more that end the file. One alone is taken for a row of NULLs.
func (f *file) cut(data []byte, last bool) int {
	end := len(data)
	if !last {
		end = f.wholeRecords(data)
	}
	if !f.dropsPadding || len(f.delimiter) != 1 {
		return end
	}
	start, rows := bareRows(data[:end], f.delimiter[0])
	if last && rows < 2 || !last && end-start > textfile.MaxRecordBytes/4 {
		return end
	}
	return start // unless this is the end, they are held back until that is known
}

// mayBePadded tells a spreadsheet's file from a database's, where the same lines are rows of NULLs.
// Spreadsheets end lines with CR. Failing that, rows that are nearly empty show that a row can be.
func mayBePadded(sample []byte, rows []row) bool {
	if len(rows) > 0 && bytes.HasSuffix(bytes.TrimSuffix(sample[:rows[0].end], []byte{'\n'}), []byte{'\r'}) {
		return true
	}
	for len(rows) > 0 && rows[len(rows)-1].filled() == 0 {
		rows = rows[:len(rows)-1]
	}
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(each row) bool { return each.filled() < 2 })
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
