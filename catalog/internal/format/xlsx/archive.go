package xlsx

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/gsql/gsql/catalog/internal/parallel"
)

// excelize cuts a number to 15 digits, where a file may hold all 17, and replaces the characters that XML lacks, for which
// a file has the escape _xHHHH_. So both go through it as text, marked with noncharacters, and are restored on the way
// into the archive.
const (
	underscore  = "\ufdd0"
	numberStart = "\ufdd1"
	numberEnd   = "\ufdd2"
)

var restore = strings.NewReplacer(underscore, "_", ` t="inlineStr"><is><t>`+numberStart, "><v>", numberEnd+"</t></is>", "</v>")

// exactNumber is what to give excelize so that a cell holds exactly that number.
func exactNumber(number float64) any {
	if spelled := strconv.FormatFloat(number, 'G', -1, 64); len(spelled) > excelDigits || strings.Contains(spelled, "E") {
		return numberStart + spelled + numberEnd
	}
	return number
}

// exactText is what to give excelize so that a cell holds exactly that text.
func exactText(plain string) string {
	var marked []byte
	copied := 0
	for at, c := range plain {
		_, looksEscaped := escapeAt(plain[at:])
		if looksEscaped || c < ' ' && c != '\t' && c != '\n' && c != '\r' || c >= 0xfdd0 && c <= 0xfdd2 || c == 0xfffe || c == 0xffff {
			marked = fmt.Appendf(append(marked, plain[copied:at]...), "%sx%04X%[1]s", underscore, c)
			copied = at + len(string(c))
		}
	}
	if marked == nil {
		return plain
	}
	return string(marked) + plain[copied:]
}

// archive implements excelize.ZipWriter, so that the workbook goes straight to its file and is never whole in memory.
type archive struct {
	ctx     context.Context
	zip     *zip.Writer
	part    io.Writer
	pending []byte // the end of the part so far, which may stop in the middle of a cell
}

func (a *archive) Create(name string) (_ io.Writer, err error) {
	if err := a.flush(len(a.pending)); err != nil {
		return nil, err
	}
	if a.part, err = a.zip.Create(name); strings.HasPrefix(name, "xl/worksheets/") {
		return a, err
	}
	return a.part, err
}

func (a *archive) Write(data []byte) (int, error) {
	const cellEnd = "</c>"
	a.pending = append(a.pending, data...)
	if last := bytes.LastIndex(a.pending, []byte(cellEnd)); last >= 0 {
		return len(data), a.flush(last + len(cellEnd))
	}
	return len(data), nil
}

func (a *archive) flush(count int) (err error) {
	if err = parallel.Canceled(a.ctx); err == nil && count > 0 {
		_, err = io.WriteString(a.part, restore.Replace(string(a.pending[:count])))
		a.pending = append(a.pending[:0], a.pending[count:]...)
	}
	return err
}

func (a *archive) AddFS(files fs.FS) error { return a.zip.AddFS(files) }

func (a *archive) Close() error {
	if err := a.flush(len(a.pending)); err != nil {
		return err
	}
	return a.zip.Close()
}
