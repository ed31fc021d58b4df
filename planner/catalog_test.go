package planner

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/exec/cpu"
	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/parser"
	"github.com/gsql/gsql/planner/internal/tree"
)

// described is a source that has statistics and no rows, which is all that planning reads.
type described struct {
	plan.Source
	isFile, isText bool
	name           string
	rows           int64
	fields         []types.Field
	stats          []plan.Stats
}

func (d *described) Name() string                 { return d.name }
func (d *described) Schema() []types.Field        { return d.fields }
func (d *described) Rows() (int64, bool)          { return d.rows, true }
func (d *described) Stats(ordinal int) plan.Stats { return d.stats[ordinal] }

func (d *described) Segments() *plan.Segments {
	if d.isText {
		return nil
	}
	return plan.NewSegments([]plan.Segment{describedSegment{source: d}}, len(d.fields), !d.isFile)
}

type describedSegment struct {
	plan.Segment
	source *described
}

func (s describedSegment) Rows() int { return int(s.source.rows) }

func (s describedSegment) Chunk(ordinal int) *plan.Chunk {
	return plan.NewChunk(nil, &s.source.stats[ordinal])
}

func (d *described) with(name string, t types.Type, stats plan.Stats) *described {
	stats.Exact, stats.Bytes = true, 4*d.rows
	d.fields, d.stats = append(d.fields, types.Field{Name: name, Type: t}), append(d.stats, stats)
	return d
}

func (d *described) ranged(name string, t types.Type, low, high, nulls int64) *described {
	return d.with(name, t, plan.Stats{
		HasRange: true, Min: value.Int(t, low), Max: value.Int(t, high), Nulls: nulls, Distinct: float64(min(d.rows, high-low+1)),
	})
}

// table has a unique key, which ascends in all tables but one.
func table(name, key string, rows int64) *described {
	d := (&described{name: name, rows: rows}).ranged(key, types.BigInt, 1, rows, 0)
	d.stats[0].Unique, d.stats[0].Ascending = true, name != "buyers"
	return d
}

// shop is a catalog of a few described tables. The file 'NAME.parquet' or 'NAME.csv' is that table with statistics
// that are only claimed.
type shop struct {
	statement.Catalog
	tables []*described
}

func newShop() shop {
	return shop{tables: []*described{
		table("sales", "id", 100_000_000).
			ranged("buyer", types.BigInt, 1, 1_000_000, 0).
			ranged("product", types.BigInt, 1, 100_000, 0).
			ranged("store", types.BigInt, 1, 100, 5000).
			ranged("units", types.Integer, 0, 50, 0).
			ranged("price", types.Decimal(12, 2), 1, 100_000, 0).
			ranged("sold", types.Date, civil.Days(2020, 1, 1), civil.Days(2024, 12, 31), 0).
			with("note", types.Varchar, plan.Stats{Distinct: 50_000_000}),
		table("buyers", "buyer_id", 1_000_000).
			ranged("age", types.Integer, 18, 99, 1000).
			with("name", types.Varchar, plan.Stats{Distinct: 1_000_000}).
			with("tags", types.List(types.Varchar), plan.Stats{}),
		table("products", "product_id", 100_000).
			ranged("size", types.Integer, 1, 50, 0).
			with("brand", types.Varchar, plan.Stats{Distinct: 200, Dictionary: true}),
		table("stores", "store_id", 100).
			with("city", types.Varchar, plan.Stats{Distinct: 20, Dictionary: true}),
		table("views", "view_id", 100_000_000).
			with("page", types.Varchar, plan.Stats{Distinct: 20_000_000, Dictionary: true}),
		table("readings", "reading_id", 1_000_000).
			with("depth", types.Double, plan.Stats{NoNegativeZero: true}).
			with("drift", types.Double, plan.Stats{}),
	}}
}

func (s shop) Lookup(path ...string) *schema.Relation {
	for _, d := range s.tables {
		if name := path[0]; d.name == name {
			relation := &schema.Relation{Definition: schema.Definition{Name: name}, Table: d}
			for _, field := range d.fields {
				relation.Columns = append(relation.Columns, schema.Column{Name: field.Name, Type: field.Type})
			}
			return relation
		}
	}
	return nil
}

func (shop) Relations() []*schema.Relation { return nil }

func (shop) LookupObject(schema.Kind, ...string) *schema.Object { return nil }

func (s shop) Read(files schema.Files) (plan.Source, error) {
	file := *s.Lookup(strings.TrimSuffix(files.Paths[0], path.Ext(files.Paths[0]))).Table.(*described)
	file.isText = path.Ext(files.Paths[0]) == ".csv"
	file.name, file.isFile, file.stats = files.Paths[0], true, slices.Clone(file.stats)
	for i := range file.stats {
		file.stats[i].Exact, file.stats[i].Dictionary, file.stats[i].FileBytes = false, false, file.stats[i].Bytes/2
	}
	return &file, nil
}

var evaluator = cpu.Evaluator(nil)

func bound(t testing.TB, sql string) *plan.Query {
	t.Helper()
	statements, err := parser.Parse(sql)
	if err != nil {
		t.Fatal(err)
	}
	query, err := Bind(statements[0], statement.Context{Catalog: newShop(), Evaluator: evaluator, Session: &statement.Session{}, Parse: parser.Parse, Settings: settings.Default()})
	if err != nil {
		t.Fatal(err)
	}
	return query.Plan()
}

func on(device settings.Device, accelerator plan.Accelerator) Options {
	return Options{Settings: settings.Settings{Device: device, Fallback: true, Threads: 16}, Evaluator: evaluator, Accelerator: accelerator}
}

func planned(t testing.TB, sql string, options Options) *plan.Query {
	t.Helper()
	query, err := Plan(bound(t, sql), options)
	if err != nil {
		t.Fatal(err)
	}
	if err := tree.Validate(query); err != nil {
		t.Fatal(err)
	}
	return query
}
