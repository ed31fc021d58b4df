package suite

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gsql/gsql/tests/bench/internal/duck"
)

// The generators.
const (
	Events   = "operators"
	Numbers  = "numbers"
	Visits   = "visits"
	Hits     = "hits"
	Messages = "messages"
	TPCH     = "tpch"
	TPCDS    = "tpcds"
)

// Data is tables that DuckDB generates, the same each time, as Parquet files in one folder.
type Data struct {
	Generator string
	Size      float64 // a scale factor or a number of rows
	Layout    string  // one of Layouts, or empty
}

// SizeText is the size as [ParseSize] reads it.
func (d Data) SizeText() string {
	switch {
	case math.Mod(d.Size, 1e6) == 0:
		return fmt.Sprintf("%.0fM", d.Size/1e6)
	case math.Mod(d.Size, 1e3) == 0:
		return fmt.Sprintf("%.0fk", d.Size/1e3)
	}
	return strconv.FormatFloat(d.Size, 'f', -1, 64)
}

// Folder is the name of the data's folder.
func (d Data) Folder() string { return strings.TrimSuffix(d.Generator+d.SizeText()+"-"+d.Layout, "-") }

// AsGenerated is the data in DuckDB's own layout.
func (d Data) AsGenerated() Data { return Data{Generator: d.Generator, Size: d.Size} }

// Tables names the tables.
func (d Data) Tables() []string {
	switch d.Generator {
	case Events:
		return []string{"events"}
	case Numbers, Visits, Hits, Messages:
		return []string{d.Generator}
	case TPCH:
		return strings.Fields("lineitem orders partsupp part customer supplier nation region")
	}
	return strings.Fields(`call_center catalog_page catalog_returns catalog_sales customer customer_address
		customer_demographics date_dim household_demographics income_band inventory item promotion reason ship_mode
		store store_returns store_sales time_dim warehouse web_page web_returns web_sales web_site`)
}

// Parts is the number of pieces that can be generated side by side. A piece of TPC-H takes at most 3 GB of memory.
func (d Data) Parts() int {
	if d.Generator != TPCH || d.Size < 2 || d.regroups() {
		return 1
	}
	return 16 * int(math.Ceil(d.Size/32))
}

func (d Data) file(table string, part int) string {
	if d.Parts() == 1 {
		return table + ".parquet"
	}
	return fmt.Sprintf("%s.%04d.parquet", table, part)
}

// Pattern matches a table's files in one format.
func Pattern(folder, table, format string) string { return filepath.Join(folder, table+".*"+format) }

// Files is a SQL table function that reads a table's files in one format.
func Files(folder, table, format string) string {
	return "read_" + format + "(" + Quote(Pattern(folder, table, format)) + ")"
}

// Quote makes a SQL string.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Generate writes one part of the data to the folder.
func (d Data) Generate(ctx context.Context, db *duck.DB, folder string, part int) error {
	var statement string
	switch {
	case d.Generator == TPCDS:
		statement = fmt.Sprintf("CALL dsdgen(sf = %g)", d.Size)
	case d.Generator == TPCH && d.Parts() == 1:
		statement = fmt.Sprintf("CALL dbgen(sf = %g)", d.Size)
	case d.Generator == TPCH:
		statement = fmt.Sprintf("CALL dbgen(sf = %g, children = %d, step = %d)", d.Size, d.Parts(), part)
	default:
		statement = strings.ReplaceAll("CREATE TABLE ids AS SELECT i FROM range({rows}) AS r(i); CREATE VIEW "+
			d.Tables()[0]+" AS\n"+workload(d.Generator+"-data"), "{rows}", strconv.Itoa(int(d.Size)))
	}
	if err := db.Exec(ctx, statement); err != nil {
		return err
	}
	for _, table := range d.Tables() {
		if err := db.Exec(ctx, fmt.Sprintf("COPY (FROM %s) TO %s", table, Quote(filepath.Join(folder, d.file(table, part))))); err != nil {
			return err
		}
	}
	return nil
}

// CopyAsCSV writes one CSV file for each table.
func (d Data) CopyAsCSV(ctx context.Context, db *duck.DB, from, to string) error {
	for _, table := range d.Tables() {
		err := db.Exec(ctx, fmt.Sprintf("COPY (FROM %s) TO %s", Files(from, table, "parquet"), Quote(filepath.Join(to, table+".csv"))))
		if err != nil {
			return err
		}
	}
	return nil
}
