// Package suite defines the benchmark's data and queries.
package suite

import (
	"context"
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/tests/bench/internal/duck"
)

//go:embed workloads
var workloads embed.FS

// Query is one timed statement.
type Query struct {
	Name, SQL string

	// Setup runs on gsql's CPU before each run, and is not timed.
	Setup string

	// Streamed marks a result of BIGINT columns too large to keep. Its answer is the row count and each column's sum.
	Streamed bool

	// Writes marks a statement whose answer is a file.
	Writes bool
}

// WithFile puts a path in the place of {file}.
func (q Query) WithFile(path string) Query {
	q.SQL = strings.ReplaceAll(q.SQL, "{file}", Quote(path))
	return q
}

// Suite is queries over one data set.
type Suite struct {
	Kind    string // as the command line names it
	Data    Data
	Queries []Query
}

// Name tells apart the suites of one run.
func (s Suite) Name() string {
	return strings.TrimSuffix(s.Kind+":"+s.Data.SizeText()+"/"+s.Data.Layout, "/")
}

// FileIO is the suite that reads CSV and writes Parquet.
const FileIO = "files"

// The suites that time a program of their own, and have no queries.
const (
	CUB         = "cub"
	Startup     = "startup"
	Spill       = "spill"
	Changes     = "changes"
	Outsize     = "outsize"
	ManyRows    = "rows"
	ManyStrings = "strings"
)

// ownSizes are those of the suites that exist to pass a threshold, which -rows does not change.
var ownSizes = map[string]float64{Spill: 200e6, Changes: 10e6, Outsize: 200e6, ManyRows: 2200e6, ManyStrings: 4400e6}

// Sizes are those of suites that name none.
type Sizes struct{ Rows, ScaleFactor float64 }

// Help lists the suites.
const Help = `  operators  one query for each operator shape, over -rows rows
  shapes     other queries of those shapes, with other types, keys and selectivities
  tpch       TPC-H at scale factor -sf
  tpcds      TPC-DS at scale factor -sf
  clicks     what analysts ask of a web log of -rows rows
  ranges     range joins of -rows rows with a tenth as many ranges
  files      an aggregate over TPC-H's lineitem as CSV, and COPY of that table to Parquet
  dialect    PIVOT, sampling, time zones, JSON and lambdas (10M rows)
  uneven     text functions over strings of even and of very uneven length (20M rows)
  latency    small queries over 1,000 rows
  auto       device auto beside cpu and gpu, from 1,000 rows up to -rows
  floatsum   exact float sums beside integer sums of the same shape
  growth     operators at a hundredth, a tenth and all of -rows
  groups     one aggregate, from 16 groups up to a quarter of -rows
  transfer   upload of a table, and download of a large Arrow result
  primitives selection and sorting alone, to trace beside cub
  spill      sort, group and join of Parquet ten times memory_limit, which is the size (200M bytes)
  changes    one-row changes, an upsert and queries between them (10M rows)
  outsize    load, query, update and delete of a stored table ten times memory_limit, which is the size (200M bytes)
  rows       queries over more than 2^31 rows (2200M)
  strings    queries over more than 4 GiB of strings (4400M bytes)
  cub        NVIDIA CUB's sort, selection and scan, built with nvcc
  startup    the whole of gsql -c 'select 1', with the program that -shell names

A suite's Parquet files may have another layout, as in tpch:10/zstd:
  zstd, lz4  in that codec
  single     one file a table
  small      one file a row group
  pyarrow    written by python3 with pyarrow
  sparse     with NULLs and long strings
`

// Parse reads a name such as tpch, tpch:10 or operators:200k. Some stand for a suite at several sizes.
func Parse(ctx context.Context, name string, sizes Sizes) ([]Suite, error) {
	if base, layout, found := strings.Cut(name, "/"); found {
		suites, err := Parse(ctx, base, sizes)
		if !slices.Contains(Layouts, layout) {
			return nil, fmt.Errorf("there is no layout %q", layout)
		}
		for i := range suites {
			suites[i].Data.Layout = layout
		}
		return suites, err
	}
	kind, sizeText, sized := strings.Cut(name, ":")
	if sized {
		size, err := ParseSize(sizeText)
		if err != nil {
			return nil, err
		}
		sizes = Sizes{size, size}
	}
	events, numbers := Data{Generator: Events, Size: sizes.Rows}, Data{Generator: Numbers, Size: sizes.Rows}
	switch kind {
	case TPCH, TPCDS:
		queries, err := standardQueries(ctx, kind)
		return []Suite{{kind, Data{Generator: kind, Size: sizes.ScaleFactor}, queries}}, err
	case FileIO:
		return []Suite{{kind, Data{Generator: TPCH, Size: sizes.ScaleFactor}, fileQueries}}, nil
	case "operators", "shapes":
		return []Suite{{kind, events, namedQueries(kind)}}, nil
	case "ranges":
		queries := namedQueries(kind)
		for i := range queries {
			queries[i].SQL = strings.ReplaceAll(queries[i].SQL, "{rows}", strconv.Itoa(int(sizes.Rows)))
		}
		return []Suite{{kind, numbers, queries}}, nil
	case "clicks":
		return []Suite{{kind, Data{Generator: Hits, Size: sizes.Rows}, namedQueries(kind)}}, nil
	case "dialect":
		if !sized {
			sizes.Rows = 10e6
		}
		return []Suite{{kind, Data{Generator: Visits, Size: sizes.Rows}, namedQueries(kind)}}, nil
	case "uneven":
		if !sized {
			sizes.Rows = 20e6
		}
		return []Suite{{kind, Data{Generator: Messages, Size: sizes.Rows}, onColumns(namedQueries(kind), "even", "uneven")}}, nil
	case "latency":
		return []Suite{{kind, Data{Generator: Events, Size: 1000}, namedQueries(kind)}}, nil
	case "auto":
		return ladder(kind, 1000, sizes.Rows, "filter", "group_medium", "top_n", "sort_integer"), nil
	case "growth":
		return ladder(kind, sizes.Rows/100, sizes.Rows, "filter", "group_small", "group_large", "group_string",
			"count_distinct", "sort_integer", "window_small_partitions"), nil
	case "floatsum", "primitives":
		return []Suite{{kind, numbers, namedQueries(kind)}}, nil
	case "groups":
		return []Suite{{kind, numbers, groupQueries(int(sizes.Rows) / 4)}}, nil
	case "transfer":
		return []Suite{{kind, numbers, transferQueries}}, nil
	case Spill, Changes, Outsize, ManyRows, ManyStrings:
		if !sized {
			sizes.Rows = ownSizes[kind]
		}
		return []Suite{{Kind: kind, Data: Data{Generator: Numbers, Size: sizes.Rows}}}, nil
	case CUB:
		return []Suite{{Kind: kind, Data: numbers}}, nil
	case Startup:
		return []Suite{{Kind: kind, Data: Data{Size: 1}}}, nil
	}
	return nil, fmt.Errorf("there is no suite %q", kind)
}

