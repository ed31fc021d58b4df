package xlsx

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

const defaultMostMiB = 2048

// settings is a statement's options for reading.
type settings struct {
	sheet      string
	within     area
	rangeGiven bool // with its rows, so the user has looked at the sheet
	mostMiB    int
	spellings  *cells.Options

	header, headerGiven           bool
	stopAtEmpty                   bool
	skipEmptyRows, keepsEmptyRows bool // with neither, only bare rows are kept
	skipTotal, keepsTotal         bool // with neither, a total is an error
	ignoreErrors                  bool

	columns    []types.Field // all of them, if they are given
	types      []types.Field
	allVarchar bool
}

func readSettings(options *format.Options) *settings {
	s := &settings{
		sheet:         options.String("", "sheet"),
		within:        readRange(options),
		rangeGiven:    strings.ContainsAny(options.String("", "range"), "0123456789"),
		mostMiB:       options.Int(defaultMostMiB, 1, 1<<20, "max_unpacked_mib"),
		spellings:     cells.ReadOptions(options),
		header:        options.Bool(false, "header"),
		headerGiven:   options.Has("header"),
		stopAtEmpty:   options.Bool(false, "stop_at_empty"),
		skipEmptyRows: options.Bool(false, "skip_empty_rows"),
		skipTotal:     options.Bool(false, "skip_total"),
		ignoreErrors:  options.Bool(false, "ignore_errors"),
		columns:       options.Into(),
		types:         options.Columns("types"),
		allVarchar:    options.Bool(false, "all_varchar"),
	}
	s.keepsEmptyRows = !options.Bool(true, "skip_empty_rows")
	s.keepsTotal = !s.skipTotal && (options.Has("skip_total") || s.columns != nil || s.rangeGiven)
	if s.columns != nil && (s.types != nil || s.allVarchar) {
		options.Fail(sqlerr.Usage, "the options types and all_varchar cannot be used in COPY FROM")
	}
	options.Has("empty_as_varchar") // an empty column is always VARCHAR
	return s
}

var rangeSyntax = regexp.MustCompile(`^([A-Z]{0,3})([0-9]{0,7}):([A-Z]{0,3})([0-9]{0,7})$`)

// readRange reads B3:D9, in which any part may be left out. A cell alone is a range of one.
func readRange(options *format.Options) area {
	given := options.String(":", "range")
	spelled := strings.ToUpper(strings.ReplaceAll(given, "$", ""))
	if !strings.Contains(spelled, ":") {
		spelled += ":" + spelled
	}
	if parts := rangeSyntax.FindStringSubmatch(spelled); parts != nil {
		var a area // a part that is not valid leaves an edge below 1
		a.left, _ = excelize.ColumnNameToNumber(cmp.Or(parts[1], "A"))
		a.top, _ = strconv.Atoi(cmp.Or(parts[2], "1"))
		a.right, _ = excelize.ColumnNameToNumber(cmp.Or(parts[3], columnName(wholeSheet.right)))
		a.bottom, _ = strconv.Atoi(cmp.Or(parts[4], strconv.Itoa(wholeSheet.bottom)))
		if a.left >= 1 && a.top >= 1 && a.left <= a.right && a.top <= a.bottom {
			return a
		}
	}
	options.Fail(sqlerr.Usage, "the option range must look like 'B3:D9', 'B3:D' or 'B:D', not %q", given)
	return wholeSheet
}
