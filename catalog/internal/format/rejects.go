package format

import (
	"context"
	"math"
	"strings"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Screened is a File that may leave out bad rows. It finds them all before any scan, so which they are does not depend
// on the columns that a statement reads, nor on how often or on how many threads it reads them.
type Screened interface {
	// Screen finds any that depend on what Share decided. It is called once, after Share.
	Screen(ctx context.Context, resources parallel.Resources) error

	// Rejects is nil if a bad row is an error.
	Rejects() *Rejects
}

// Leniency is the options that let a statement leave out bad rows.
type Leniency struct {
	Table, ScansTable string // empty unless the rows are to be stored
	Limit             int    // on how many are stored

	held atomic.Int64
}

// Rejects is the bad rows of one file.
type Rejects struct {
	*Leniency
	Count  int64
	Stored []Reject // in the file's order
}

// Reject is one bad row.
type Reject struct {
	Line                 int // its first, from 1
	Fault                Fault
	Column, Reason, Text string // the column is empty if the whole row is at fault
}

// Fault is what is wrong with a row. Those of CSV have DuckDB's names.
type Fault string

// The faults.
const (
	BadValue       Fault = "CAST"
	MissingColumns Fault = "MISSING COLUMNS"
	TooManyColumns Fault = "TOO MANY COLUMNS"
	BadQuote       Fault = "UNQUOTED VALUE"
	BadEncoding    Fault = "INVALID ENCODING"
	BadJSON        Fault = "MALFORMED JSON"
)

// ReadLeniency returns nil if a bad row is to be an error.
func ReadLeniency(options *Options) *Leniency {
	l := &Leniency{
		Table:      options.String("reject_errors", "rejects_table"),
		ScansTable: options.String("reject_scans", "rejects_scan"),
		Limit:      options.Int(0, 0, math.MaxInt, "rejects_limit"),
	}
	named := options.Has("rejects_table") || options.Has("rejects_scan")
	stores := options.Bool(named, "store_rejects")
	ignores := options.Bool(stores, "ignore_errors")
	switch {
	case stores && !ignores:
		options.Fail(sqlerr.Usage, "store_rejects leaves out bad rows, so ignore_errors cannot be false")
	case !stores && (named || l.Limit > 0):
		options.Fail(sqlerr.Usage, "the options rejects_table, rejects_scan and rejects_limit need store_rejects = true")
	case l.Table == "" || l.ScansTable == "" || strings.EqualFold(l.Table, l.ScansTable):
		options.Fail(sqlerr.Usage, "the options rejects_table and rejects_scan must name two tables")
	case !ignores:
		return nil
	case !stores:
		return &Leniency{}
	case l.Limit == 0:
		l.Limit = math.MaxInt
	}
	return l
}

// Hold counts what a statement's bad rows take of the Go heap, or with a negative size no longer take.
func (l *Leniency) Hold(pool *mem.Pool, size int64) error {
	if l.held.Add(size) > pool.Limit()/2 {
		return sqlerr.New(sqlerr.Resource, "out of memory: the bad rows take over half of memory_limit; check the options, or store fewer with rejects_limit")
	}
	return nil
}
