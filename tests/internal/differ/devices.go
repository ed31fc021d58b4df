package differ

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/generate"
)

const queryTimeout = 2 * time.Minute

// Ask runs a query in gsql.
func Ask(ctx context.Context, in *gsql.Engine, query string, options ...any) (answer Answer) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err := answer.read(ctx, in, query, options)
	if failure, ok := errors.AsType[*gsql.Error](err); ok && failure.Kind == gsql.KindData {
		answer.DataError = err
	} else if ok && failure.Kind == gsql.KindInternal {
		answer.Err = fmt.Errorf("%w\n%.1500s", err, failure.Hint)
	} else {
		answer.Err = err
	}
	return answer
}

func (a *Answer) read(ctx context.Context, in *gsql.Engine, query string, options []any) (err error) {
	rows, err := in.Query(ctx, query, options...)
	if err != nil {
		return err
	}
	defer func() { err, a.Kernels = errors.Join(err, rows.Close()), rows.Stats().Kernels }()
	a.Columns = len(rows.Columns())
	cells, destinations := make([]sql.RawBytes, a.Columns), make([]any, a.Columns)
	for i := range cells {
		destinations[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(destinations...); err != nil {
			return err
		}
		a.Rows = append(a.Rows, Line(cells))
	}
	return rows.Err()
}

// devices is one engine, asked once on a device and once on the CPU. For some queries the device reads the
// tables from Parquet files instead, through an engine that has views in their place.
type devices struct {
	engine, files *gsql.Engine
	device        gsql.Device
	hooks         *hal.Hooks
	rows          int // of the largest table

	folder  string
	toFiles []string // the statements that would put the views in place of the tables
}

// Devices compares a device with the CPU. A query that needs the CPU for an operator is a failure.
// The device may be the CPU itself, which then differs from its reference only in its settings.
func Devices(device gsql.Device, hooks *hal.Hooks, options ...gsql.Option) (_ Pair, err error) {
	d := &devices{device: device, hooks: hooks}
	if d.folder, err = os.MkdirTemp("", "generated"); err != nil {
		return nil, err
	}
	options = append(options, gsql.WithDevice(gsql.CPU), gsql.Option(engine.WithHooks(hooks)))
	if d.engine, err = gsql.Open(options...); err == nil {
		d.files, err = gsql.Open(options...)
	}
	return d, err
}

func (d *devices) Close() error {
	return errors.Join(d.engine.Close(), d.files.Close(), os.RemoveAll(d.folder))
}

func (d *devices) Load(ctx context.Context, tables []generate.Table) error {
	d.rows, d.toFiles = 0, nil
	for _, table := range tables {
		d.rows = max(d.rows, table.Rows())
		if err := table.Load(ctx, d.engine); err != nil {
			return err
		}
		rows := table.Rows()
		options := fmt.Sprintf("compression '%s', row_group_size %d", []string{"snappy", "lz4", "zstd", "none"}[rows/3%4], rows/(1+rows%3)+1)
		write, view := table.AsParquet(filepath.Join(d.folder, table.Name+".parquet"), options)
		if _, err := d.engine.Exec(ctx, write); err != nil {
			return err
		}
		if _, err := d.files.Exec(ctx, generate.Macros+view); err != nil {
			return err
		}
		write, view = table.AsParquet(table.Name+".parquet", options)
		d.toFiles = append(d.toFiles, write, "DROP TABLE "+table.Name, view)
	}
	return nil
}

func signedZero(seed uint64) string {
	if seed%4 == 3 {
		return "equal"
	}
	return "distinct"
}

func timeZone(seed uint64) string { return []string{"UTC", "America/St_Johns"}[seed/7%2] }

func (d *devices) Want(ctx context.Context, query string, seed uint64) Answer {
	options := []any{gsql.WithSetting("signed_zero", signedZero(seed)), gsql.WithSetting("timezone", timeZone(seed)), gsql.WithThreads(1)}
	plain := func() Answer {
		return Ask(ctx, d.engine, query, append(options, gsql.Option(engine.WithRulesOff()))...)
	}
	if seed%3 == 2 {
		// Without the rules, a column that nothing reads is computed too, and may fail.
		if want := plain(); want.DataError == nil {
			return want
		}
	}
	want := Ask(ctx, d.engine, query, options...)
	if readsFiles(seed) && (want.DataError != nil || plain().DataError != nil) {
		// A view of a file can get another plan than a table, so that only one is spared a value that no result needs.
		return Ask(ctx, d.files, query, options...)
	}
	return want
}

func readsFiles(seed uint64) bool { return seed%5 < 2 }

func (d *devices) Got(ctx context.Context, query string, seed uint64) Answer {
	r := rand.New(rand.NewPCG(seed, 3))
	d.hooks.Seed.Store(seed)
	batchRows := []int{0, 0, 0, 0, d.rows/2 + 1, d.rows/3 + 1, d.rows/11 + 7}[r.IntN(7)]
	settings := []string{
		fmt.Sprintf("SET signed_zero = '%s'", signedZero(seed)), fmt.Sprint("SET threads = ", 1+r.IntN(4)), fmt.Sprint("SET batch_rows = ", batchRows),
		fmt.Sprintf("SET TimeZone = '%s'", timeZone(seed)),
	}
	fromFiles := readsFiles(seed)
	if fromFiles {
		settings = append(settings, fmt.Sprint("SET file_cache = ", seed%5 == 0))
	}
	if r.IntN(4) == 0 && d.device != gsql.CPU {
		limit := fmt.Sprintf("SET gpu_memory_limit = '%d'", 48<<10+d.rows<<(3+r.IntN(4)))
		if got := d.askDevice(ctx, query, fromFiles, append(settings, limit)); !lacksMemory(got.Err) {
			got.Limited = true
			return got
		}
	}
	return d.askDevice(ctx, query, fromFiles, settings)
}

func (d *devices) askDevice(ctx context.Context, query string, fromFiles bool, settings []string) (got Answer) {
	in, setup := d.engine, settings
	if fromFiles {
		in, setup = d.files, slices.Concat(d.toFiles, settings)
	}
	if _, err := in.Exec(ctx, strings.Join(settings, "; ")); err != nil {
		return Answer{Err: err}
	}
	got = Ask(ctx, in, query, gsql.WithDevice(d.device), gsql.WithSetting("fallback", fmt.Sprint(d.device == gsql.CPU)))
	got.Settings = setup
	if _, err := in.Exec(ctx, "RESET batch_rows; RESET gpu_memory_limit"); err != nil {
		got.Err = err
	}
	return got
}

// lacksMemory reports a refusal that a small limit excuses. The query is then run without one.
func lacksMemory(err error) bool {
	failure, ok := errors.AsType[*gsql.Error](err)
	return ok && (failure.Kind == gsql.KindResource || failure.Kind == gsql.KindDevice && strings.Contains(failure.Message, "of device memory"))
}
