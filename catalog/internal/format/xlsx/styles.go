package xlsx

import (
	"strings"

	"github.com/xuri/nfp"
)

// style is what a number format makes of a number. The zero value leaves it one.
type style struct {
	date, clock bool
	elapsed     bool // hours go past 24
	keepsMicros bool
}

func (w *workbook) loadStyles(name string) error {
	if name == "" {
		return nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var sheet struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	if err := w.decode(name, &sheet); err != nil {
		return err
	}
	custom := map[int]style{}
	for _, each := range sheet.Custom {
		custom[each.ID] = styleOf(each.Code)
	}
	for _, each := range sheet.Cells {
		found, ok := custom[each.ID]
		if !ok {
			found = builtInStyle(each.ID)
		}
		w.styles = append(w.styles, found)
	}
	return nil
}

// builtInStyle knows the formats that a file names only by number. Those from 27 to 36 and from 50 on are East Asian and Thai.
func builtInStyle(id int) style {
	within := func(least, greatest int) bool { return id >= least && id <= greatest }
	switch {
	case id == 22 || id == 77:
		return style{date: true, clock: true}
	case id == 46 || id == 79:
		return style{clock: true, elapsed: true}
	case within(18, 21) || within(32, 33) || within(45, 47) || within(75, 80):
		return style{clock: true}
	case within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81):
		return style{date: true}
	}
	return style{}
}

// styleOf goes by a format's first section, which is that of positive numbers.
func styleOf(code string) (found style) {
	const longest = 255 // in Excel
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code[:min(len(code), 4*longest)])
	if len(sections) == 0 {
		return found
	}
	monthOrMinute := false
	for _, token := range sections[0].Items {
		switch letters := strings.ToLower(token.TValue); token.TType {
		case nfp.TokenTypeElapsedDateTimes:
			found.clock, found.elapsed = true, true
		case nfp.TokenTypeDateTimes:
			found.date = found.date || strings.ContainsAny(letters, "yd") || strings.HasPrefix(letters, "mmm")
			found.clock = found.clock || strings.ContainsAny(letters, "hs")
			monthOrMinute = monthOrMinute || letters == "m" || letters == "mm"
		}
	}
	found.date, found.keepsMicros = found.date || monthOrMinute && !found.clock, strings.HasSuffix(code, microsMark)
	return found
}
