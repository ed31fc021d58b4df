package csv

import (
	"strings"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// settings is a statement's options for reading.
type settings struct {
	given                                     dialect
	quoteGiven, escapeGiven, quotedNullsGiven bool
	decoding                                  textfile.Decoding
	spellings                                 *cells.Options
	leniency                                  *format.Leniency // nil if a bad row is an error

	skip                  int // lines to skip, or -1 to detect title rows
	header, headerGiven   bool
	nullPadding           bool
	skipEmptyRows         bool
	skipEmptyRowsGiven    bool
	skipTotal, keepsTotal bool // with neither, a total is an error

	columns    []types.Field // all of them, if they are given
	names      []string
	types      []types.Field
	allVarchar bool
}

func readDialect(options *format.Options) dialect {
	d := dialect{delimiter: []byte(strings.ReplaceAll(options.String("", "delim", "sep", "delimiter", "separator"), `\t`, "\t"))}
	d.quote = character(options, "quote", '"')
	if d.escape = character(options, "escape", d.quote); d.escape == 0 {
		d.escape = d.quote
	}
	for _, null := range options.Strings("nullstr", "null") {
		d.nulls = append(d.nulls, []byte(null))
	}
	if strings.ContainsAny(string(d.delimiter), "\r\n"+string(d.quote)) {
		options.Fail(sqlerr.Usage, "the option delim cannot hold a line end or the quote")
	}
	return d
}

func character(options *format.Options, name string, otherwise byte) byte {
	given := options.String(string(otherwise), name)
	if len(given) > 1 || strings.ContainsAny(given, "\r\n ") {
		options.Fail(sqlerr.Usage, "the option %s must be one visible ASCII character, or '' for none", name)
	}
	if given == "" {
		return 0
	}
	return given[0]
}

func readSettings(options *format.Options) *settings {
	s := &settings{
		given:       readDialect(options),
		quoteGiven:  options.Has("quote"),
		escapeGiven: options.Has("escape"),
		decoding:    textfile.ReadDecoding(options),
		spellings:   cells.ReadOptions(options),
		leniency:    format.ReadLeniency(options),
		skip:        options.Int(-1, 0, 1<<20, "skip"),
		header:      options.Bool(false, "header"),
		headerGiven: options.Has("header"),
		nullPadding: options.Bool(false, "null_padding"),
		columns:     options.Columns("columns"),
		names:       options.Strings("names", "column_names"),
		types:       options.Columns("types", "dtypes", "column_types"),
		allVarchar:  options.Bool(false, "all_varchar"),
	}
	s.given.comment = character(options, "comment", 0)
	s.given.quotedNulls, s.quotedNullsGiven = options.Bool(false, "allow_quoted_nulls"), options.Has("allow_quoted_nulls")
	s.skipEmptyRows, s.skipEmptyRowsGiven = options.Bool(false, "skip_empty_rows"), options.Has("skip_empty_rows")
	if options.Into() != nil {
		s.columns = options.Into()
	}
	// A user who gives the columns or the lines to skip has looked at the file, so a total row is then kept as data.
	s.skipTotal = options.Bool(false, "skip_total")
	s.keepsTotal = !s.skipTotal && (options.Has("skip_total") || s.columns != nil || s.skip >= 0)
	if s.columns != nil && (s.names != nil || s.types != nil) {
		options.Fail(sqlerr.Usage, "the options names and types cannot be used when all the columns are given")
	}
	if !options.Bool(true, "auto_detect") {
		s.turnDetectionOff(options)
	}
	// These options are accepted and ignored: gsql always infers types from all rows, and takes any line end.
	options.Has("sample_size")
	options.Has("new_line")
	options.Has("parallel")
	return s
}

func (s *settings) turnDetectionOff(options *format.Options) {
	if s.columns == nil {
		options.Fail(sqlerr.Usage, "with auto_detect = false, the option columns is needed")
	}
	s.quoteGiven, s.escapeGiven, s.headerGiven, s.skip = true, true, true, max(s.skip, 0)
	if len(s.given.delimiter) == 0 {
		s.given.delimiter = []byte{','}
	}
}
