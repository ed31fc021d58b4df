package gsql

import "github.com/gsql/gsql/engine"

// FunctionOption tells [Engine.RegisterFunction] what a func's signature does not.
type FunctionOption func(*engine.FunctionOptions)

// Deterministic promises that a function's result follows from its arguments alone, and that calling it has no effect.
// It may then be called once for many rows, or while a statement is planned, and may stand in a generated column.
// Without it a function is taken to be like random(), and queries that call it are not verified.
func Deterministic() FunctionOption {
	return func(o *engine.FunctionOptions) { o.Deterministic = true }
}

// Returns names the SQL type of a function's result, such as "DATE" or "DECIMAL(18, 2)". Results are converted to it as
// an [Appender]'s values are. It is needed for a [Decimal], a driver.Valuer and any.
func Returns(sqlType string) FunctionOption {
	return func(o *engine.FunctionOptions) { o.Returns = sqlType }
}

// RegisterFunction makes a Go func a scalar SQL function, for all of the engine's connections. It runs on the CPU, and is
// not stored in a database. The name must be neither built in nor registered.
//
// Parameters have the types that [Rows.Scan] fills, and the last may be variadic. A context.Context may come first,
// and ends when the statement is canceled. A NULL argument makes the result NULL, with no call, unless its parameter
// is a pointer other than *big.Int, a sql.Scanner such as sql.NullString, or any. The result has one of the types that
// arguments do, where nil is NULL, and an error may follow it. An error or a panic fails the statement with [KindData].
//
// The func is called from several goroutines at once. It may be called again for a row, as when a statement starts
// over, or for a row that is then dropped.
func (e *Engine) RegisterFunction(name string, goFunc any, options ...FunctionOption) error {
	var chosen engine.FunctionOptions
	for _, option := range options {
		option(&chosen)
	}
	return publicError(e.inner.RegisterFunction(name, goFunc, chosen), "")
}