// ParseSize reads a positive number, which may end in k or M.
func ParseSize(text string) (float64, error) {
	size, err := strconv.ParseFloat(strings.NewReplacer("k", "e3", "m", "e6").Replace(strings.ToLower(text)), 64)
	if err != nil || !(size > 0) {
		return 0, fmt.Errorf("%q is not a size such as 0.1, 200k or 100M", text)
	}
	return size, nil
}

// ladder is some of the operator queries at sizes ten times apart.
func ladder(kind string, least, most float64, names ...string) (suites []Suite) {
	queries := slices.DeleteFunc(namedQueries("operators"), func(q Query) bool { return !slices.Contains(names, q.Name) })
	for rows := least; rows <= most; rows *= 10 {
		suites = append(suites, Suite{kind, Data{Generator: Events, Size: rows}, queries})
	}
	return suites
}

// onColumns repeats each query with every one of those names for {column}.
func onColumns(templates []Query, columns ...string) (queries []Query) {
	for _, template := range templates {
		for _, column := range columns {
			queries = append(queries, Query{Name: template.Name + "_" + column, SQL: strings.ReplaceAll(template.SQL, "{column}", column)})
		}
	}
	return queries
}

func workload(name string) string {
	text, _ := workloads.ReadFile("workloads/" + name + ".sql") // the names are fixed, and the tests read each
	return string(text)
}

var namedQuery = regexp.MustCompile(`(?s)-- name: (\w+)\n(.*?);`)

func namedQueries(file string) (queries []Query) {
	for _, match := range namedQuery.FindAllStringSubmatch(workload(file), -1) {
		queries = append(queries, Query{Name: match[1], SQL: match[2]})
	}
	return queries
}

func standardQueries(ctx context.Context, kind string) (queries []Query, err error) {
	db, err := duck.Open()
	if err != nil {
		return nil, err
	}
	texts, err := db.Strings(ctx, "SELECT query FROM "+kind+"_queries() ORDER BY query_nr")
	if err != nil {
		return nil, err
	}
	for i, text := range texts {
		queries = append(queries, Query{Name: fmt.Sprintf("q%d", i+1), SQL: strings.TrimRight(text, "; \n")})
	}
	return queries, db.Close()
}

func groupQueries(most int) (queries []Query) {
	const shape = `SELECT count(*), sum(n * n), sum(s %% 1000)
FROM (SELECT count(*) AS n, sum(whole) AS s FROM numbers GROUP BY spread %% %d) AS g`
	for groups := 16; groups <= most; groups *= 2 {
		queries = append(queries, Query{Name: fmt.Sprintf("groups_%d", groups), SQL: fmt.Sprintf(shape, groups)})
	}
	return queries
}

var fileQueries = []Query{
	{Name: "csv_aggregate", SQL: `SELECT l_returnflag, l_linestatus, count(*), sum(l_quantity), sum(l_extendedprice * (1 - l_discount))
FROM read_csv({file}) WHERE l_shipdate <= DATE '1998-09-02' GROUP BY l_returnflag, l_linestatus`},
	{Name: "copy_parquet", SQL: "COPY lineitem TO {file}", Writes: true},
}

var transferQueries = []Query{
	{
		Name:  "upload",
		Setup: "CREATE OR REPLACE TABLE numbers AS SELECT * FROM numbers",
		SQL:   "SELECT sum(whole), sum(fraction), sum(spread) FROM numbers WHERE k100 <> 7",
	},
	{Name: "download", SQL: "SELECT whole + k100 AS a, whole - spread AS b FROM numbers", Streamed: true},
}
