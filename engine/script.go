package engine

import (
	"context"
	"slices"
	"time"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser"
)

// Script is parsed SQL. It is immutable, and is bound anew each time it runs, so it always sees the
// present tables and their statistics.
type Script struct {
	Text       string
	statements []ast.Statement
	parameters [][]string // the names of each statement's, which may be empty
}

// Parse reads one or more statements.
func Parse(ctx context.Context, sql string) (*Script, error) {
	statements, err := parse(ctx, sql)
	if err != nil {
		return nil, err
	}
	script := &Script{Text: sql, statements: statements, parameters: make([][]string, len(statements))}
	for i, each := range statements {
		script.parameters[i] = ast.Parameters(each)
	}
	return script, nil
}

// parse leaves the parsing of a long text to end in the background if the context ends first, since
// vitess cannot be interrupted.
func parse(ctx context.Context, sql string) ([]ast.Statement, error) {
	const long = 64 << 10
	if len(sql) < long || ctx.Done() == nil {
		return parser.Parse(sql)
	}
	if ctx.Err() != nil {
		return nil, cancellation(ctx)
	}
	var statements []ast.Statement
	done := make(chan error, 1)
	go func() {
		var err error
		statements, err = parser.Parse(sql)
		done <- err
	}()
	select {
	case err := <-done:
		return statements, err
	case <-ctx.Done():
		return nil, cancellation(ctx)
	}
}

// Request is one run of a script.
type Request struct {
	Arguments []value.Value
	Named     map[string]value.Value // by names in lower case
	Options   []Option
	AsRows    bool // deliver the result as one column of rows, in the layout of package rowformat
}

// Run executes each statement in turn, and returns the last one's result. It waits for the first
// batch, so that most errors come from here.
func (c *Connection) Run(ctx context.Context, script *Script, request Request) (_ *Cursor, err error) {
	defer sqlerr.Recover(&err)
	call := c.newCall()
	cursor, left, err := call.run(ctx, script, request)
	if call.began && slices.ContainsFunc(left, isTransaction) { // the script meant to end it
		call.transaction.Rollback()
	} else if refusal := call.keepTransaction(); refusal != nil && err == nil {
		cursor.Close()
		return nil, refusal
	}
	return cursor, err
}

func isTransaction(parsed ast.Statement) bool {
	_, is := parsed.(*ast.Transaction)
	return is
}

// run also returns, after an error, the statements that it did not complete.
func (c *call) run(ctx context.Context, script *Script, request Request) (cursor *Cursor, left []ast.Statement, err error) {
	arguments, err := script.arguments(request)
	if err != nil {
		return nil, nil, err
	}
	cursor = &Cursor{}
	for i, parsed := range script.statements {
		if err := cursor.Discard(); err != nil {
			return nil, script.statements[i:], err
		}
		each := request
		each.Arguments = arguments[i]
		each.AsRows = request.AsRows && i == len(script.statements)-1
		if cursor, err = c.runStatement(ctx, parsed, each); err != nil {
			return nil, script.statements[i:], err
		}
	}
	return cursor, nil, nil
}

func (c *call) runStatement(ctx context.Context, parsed ast.Statement, request Request) (*Cursor, error) {
	started := time.Now()
	parsed, execute, err := c.session.prepared(parsed)
	if err != nil {
		return nil, err
	}
	in := c.transaction
	if isTransaction(parsed) {
		in = nil
	}
	t, err := c.begin(ctx, in, target(parsed), request.Options)
	if err != nil {
		return nil, err
	}
	cursor := &Cursor{task: t, started: started, parsed: parsed, executes: execute, request: request}
	if err := cursor.start(); err != nil {
		return nil, err
	}
	return cursor, nil
}

// parseType reads a type's name as the parser reads it in a cast.
func parseType(name string) (t types.Type, err error) {
	const prefix = "SELECT NULL::"
	statements, err := parser.Parse(prefix + name)
	if err == nil && len(statements) == 1 {
		ast.Inspect(statements[0], func(node ast.Node) bool {
			if cast, ok := node.(*ast.Cast); ok {
				t = cast.Type
			}
			return true
		})
		// Anything after the type would show when the statement is printed.
		if ast.Format(statements[0]) == "SELECT "+ast.Format(&ast.Cast{Operand: &ast.Literal{}, Type: t}) {
			return t, nil
		}
	}
	return t, sqlerr.New(sqlerr.Type, "%q is not a type that gsql has", name)
}
