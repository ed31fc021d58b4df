package files

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/csv"
	"github.com/gsql/gsql/catalog/internal/format/ipc"
	"github.com/gsql/gsql/catalog/internal/format/jsonl"
	"github.com/gsql/gsql/catalog/internal/format/parquet"
	"github.com/gsql/gsql/catalog/internal/format/parquet/writer"
	"github.com/gsql/gsql/catalog/internal/format/xlsx"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

type fileFormat struct {
	names  []string // also its extensions
	text   bool     // its bytes are text, which may be compressed
	parsed bool     // its columns have no declared types, so any value can be read as text
	reader func(*format.Options) format.Reader
	writer func(options *format.Options, path string, fields []types.Field) format.Writer
}

var formats = []fileFormat{
	{names: []string{"csv"}, text: true, parsed: true, reader: csv.NewReader, writer: csv.NewWriter(',')},
	{names: []string{"tsv", "tab"}, text: true, parsed: true, reader: csv.NewReader, writer: csv.NewWriter('\t')},
	{names: []string{"json", "jsonl", "ndjson"}, text: true, parsed: true, reader: jsonl.NewReader, writer: jsonl.NewWriter},
	{names: []string{"arrow", "arrows", "ipc", "feather"}, reader: ipc.NewReader, writer: ipc.NewWriter},
	{names: []string{"parquet", "pq"}, reader: parquet.NewReader, writer: writer.New},
	{names: []string{"xlsx", "xlsm"}, parsed: true, reader: xlsx.NewReader, writer: xlsx.NewWriter},
}

// choose finds the format by name or else by the path's extension. Any other extension means CSV.
func choose(named schema.Files, options *format.Options, path string) (fileFormat, error) {
	name := named.Format
	if name != "json" { // for JSON, the option says how the objects are laid out
		name = strings.ToLower(options.String(name, "format"))
	}
	chosen := name
	if name == "" {
		path = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
		chosen = strings.TrimPrefix(filepath.Ext(path), ".")
	}
	for _, each := range formats {
		if slices.Contains(each.names, chosen) {
			return each, nil
		}
	}
	if name != "" {
		return fileFormat{}, sqlerr.New(sqlerr.Unsupported, "the format %s is not supported: use parquet, csv, tsv, json, arrow or xlsx", name)
	}
	if slices.Contains([]string{"xls", "xlsb", "ods", "zip", "bz2", "xz", "orc", "avro", "db", "duckdb", "sqlite"}, chosen) {
		return fileFormat{}, sqlerr.New(sqlerr.Unsupported, ".%s files are not supported: use parquet, csv, tsv, json, arrow or xlsx", chosen)
	}
	return formats[0], nil
}
