package catalog_test

import (
	"context"
	"os"
	"testing"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
)

// BenchmarkLoad makes a table of the file that GSQL_BENCH_FILE names.
func BenchmarkLoad(b *testing.B) {
	path := os.Getenv("GSQL_BENCH_FILE")
	if path == "" {
		b.Skip("GSQL_BENCH_FILE is not set")
	}
	f := newFixture(b, catalog.Options{})
	for b.Loop() {
		s, err := f.session.Snapshot(context.Background(), 1, writing("t"))
		f.check(err)
		source, err := s.Read(named(path, nil))
		f.check(err)
		definition, request := define("t"), plan.ScanRequest{Memory: f.pool}
		for ordinal, field := range source.Schema() {
			definition.Columns = append(definition.Columns, schema.Column{Name: field.Name, Type: field.Type})
			request.Ordinals = append(request.Ordinals, ordinal)
		}
		var read []*batch.Batch
		f.check(each(source, request, func(rows *batch.Batch) error { read = append(read, rows.Retain()); return nil }))
		_, err = s.Create(definition, schema.Replace, &stream{batches: read})
		f.check(err)
		batch.ReleaseAll(read)
		s.Close()
	}
}
