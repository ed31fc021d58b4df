package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
	"golang.org/x/net/html/charset"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// workbook is an open file, with what is needed to read the cells of one sheet.
type workbook struct {
	ctx   context.Context
	file  access.Reader
	parts map[string]*zip.File // by lower-case name

	sheetName, sheetPart string
	larger               []string // the visible sheets that take more room, if none was asked for
	isOwn, uses1904      bool
	uncomputed           bool // its writer asks for every formula to be computed, so it may have stored 0 for each
	styles               []style
	shared               sharedStrings
}

// openWorkbook must be followed by close, unless it fails.
func openWorkbook(ctx context.Context, pool *mem.Pool, source *access.File, s *settings) (_ *workbook, err error) {
	w := &workbook{ctx: ctx, parts: map[string]*zip.File{}, shared: sharedStrings{pool: pool}}
	if w.file, err = source.Open(); err != nil {
		return nil, err
	}
	if err = w.listParts(s.mostMiB); err == nil {
		err = w.load(s.sheet)
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *workbook) close() {
	w.shared.release()
	w.file.Close()
}

// listParts goes by the sizes that the archive states, to which its reader holds each part.
func (w *workbook) listParts(mostMiB int) error {
	var start [4]byte
	if _, err := w.file.ReadAt(start[:], 0); err == nil && string(start[:]) == "\xd0\xcf\x11\xe0" {
		return errors.New("it has a password, or is in the old .xls format; save it as .xlsx with no password")
	}
	archive, err := zip.NewReader(w.file, w.file.Size())
	if errors.Is(err, zip.ErrFormat) {
		return errors.New("it is not a workbook, or is cut short; if it is text, use read_csv or FORMAT csv")
	} else if err != nil {
		return err
	}
	left := uint64(mostMiB) << 20
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return sqlerr.New(sqlerr.Resource, "it unpacks to more than %d MiB; if you trust it, raise the option max_unpacked_mib", mostMiB)
		}
		left -= part.UncompressedSize64
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	return nil
}

// links is the parts that one part refers to.
type links struct {
	All []struct {
		ID           string `xml:"Id,attr"`
		Type, Target string `xml:",attr"`
	} `xml:"Relationship"`
}

func (w *workbook) linksOf(part string) (found links, err error) {
	folder, name := path.Split(part)
	err = w.decode(folder+"_rels/"+name+".rels", &found)
	for i, link := range found.All {
		target, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		found.All[i].Target = target
	}
	return found, err
}

// find gives the first part of a kind that has the id, or any id if that is empty. It returns "" if there is none.
func (l links) find(kind, id string) string {
	for _, link := range l.All {
		if path.Base(link.Type) == kind && (id == "" || link.ID == id) {
			return link.Target
		}
	}
	return ""
}

// load finds the sheet with that name, or else the first that is not hidden.
func (w *workbook) load(sheet string) error {
	top, err := w.linksOf("")
	if err != nil {
		return err
	}
	var book struct {
		Properties struct {
			CodeName string `xml:"codeName,attr"`
			Uses1904 bool   `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	main := cmp.Or(top.find("officeDocument", ""), "xl/workbook.xml")
	inner, err := w.linksOf(main)
	if err := cmp.Or(w.decode(main, &book), err); err != nil {
		return err
	}
	w.isOwn, w.uses1904, w.uncomputed = book.Properties.CodeName == codeName, book.Properties.Uses1904, book.Calculation.OnLoad
	var names []string
	for _, each := range book.Sheets {
		part := inner.find("worksheet", each.Link)
		wanted := strings.EqualFold(each.Name, sheet) || sheet == "" && cmp.Or(each.State, "visible") == "visible"
		switch quoted := fmt.Sprintf("%q", each.Name); {
		case part == "": // a chart
		case !wanted:
			names = append(names, quoted)
		case w.sheetPart == "":
			w.sheetName, w.sheetPart = each.Name, part
		case w.sizeOf(part) > w.sizeOf(w.sheetPart):
			w.larger = append(w.larger, quoted)
		}
	}
	switch {
	case w.sheetPart == "" && sheet == "":
		return errors.New("it shows no sheet of cells")
	case w.sheetPart == "":
		return sqlerr.New(sqlerr.Name, "it has no sheet %q, only %s", sheet, strings.Join(names, ", "))
	}
	if err := w.loadStyles(inner.find("styles", "")); err != nil {
		return err
	}
	return w.loadStrings(inner.find("sharedStrings", ""))
}

// sizeOf is 0 for a part that is missing.
func (w *workbook) sizeOf(name string) uint64 {
	if found := w.parts[strings.ToLower(name)]; found != nil {
		return found.UncompressedSize64
	}
	return 0
}

func (w *workbook) decode(name string, into any) error {
	opened, err := w.open(name)
	if err != nil {
		return err
	}
	defer opened.close()
	if err := opened.Decode(into); err != nil {
		return opened.failure(err)
	}
	return opened.finish()
}

// part reads one XML document of the archive.
type part struct {
	*xml.Decoder
	ctx   context.Context
	name  string
	bytes io.ReadCloser
	used  int // since the start of the latest row or string, which bounds what lies on the Go heap
}

func (w *workbook) open(name string) (_ *part, err error) {
	found := w.parts[strings.ToLower(name)]
	if found == nil {
		return nil, fmt.Errorf("it is not a whole workbook, as it lacks %s", name)
	}
	p := &part{ctx: w.ctx, name: name}
	if p.bytes, err = found.Open(); err != nil {
		return nil, err
	}
	p.Decoder = xml.NewDecoder(p)
	p.CharsetReader = charset.NewReaderLabel
	return p, nil
}

func (p *part) Read(into []byte) (int, error) {
	if err := parallel.Canceled(p.ctx); err != nil {
		return 0, err
	}
	if p.used > textfile.MaxRecordBytes {
		return 0, sqlerr.New(sqlerr.Resource, "an item in its part %s is longer than the limit of %d MiB", p.name, textfile.MaxRecordBytes>>20)
	}
	count, err := p.bytes.Read(into)
	p.used += count
	return count, err
}

// finish reads to the end, where the checksum is tested.
func (p *part) finish() error {
	for {
		p.used = 0
		if _, err := io.CopyN(io.Discard, p, 1<<20); err == io.EOF {
			return nil
		} else if err != nil {
			return p.failure(err)
		}
	}
}

func (p *part) failure(err error) error {
	if _, known := errors.AsType[*sqlerr.Error](err); known || err == nil {
		return err
	}
	return fmt.Errorf("its part %s is damaged: %v", p.name, err)
}

func (p *part) close() { _ = p.bytes.Close() } // nothing was written

func attribute(element xml.StartElement, name string) string {
	for _, each := range element.Attr {
		if each.Name.Local == name {
			return each.Value
		}
	}
	return ""
}
