package gsql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/data/govalue"
	"github.com/gsql/gsql/internal/data/types"
)

func init() { sql.Register("gsql", sqlDriver{}) }

// DB gives a database/sql handle on the engine's tables. Closing it leaves the engine open.
func (e *Engine) DB() *sql.DB { return sql.OpenDB(connector{engine: e}) }

// Into lets database/sql, which knows no lists or structs, scan one into a slice, a map or a struct, by
// the rules of [Rows.Scan].
func Into(destination any) sql.Scanner { return composite{destination} }

type composite struct{ destination any }

func (c composite) Scan(source any) error {
	if err := govalue.ScanNatural(c.destination, source); err != nil {
		return usageError("%w", err)
	}
	return nil
}

type sqlDriver struct{}

// OpenConnector makes the one engine that a sql.DB's connections share.
func (sqlDriver) OpenConnector(source string) (driver.Connector, error) {
	engine, err := openSource(source)
	if err != nil {
		return nil, err
	}
	return connector{engine: engine, owner: true}, nil
}

func (sqlDriver) Open(source string) (driver.Conn, error) {
	engine, err := openSource(source)
	if err != nil {
		return nil, err
	}
	return &connection{Conn: &Conn{engine.runner}, owned: engine}, nil
}

func openSource(source string) (*Engine, error) {
	var options []Option
	for pair := range strings.FieldsFuncSeq(source, func(c rune) bool { return c == '&' || c == ';' }) {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, usageError("a data source name is settings, as in database=shop.gsql&threads=4, and %q is not one", pair)
		}
		switch name, value = strings.TrimSpace(name), strings.TrimSpace(value); strings.ToLower(name) {
		case "database":
			options = append(options, WithDatabase(value))
		case "read_only":
			on, err := strconv.ParseBool(value)
			if err != nil {
				return nil, usageError("read_only is true or false, and not %q", value)
			}
			options = append(options, Option(engine.WithReadOnly(on)))
		default:
			options = append(options, WithSetting(name, value))
		}
	}
	return Open(options...)
}

type connector struct {
	engine *Engine
	owner  bool
}

func (c connector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.engine.Connect()
	if err != nil {
		return nil, err
	}
	return &connection{Conn: conn}, nil
}

func (connector) Driver() driver.Driver { return sqlDriver{} }

func (c connector) Close() error {
	if c.owner {
		return c.engine.Close()
	}
	return nil
}

type connection struct {
	*Conn
	owned *Engine // if it has no connector

	justBegun bool // no transaction was open before the latest statement
	pooled    bool // the open transaction has been in the pool
}

func (c *connection) Close() error {
	if c.owned != nil {
		return c.owned.Close()
	}
	return c.Conn.Close()
}

// ResetSession keeps the connection's temporary tables. Its presence tells database/sql that a rollback does too.
func (*connection) ResetSession(context.Context) error { return nil }

// IsValid is called as the connection goes back to the pool. A transaction that was abandoned on a sql.Conn is rolled back,
// or it would take in the next user's statements. One from db.Exec("BEGIN") comes back at once, and is meant to last.
func (c *connection) IsValid() bool {
	open := c.inner.InTransaction()
	if c.pooled = open && (c.pooled || c.justBegun); open && !c.pooled {
		return c.inner.End(context.Background(), false) == nil
	}
	return true
}

func (c *connection) Prepare(sql string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), sql)
}

func (c *connection) PrepareContext(ctx context.Context, sql string) (driver.Stmt, error) {
	statement, err := c.prepare(ctx, sql)
	if err != nil {
		return nil, err
	}
	return driverStatement{statement, c}, nil
}

func (c *connection) Begin() (driver.Tx, error) {
	return c.BeginTx(context.Background(), driver.TxOptions{})
}

// BeginTx gives snapshot isolation, which serves for any weaker level too.
func (c *connection) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if level := sql.IsolationLevel(options.Isolation); level > sql.LevelSnapshot {
		return nil, &Error{Kind: KindUnsupported, Message: "the isolation level " + level.String() + " is not supported: gsql has snapshot isolation"}
	}
	tx, err := c.begin(ctx, options.ReadOnly, true)
	if err != nil {
		return nil, err
	}
	return tx, nil
}

// CheckNamedValue lets every argument through as it is, Options included.
func (*connection) CheckNamedValue(*driver.NamedValue) error { return nil }

type driverStatement struct {
	statement  *Statement
	connection *connection
}

func (driverStatement) Close() error { return nil }

// NumInput leaves the count unchecked, since an Option is an argument too.
func (driverStatement) NumInput() int { return -1 }

var errNeedsContext = errors.New("gsql: call ExecContext or QueryContext")

func (driverStatement) Exec([]driver.Value) (driver.Result, error) { return nil, errNeedsContext }

func (driverStatement) Query([]driver.Value) (driver.Rows, error) { return nil, errNeedsContext }

func (s driverStatement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	s.connection.justBegun = !s.connection.inner.InTransaction()
	stats, err := s.statement.Exec(ctx, plainArguments(args)...)
	if err != nil {
		return nil, err
	}
	return driver.RowsAffected(stats.Rows), nil
}

func (s driverStatement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	s.connection.justBegun = !s.connection.inner.InTransaction()
	rows, err := s.statement.Query(ctx, plainArguments(args)...)
	if err != nil {
		return nil, err
	}
	return driverRows{rows}, nil
}

func plainArguments(args []driver.NamedValue) []any {
	values := make([]any, len(args))
	for i, arg := range args {
		if values[i] = arg.Value; arg.Name != "" {
			values[i] = sql.Named(arg.Name, arg.Value)
		}
	}
	return values
}

type driverRows struct{ rows *Rows }

func (r driverRows) Columns() []string {
	names := make([]string, len(r.rows.cursor.Fields))
	for i, field := range r.rows.cursor.Fields {
		names[i] = field.Name
	}
	return names
}

func (r driverRows) Close() error { return r.rows.Close() }

func (r driverRows) Next(values []driver.Value) error {
	if !r.rows.Next() {
		if err := r.rows.Err(); err != nil {
			return err
		}
		return io.EOF
	}
	for i := range values {
		if r.columnType(i).ID != types.ListID {
			values[i] = govalue.Standard(r.rows.layout.Value(r.rows.row, i))
		} else if err := govalue.Scan((*any)(&values[i]), r.rows.layout, r.rows.row, i, r.rows.cursor.Err); err != nil {
			return publicError(err, r.rows.sql)
		}
	}
	return nil
}

func (r driverRows) columnType(index int) types.Type { return r.rows.cursor.Fields[index].Type }

func (r driverRows) ColumnTypeDatabaseTypeName(index int) string {
	if r.columnType(index).ID == types.DecimalID {
		return "DECIMAL"
	}
	return r.columnType(index).String()
}

func (r driverRows) ColumnTypePrecisionScale(index int) (precision, scale int64, ok bool) {
	t := r.columnType(index)
	return int64(t.Precision), int64(t.Scale), t.ID == types.DecimalID
}

func (r driverRows) ColumnTypeScanType(index int) reflect.Type {
	return govalue.StandardType(r.columnType(index))
}
