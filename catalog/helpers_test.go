package catalog_test

import (
	"context"
	"strings"
	"testing"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/batch/batchtest"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// fixture is a catalog that must have freed all its memory when the test ends.
type fixture struct {
	testing.TB
	pool    *mem.Pool
	catalog *catalog.Catalog
	session *catalog.Session
}

func newFixture(t testing.TB, options catalog.Options) *fixture {
	f := &fixture{TB: t, pool: mem.NewPool(1 << 30)}
	var err error
	f.catalog, err = catalog.New(f.pool, options)
	f.check(err)
	f.session, err = f.catalog.Connect()
	f.check(err)
	t.Cleanup(func() {
		f.check(f.catalog.Close())
		f.pool.Close()
		if leaked := f.pool.Used() + f.pool.Spare(); leaked != 0 {
			t.Errorf("%d bytes leaked", leaked)
		}
	})
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) wantError(err error, kind sqlerr.Kind, parts ...string) {
	f.Helper()
	if !sqlerr.Is(err, kind) {
		f.Fatalf("got %v, want a %s error", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			f.Errorf("%q does not mention %q", err, part)
		}
	}
}

func inMain(name string) schema.Name {
	return schema.Name{Database: "memory", Schema: "main", Name: name}
}

// writing is no target for an empty name.
func writing(name string) catalog.Target { return catalog.Target{Path: strings.Fields(name)} }

// snapshot stays open until the test ends, unless it is closed sooner.
func (f *fixture) snapshot(target string) *catalog.Snapshot {
	s, err := f.session.Snapshot(context.Background(), 4, writing(target))
	f.check(err)
	f.Cleanup(s.Close)
	return s
}

func (f *fixture) create(definition schema.Definition, batches ...*batch.Batch) error {
	s := f.snapshot(definition.Name)
	defer s.Close()
	if _, err := s.Create(definition, schema.Fail, &stream{batches: batches}); err != nil {
		return err
	}
	return s.Commit()
}

func (f *fixture) insert(name string, batches ...*batch.Batch) error {
	s := f.snapshot(name)
	defer s.Close()
	if _, err := s.Append(inMain(name), &stream{batches: batches}); err != nil {
		return err
	}
	return s.Commit()
}

func (f *fixture) table(name string) plan.Source { return f.snapshot("").Lookup(name).Table }

// scan reads every column of a source.
func (f *fixture) scan(source plan.Source, hints ...plan.Hint) ([][]value.Value, error) {
	request := plan.ScanRequest{Hints: hints, Memory: f.pool}
	for ordinal := range source.Schema() {
		request.Ordinals = append(request.Ordinals, ordinal)
	}
	columns := make([][]value.Value, len(request.Ordinals))
	return columns, each(source, request, func(rows *batch.Batch) error {
		for i, column := range rows.Columns {
			if column.Len != rows.Rows || !column.Type.Equal(source.Schema()[i].Type) {
				f.Fatalf("column %d has %d rows of %s in a batch of %d", i, column.Len, column.Type, rows.Rows)
			}
			columns[i] = append(columns[i], batchtest.Read(column)...)
		}
		return nil
	})
}

func each(source plan.Source, request plan.ScanRequest, emit func(*batch.Batch) error) error {
	ctx := context.Background()
	scanner, err := source.Open(ctx, request)
	if err != nil {
		return err
	}
	defer scanner.Close()
	for {
		part, err := scanner.Next(ctx)
		if part == nil || err != nil {
			return err
		}
		if err := part(ctx, emit); err != nil {
			return err
		}
	}
}

// stream gives its batches and then its error.
type stream struct {
	batches []*batch.Batch
	err     error
}

func (s *stream) Next() (*batch.Batch, error) {
	if len(s.batches) == 0 {
		return nil, s.err
	}
	next := s.batches[0]
	s.batches = s.batches[1:]
	return next.Retain(), nil
}

func (s *stream) Close() {}

func define(name string, columns ...types.Type) schema.Definition {
	definition := schema.Definition{Database: "memory", Schema: "main", Name: name}
	for i, t := range columns {
		definition.Columns = append(definition.Columns, schema.Column{Name: string(rune('a' + i)), Type: t})
	}
	return definition
}

func rowsOf(columns ...*batch.Vector) *batch.Batch {
	return &batch.Batch{Rows: columns[0].Len, Columns: columns}
}

func bigints(values ...int64) *batch.Vector {
	return &batch.Vector{Type: types.BigInt, Storage: types.Int64, Len: len(values), Values: mem.Of(values)}
}

func sequence(count int, at func(int) int64) *batch.Vector {
	values := make([]int64, count)
	for i := range values {
		values[i] = at(i)
	}
	return bigints(values...)
}

func varchars(count int, at func(int) string) *batch.Vector {
	offsets := make([]int64, count+1)
	var data []byte
	for i := range count {
		data = append(data, at(i)...)
		offsets[i+1] = int64(len(data))
	}
	return &batch.Vector{Type: types.Varchar, Storage: types.Bytes, Len: count, Values: mem.Of(data), Offsets: mem.Of(offsets)}
}
