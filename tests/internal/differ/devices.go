package differ

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/generate"
)

// The same rows are in three databases, each named after its kind of source.
const (
	inMemory  = "memory"
	inParquet = "parquet" // views of files
	inStorage = "stored"
)

// A query that takes the reference longer than this is left out, since a few would take most of a run's time.
const referenceTimeout = 5 * time.Second

// A query that needs more device memory than this is run with no limit.
const mostLimitedMemory = 64 << 20

// devices is one engine, asked once on a device and once on the CPU.
type devices struct {
	engine *gsql.Engine
	device gsql.Device
	hooks  *hal.Hooks
	rows   int // of the largest table

	folder    string
	toParquet []string // the statements that would put views of files in place of the tables
}

// Devices compares a device with the CPU. A query that needs the CPU for an operator is a failure.
// The device may be the CPU itself, which then differs from its reference only in its source and settings.
func Devices(device gsql.Device, hooks *hal.Hooks, options ...gsql.Option) (_ Pair, err error) {
	d := &devices{device: device, hooks: hooks}
	if d.engine, err = gsql.Open(append(options, gsql.WithDevice(gsql.CPU), gsql.Option(engine.WithHooks(hooks)))...); err != nil {
		return nil, err
	}
	if d.folder, err = os.MkdirTemp("", "generated"); err == nil {
		err = d.exec(context.Background(), "ATTACH ':memory:' AS "+inParquet, attachStored(d.folder))
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *devices) Close() error { return errors.Join(d.engine.Close(), os.RemoveAll(d.folder)) }

func (d *devices) exec(ctx context.Context, statements ...string) error {
	_, err := d.engine.Exec(ctx, strings.Join(statements, "; "))
	return err
}

func attachStored(folder string) string {
	return fmt.Sprintf("ATTACH '%s' AS %s", strings.ReplaceAll(filepath.Join(folder, "generated.gsql"), "'", "''"), inStorage)
}

// reopenStored empties the caches, so that the next query decodes what is on the disk.
func reopenStored(folder string) []string {
	return []string{"USE " + inMemory, "DETACH " + inStorage, attachStored(folder), "USE " + inStorage}
}

func (d *devices) Load(ctx context.Context, tables []generate.Table) error {
	d.rows, d.toParquet = 0, nil
	for _, table := range tables {
		for _, database := range []string{inStorage, inMemory} {
			if err := d.exec(ctx, "USE "+database); err != nil {
				return err
			}
			if err := table.Load(ctx, d.engine); err != nil {
				return err
			}
		}
		rows := table.Rows()
		d.rows = max(d.rows, rows)
		options := fmt.Sprintf("compression '%s', row_group_size %d", []string{"snappy", "lz4", "zstd", "none"}[rows/3%4], rows/(1+rows%3)+1)
		write, view := table.AsParquet(filepath.Join(d.folder, table.Name+".parquet"), options)
		if err := d.exec(ctx, write, "USE "+inParquet, generate.Macros+view); err != nil {
			return err
		}
		write, view = table.AsParquet(table.Name+".parquet", options)
		d.toParquet = append(d.toParquet, write, "DROP TABLE "+table.Name, view)
	}
	return nil
}

// variation is what a seed decides, apart from the query and its tables.
type variation struct {
	source           string
	cold             bool // the source is decoded afresh
	signedZero, zone string
	rulesOff         bool // for the reference
	threads          int
	batchRows        int
	deviceMemory     int // 0 for no limit
}

func (d *devices) vary(seed uint64) variation {
	r := rand.New(rand.NewPCG(seed, 3))
	v := variation{
		source: []string{inMemory, inParquet, inStorage}[r.IntN(3)], cold: r.IntN(2) == 0,
		signedZero: []string{"equal", "distinct", "distinct", "distinct"}[r.IntN(4)], zone: []string{"UTC", "America/St_Johns"}[r.IntN(2)],
		rulesOff: r.IntN(3) == 0, threads: 1 + r.IntN(4),
		batchRows: []int{0, 0, 0, 0, d.rows/2 + 1, d.rows/3 + 1, d.rows/11 + 7}[r.IntN(7)],
	}
	if r.IntN(4) == 0 && d.device != gsql.CPU {
		v.deviceMemory = 48<<10 + d.rows<<(3+r.IntN(4))
	}
	return v
}

func (d *devices) Want(ctx context.Context, generated *generate.Query, seed uint64) (want Answer) {
	query, v := generated.SQL, d.vary(seed)
	plain := func() Answer { return d.askCPU(ctx, query, inMemory, v, gsql.Option(engine.WithRulesOff())) }
	if v.rulesOff {
		want = plain()
	}
	// Without the rules, a column that nothing reads is computed too, and may fail.
	if !v.rulesOff || want.DataError != nil || want.Declined {
		want = d.askCPU(ctx, query, inMemory, v)
	}
	if v.source != inMemory || generated.FailingKey {
		// Another source can get another plan, so that only one is spared a value that no result needs. With a
		// FailingKey, so can the same source without the rules.
		first := want
		want.Appeal = func() Answer {
			if first.DataError == nil && !generated.FailingKey && plain().DataError == nil {
				return first
			}
			return d.askCPU(ctx, query, v.source, v)
		}
	}
	return want
}

func (d *devices) askCPU(ctx context.Context, query, source string, v variation, options ...any) Answer {
	if err := d.exec(ctx, "USE "+source); err != nil {
		return Answer{Err: err}
	}
	ctx, cancel := context.WithTimeout(ctx, referenceTimeout)
	defer cancel()
	answer := Ask(ctx, d.engine, query, append(options, gsql.WithSetting("signed_zero", v.signedZero), gsql.WithSetting("timezone", v.zone), gsql.WithThreads(1))...)
	if errors.Is(answer.Err, context.DeadlineExceeded) {
		return Answer{Declined: true}
	}
	return answer
}

func (d *devices) Got(ctx context.Context, query string, seed uint64) Answer {
	d.hooks.Seed.Store(seed)
	v := d.vary(seed)
	got := d.askDevice(ctx, query, v)
	// The least that a query needs differs by device, so the limit grows until it is just enough.
	for v.deviceMemory > 0 && lacksMemory(got.Err) {
		if v.deviceMemory *= 4; v.deviceMemory > mostLimitedMemory {
			v.deviceMemory = 0
		}
		got = d.askDevice(ctx, query, v)
	}
	return got
}

func (d *devices) askDevice(ctx context.Context, query string, v variation) (got Answer) {
	settings := []string{
		fmt.Sprintf("SET signed_zero = '%s'", v.signedZero), fmt.Sprintf("SET TimeZone = '%s'", v.zone),
		fmt.Sprint("SET threads = ", v.threads), fmt.Sprint("SET batch_rows = ", v.batchRows),
	}
	if v.deviceMemory > 0 {
		settings = append(settings, fmt.Sprintf("SET gpu_memory_limit = '%d'", v.deviceMemory))
	}
	enter := []string{"USE " + v.source}
	if v.cold && v.source == inStorage {
		enter = reopenStored(d.folder)
	} else if v.cold && v.source == inParquet {
		settings = append(settings, "SET file_cache = false")
	}
	if err := d.exec(ctx, append(enter, settings...)...); err != nil {
		return Answer{Err: err}
	}
	got = Ask(ctx, d.engine, query, gsql.WithDevice(d.device), gsql.WithSetting("fallback", fmt.Sprint(d.device == gsql.CPU)))
	got.Source, got.Limited = v.source, v.deviceMemory > 0
	switch v.source {
	case inParquet:
		got.Settings = append(got.Settings, d.toParquet...)
	case inStorage:
		got.BeforeTables, got.Settings = []string{attachStored(""), "USE " + inStorage}, reopenStored("")
	}
	got.Settings = append(got.Settings, settings...)
	if err := d.exec(ctx, "RESET batch_rows; RESET gpu_memory_limit; RESET file_cache; RESET TimeZone"); err != nil {
		got.Err = err
	}
	return got
}

// lacksMemory reports a refusal that a small limit excuses.
func lacksMemory(err error) bool {
	failure, ok := errors.AsType[*gsql.Error](err)
	return ok && (failure.Kind == gsql.KindResource || failure.Kind == gsql.KindDevice && strings.Contains(failure.Message, "of device memory"))
}
