// Package gsql is an embedded SQL engine that runs queries on an NVIDIA GPU where that pays, and on
// all the CPU's cores otherwise. It needs no cgo, and loads CUDA only when a query first uses it.
//
//	engine, err := gsql.Open()
//	defer engine.Close()
//	rows, err := engine.Query(ctx, "SELECT city, sum(fare) FROM 'trips.parquet' WHERE fare > ? GROUP BY city", 10)
//
// Results stream, as [Rows] or as Arrow batches. Every error is an [*Error].
//
// # Arguments
//
// A statement's ? or $1 parameters take nil, booleans, integers, floats, strings, []byte, time.Time
// (a TIMESTAMP in UTC), time.Duration, *big.Int, [Decimal], [Interval], slices of these (a LIST),
// pointers to these, and any driver.Valuer. An [Option] among the arguments fills no parameter: it
// applies to that call alone. [sql.Named] gives the value of a $name parameter.
//
// # database/sql
//
// The package registers the driver "gsql". Its data source name is settings, with database and read_only, as in
// sql.Open("gsql", "database=shop.gsql&threads=4"). All connections of one sql.DB share one engine, and each
// is a [Conn] of it.
//
// # A program that uses glog
//
// The SQL parser imports github.com/golang/glog, whose flags (-v among them) would clash with a
// program's own. They are therefore kept off the default flag set, for the whole program.
package gsql

import (
	"context"
	"database/sql"
	"strings"

	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/data/govalue"
	"github.com/gsql/gsql/internal/data/value"
)

// Engine holds databases and runs statements. It is safe for concurrent use: each statement
// sees a snapshot, and either happens wholly or changes nothing. SET applies to the whole engine.
//
// Its own methods share one connection, with its temporary tables and any transaction that a BEGIN leaves open.
// [Engine.Connect] makes another, and [Engine.Begin] a transaction that no other goroutine is drawn into.
type Engine struct{ runner }

// runner has the methods that an Engine, a Conn and a Tx share.
type runner struct{ inner *engine.Connection }

// Open makes an engine. It has no tables, unless [WithDatabase] names a database that does.
func Open(options ...Option) (*Engine, error) {
	converted := make([]engine.Option, len(options))
	for i, option := range options {
		converted[i] = engine.Option(option)
	}
	inner, err := engine.Open(converted)
	if err != nil {
		return nil, publicError(err, "")
	}
	own, err := inner.Connect()
	return &Engine{runner{own}}, publicError(err, "")
}

// Check reads every byte of a stored database, without changing it. It returns an error for each damaged table or column, or
// for whatever kept it from looking, and none if all is well.
func Check(ctx context.Context, path string, options ...Option) (damage []error) {
	checker, err := Open(options...)
	if err != nil {
		return []error{err}
	}
	defer func() { _ = checker.Close() }() // it wrote nothing
	for _, each := range checker.inner.Check(ctx, path) {
		damage = append(damage, publicError(each, ""))
	}
	return damage
}

// Close cancels any statements that are running, waits for them, rolls back open transactions, and frees the databases and the GPU.
func (e *Engine) Close() error { return publicError(e.inner.Close(), "") }

// Query runs statements separated by semicolons, and returns the rows of the last. It stops at the
// first that fails. A statement with no result gives Rows with no columns.
func (e runner) Query(ctx context.Context, sql string, args ...any) (*Rows, error) {
	statement, err := e.prepare(ctx, sql)
	if err != nil {
		return nil, err
	}
	return statement.Query(ctx, args...)
}

// Exec is Query for a caller that wants no rows. It still computes them, and brings them to host memory.
func (e runner) Exec(ctx context.Context, sql string, args ...any) (Stats, error) {
	statement, err := e.prepare(ctx, sql)
	if err != nil {
		return Stats{}, err
	}
	return statement.Exec(ctx, args...)
}

// Statement is parsed SQL. It is planned anew for each run, with the arguments and the tables of that
// moment. It is safe for concurrent use, and holds nothing that needs closing.
type Statement struct {
	engine *engine.Connection
	script *engine.Script
}

// Prepare parses SQL to run later. Names are looked up when it runs.
func (e runner) Prepare(sql string) (*Statement, error) { return e.prepare(context.Background(), sql) }

func (e runner) prepare(ctx context.Context, sql string) (*Statement, error) {
	script, err := e.inner.Prepare(ctx, sql)
	if err != nil {
		return nil, publicError(err, sql)
	}
	return &Statement{engine: e.inner, script: script}, nil
}

// Query is [Engine.Query].
func (s *Statement) Query(ctx context.Context, args ...any) (*Rows, error) {
	cursor, err := s.run(ctx, args, true)
	if err != nil {
		return nil, err
	}
	return newRows(cursor, s.script.Text), nil
}

// Exec is [Engine.Exec].
func (s *Statement) Exec(ctx context.Context, args ...any) (Stats, error) {
	cursor, err := s.run(ctx, args, false)
	if err != nil {
		return Stats{}, err
	}
	err = cursor.Discard()
	return Stats(cursor.Stats()), publicError(err, s.script.Text)
}

func (s *Statement) run(ctx context.Context, args []any, asRows bool) (*engine.Cursor, error) {
	request := engine.Request{AsRows: asRows}
	for _, arg := range args {
		if option, ok := arg.(Option); ok {
			request.Options = append(request.Options, engine.Option(option))
			continue
		}
		if named, ok := arg.(sql.NamedArg); ok {
			if err := addNamed(&request, named); err != nil {
				return nil, err
			}
			continue
		}
		converted, err := govalue.FromGo(arg)
		if err != nil {
			return nil, usageError("argument %d: %w", len(request.Arguments)+1, err)
		}
		request.Arguments = append(request.Arguments, converted)
	}
	cursor, err := s.engine.Run(ctx, s.script, request)
	return cursor, publicError(err, s.script.Text)
}

func addNamed(request *engine.Request, arg sql.NamedArg) (err error) {
	name := strings.ToLower(arg.Name)
	if _, repeated := request.Named[name]; repeated || name == "" {
		return usageError("argument %q is given twice, or has no name", arg.Name)
	}
	if request.Named == nil {
		request.Named = map[string]value.Value{}
	}
	if request.Named[name], err = govalue.FromGo(arg.Value); err != nil {
		return usageError("argument %q: %w", arg.Name, err)
	}
	return nil
}

// Table describes a table or a view.
type Table struct {
	Database, Schema string
	Name             string
	View             bool
	Columns          []Column
	SQL              string // the CREATE statement that defines it
}

// Tables lists the tables and views by database, schema and name.
func (e runner) Tables(ctx context.Context) ([]Table, error) {
	definitions, err := e.inner.Definitions(ctx)
	tables := make([]Table, len(definitions))
	for i, d := range definitions {
		tables[i] = Table{Database: d.Database, Schema: d.Schema, Name: d.Name, View: d.IsView(), Columns: publicColumns(d.Fields()), SQL: d.Script()}
	}
	return tables, publicError(err, "")
}
