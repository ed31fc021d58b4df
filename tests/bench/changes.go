package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/tests/bench/internal/duck"
	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
	"github.com/gsql/gsql/tests/internal/large"
)

const (
	changeRuns = 101
	queryRuns  = 21
)

// The states of the changes suite say where the table is, and whether its keys ascend.
var changeStates = []struct {
	state             report.State
	stored, scattered bool
}{{"memory", false, false}, {"memory-scattered", false, true}, {"stored", true, false}, {"stored-scattered", true, true}}

// runChanges times changes to a table with a primary key, and queries between them.
func (s *session) runChanges(ctx context.Context, chosen suite.Suite) error {
	folder, err := s.scratchFolder(chosen)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	for _, each := range changeStates {
		s.heading(chosen.Name() + " " + string(each.state))
		r := &changesRun{session: s, suite: chosen, state: each.state, scattered: each.scattered}
		if each.stored {
			r.path = filepath.Join(folder, string(each.state))
			r.measure("two_syncs", "cpu", changeRuns, func() (float64, error) { return twoSyncs(r.path + ".sync") })
		}
		if s.timeDuckDB {
			err = errors.Join(err, r.inDuckDB(ctx))
		}
		err = errors.Join(err, r.inGSQL(ctx))
	}
	return err
}

// twoSyncs is what a commit waits for the disk: it writes its pages, and then the one that names them.
func twoSyncs(path string) (seconds float64, err error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return 0, err
	}
	const page = 4096
	start := time.Now()
	for i := int64(0); i < 2 && err == nil; i++ {
		_, err = file.WriteAt(make([]byte, page), i*page)
		err = errors.Join(err, file.Sync())
	}
	return time.Since(start).Seconds(), errors.Join(err, file.Close())
}

type changesRun struct {
	*session
	suite     suite.Suite
	state     report.State
	path      string // of the database, less its extension; empty for one in memory
	scattered bool
}

func (r *changesRun) measure(name, device string, runs int, run func() (float64, error)) {
	m := report.Measurement{Suite: r.suite.Name(), State: r.state, Query: name, Device: device}
	for range runs {
		seconds, err := run()
		if m.Seconds = append(m.Seconds, seconds); err != nil {
			m.Seconds, m.Failure = nil, err.Error()
			break
		}
	}
	r.record(m)
}

// change loads the table, and times the upsert and then one-row changes.
func (r *changesRun) change(ctx context.Context, db large.Database, device, extension string) (accounts *large.Accounts, err error) {
	if r.path != "" {
		if err := db.Exec(ctx, large.Attach(r.path+extension)); err != nil {
			return nil, err
		}
	}
	start := time.Now()
	if accounts, err = large.LoadAccounts(ctx, db, int64(r.suite.Data.Size), r.scattered); err != nil {
		return nil, err
	}
	r.measure("load", device, 1, func() (float64, error) { return time.Since(start).Seconds(), nil })
	r.measure("upsert", device, 1, func() (float64, error) { return accounts.Upsert(ctx) })
	for _, name := range large.OneRowChanges {
		r.measure(name, device, changeRuns, func() (float64, error) { return accounts.Change(ctx, name) })
	}
	_, err = accounts.Query(ctx)
	return accounts, err
}

type duckDatabase struct{ *duck.DB }

func (db duckDatabase) Number(ctx context.Context, query string) (int64, error) {
	values, err := db.Strings(ctx, query)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(values[0], 10, 64)
}

func (r *changesRun) inDuckDB(ctx context.Context) error {
	db, err := duck.Open()
	if err != nil {
		return err
	}
	if err = db.Exec(ctx, fmt.Sprint("SET threads = ", r.Threads)); err == nil {
		_, err = r.change(ctx, duckDatabase{db}, report.DuckDB, ".duckdb")
	}
	fmt.Println("ms in DuckDB")
	return errors.Join(err, db.Close())
}

func (r *changesRun) inGSQL(ctx context.Context) (err error) {
	options := []gsql.Option{gsql.WithThreads(r.Threads), gsql.WithDevice(gsql.CPU)}
	for _, setting := range r.Settings {
		options = append(options, gsql.WithSetting(setting[0], setting[1]))
	}
	opened, err := gsql.Open(options...)
	if err != nil {
		return err
	}
	engine := large.Engine{Engine: opened}
	defer func() { err = errors.Join(err, engine.Close()) }()
	_, err = r.change(ctx, engine, "cpu", ".gsql")
	for i := 0; i < len(r.devices) && err == nil; i++ {
		err = r.queryAroundChanges(ctx, engine, r.devices[i])
	}
	return err
}

// queryAroundChanges times a query on a fresh table, then straight after each of many changes, and then at rest again.
// The changes run on the CPU, as they do under the auto device.
func (r *changesRun) queryAroundChanges(ctx context.Context, engine large.Engine, device string) error {
	use := func(device string) error { return engine.Exec(ctx, "SET device = "+suite.Quote(device)) }
	if err := use("cpu"); err != nil {
		return err
	}
	accounts, err := large.LoadAccounts(ctx, engine, int64(r.suite.Data.Size), r.scattered)
	if err = errors.Join(err, use(device)); err != nil {
		return err
	}
	query := func() (float64, error) { return accounts.Query(ctx) }
	rested := func(name string) {
		const settling = time.Second // for uploads, and for kernels that are compiled in the background
		for start := time.Now(); time.Since(start) < settling; {
			if _, err := query(); err != nil {
				break // measure reports it
			}
		}
		r.measure(name, device, queryRuns, query)
	}
	rested("query_before")
	for _, name := range large.OneRowChanges {
		r.measure("query_after_"+name, device, queryRuns, func() (float64, error) {
			err := use("cpu")
			if err == nil {
				_, err = accounts.Change(ctx, name)
			}
			if err = errors.Join(err, use(device)); err != nil {
				return 0, err
			}
			return query()
		})
	}
	rested("query_again")
	return nil
}
