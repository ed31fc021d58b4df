package engine

import (
	"errors"
	"time"

	"github.com/gsql/gsql/exec"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
	"github.com/gsql/gsql/planner"
)

// execute does all of a statement's work, except that it leaves a result's rows in c.stream.
func (c *Cursor) execute() (err error) {
	defer sqlerr.Recover(&err)
	t, parsed, request := c.task, c.parsed, c.request
	context := t.bindContext(c.started, request.Arguments)
	context.Execute = c.executes
	t.findAhead(parsed)
	bound, err := t.bind(parsed, context)
	if err != nil {
		return err
	}
	if t.snapshot.ReadsPipe() {
		if err := t.snapshot.Confirm(); err != nil {
			return err
		}
	}
	c.stats.Statement = verb(parsed)
	switch s := bound.(type) {
	case *statement.Explain:
		return c.explain(s)
	case *statement.Export:
		return c.export(s)
	case *statement.Import:
		return c.importDatabase(s)
	case *statement.CopyDatabase:
		return c.copyDatabase(s)
	}
	_, isQuery := bound.(*statement.Query)
	rows, fields, err := c.prepare(bound, isQuery && request.AsRows, false)
	if err != nil {
		return err
	}
	if isQuery {
		c.Fields, c.stream = types.ShownIn(fields, c.task.config.settings.TimeZone), rows
		return nil
	}
	c.stats.Rows, err = t.applyOrRetry(bound, rows, fields)
	if changed, ok := bound.(*statement.Change); ok && changed.Returned > 0 && err == nil {
		c.give(fields[len(fields)-changed.Returned:], t.returned)
		c.stats.Rows, t.returned = 0, nil // a result is counted as it is read
	}
	return err
}

// step runs a statement as a part of the cursor's own.
func (c *Cursor) step(parsed ast.Statement) error {
	c.task.config.settings.Device = settings.CPU // to start again after the GPU failed would undo the earlier steps
	part := &Cursor{task: c.task, started: c.started, parsed: parsed}
	err := part.execute()
	if err == nil && part.stream != nil {
		_, err = count(part.stream)
	}
	if part.running != nil {
		part.running.Close()
	}
	c.stats.Rows += part.stats.Rows
	if failed, ok := errors.AsType[*sqlerr.Error](err); ok { // a place within the step is not one in the user's text
		moved := *failed
		moved.Pos = c.parsed.Position()
		return &moved
	}
	return err
}

func (t *task) bindContext(now time.Time, arguments []value.Value) statement.Context {
	if t.transaction != nil {
		now = t.transaction.Began
	}
	return statement.Context{
		Catalog: t.snapshot, Settings: t.config.settings, Evaluator: t.evaluator.Within(t.ctx), ParseType: parseType, Compute: t.compute,
		Parse:   func(sql string) ([]ast.Statement, error) { return parse(t.ctx, sql) },
		Session: &t.session.Session, Getenv: t.config.getenv, Functions: t.config.functions,
		LocalTimestamps: t.config.host != nil, FindFrame: t.findFrame(),
		Parameters: arguments, Now: now, Draws: &t.draws, SettleOrder: t.config.settings.Verify,
	}
}

func (t *task) bind(parsed ast.Statement, context statement.Context) (statement.Statement, error) {
	if t.config.partitioning.Source != "" {
		return planner.BindPartitioned(parsed, context, t.config.partitioning)
	}
	return planner.Bind(parsed, context)
}

func verb(parsed ast.Statement) string {
	switch parsed.(type) {
	case *ast.CreateTable, *ast.CreateView, *ast.CreateIndex, *ast.CreateSchema, *ast.CreateSequence, *ast.CreateMacro, *ast.CreateType, *ast.CreateSecret:
		return "CREATE"
	case *ast.Prepare:
		return "PREPARE"
	case *ast.Deallocate:
		return "DEALLOCATE"
	case *ast.Drop, *ast.DropSecret:
		return "DROP"
	case *ast.Insert:
		return "INSERT"
	case *ast.Update:
		return "UPDATE"
	case *ast.Delete:
		return "DELETE"
	case *ast.Merge:
		return "MERGE"
	case *ast.Alter:
		return "ALTER"
	case *ast.Comment:
		return "COMMENT"
	case *ast.Analyze:
		return "ANALYZE"
	case *ast.Export:
		return "EXPORT"
	case *ast.Import:
		return "IMPORT"
	case *ast.CopyTo, *ast.CopyFrom, *ast.CopyDatabase:
		return "COPY"
	case *ast.Set, *ast.SetVariable:
		return "SET"
	case *ast.Explain:
		return "EXPLAIN"
	}
	return "SELECT"
}

// prepare plans a statement's query, if it has one, and returns its rows, not yet computed.
func (c *Cursor) prepare(bound statement.Statement, asRows, detailed bool) (backend.Stream, []types.Field, error) {
	t, query := c.task, bound.Plan()
	if query == nil {
		return nil, nil, nil
	}
	var fields []types.Field
	for i, column := range query.Root.Output() {
		fields = append(fields, types.Field{Name: column.Name, Type: column.Type})
		if i < len(query.Names) {
			fields[i].Name = query.Names[i]
		}
	}
	chosen := t.config.settings
	if _, isQuery := bound.(*statement.Query); !isQuery {
		chosen.Fallback = true
	}
	planning := planner.Options{Settings: chosen, Evaluator: t.evaluator.Within(t.ctx), History: &t.history, ToRows: asRows, RulesOff: t.config.rulesOff}
	running := exec.Options{Settings: chosen, Memory: t.memory, Evaluator: t.evaluator, CPU: t.cpu, Detailed: detailed, OnCPU: planner.OnCPU}
	running.Disk, running.Restarted = t.config.files.Layer.Over(vfs.Disk), t.draws.Rewind
	if t.config.hooks != nil {
		running.FreeMemory = t.config.hooks.FreeHostMemory.Load()
	}
	switch chosen.Device {
	case settings.Auto, settings.GPU:
		planning.Accelerator, running.GPU = t.card, t.card
	case settings.Sim:
		planning.Accelerator, running.GPU = t.sim, t.sim
	}
	if c.mayWarm() {
		planning.Warm = func(scans []*plan.Scan) { t.warm(warming{scans: scans, asked: true}) }
	}
	placed, err := planner.Plan(query, planning)
	if err != nil {
		return nil, nil, err
	}
	c.prepareGPU(bound, placed)
	c.stats.PlanTime = time.Since(c.started)
	c.running, c.report = exec.Start(t.ctx, placed, running)
	t.onFinish(c.running.Close)
	if t.config.onProgress != nil {
		c.progress.follow(c.report)
	}
	return c.running, fields, nil
}

// applyOrRetry is apply, once more on the CPU if the GPU fails partway and nothing has been seen yet.
func (t *task) applyOrRetry(bound statement.Statement, rows backend.Stream, fields []types.Field) (int64, error) {
	affected, err := t.apply(bound, rows, fields)
	if restarter, ok := rows.(backend.Restarter); ok && err != nil && t.snapshot.Undo() && restarter.Restart(err) {
		return t.apply(bound, rows, fields)
	}
	return affected, err
}

// apply carries out a statement that has no result, and counts the rows that it affects.
func (t *task) apply(bound statement.Statement, rows backend.Stream, fields []types.Field) (int64, error) {
	if rows != nil {
		rows = confirmedRows{rows, t.snapshot}
	} else if err := t.snapshot.Confirm(); err != nil {
		return 0, err
	}
	switch s := bound.(type) {
	case *statement.Query:
		return count(rows)
	case *statement.Create:
		created, err := t.snapshot.Create(s.Definition, s.OnConflict, rows)
		return created, locateName(err, s.Pos)
	case *statement.Drop:
		return 0, locate(t.snapshot.Drop(s.Kind, s.Name, s.Cascade), s.Pos)
	case *statement.Define:
		return 0, locate(t.snapshot.Define(s.Object, s.OnConflict), s.Pos)
	case *statement.Rename:
		return 0, locate(t.snapshot.Rename(s.Name, s.To), s.Pos)
	case *statement.Alter:
		return 0, t.alter(s, rows)
	case *statement.Change:
		return t.change(s, rows)
	case *statement.CopyTo:
		return t.snapshot.Write(s.File, fields, rows)
	case *statement.Set:
		if isSearchPath(s.Name) {
			return 0, t.setSearchPath(s)
		}
		return 0, t.set(s)
	case *statement.CreateSecret:
		return 0, t.snapshot.CreateSecret(s.Secret, s.OnConflict)
	case *statement.DropSecret:
		return 0, t.snapshot.DropSecret(s.Name, s.IfExists)
	case *statement.Remember:
		s.Apply()
		return 0, nil
	case *statement.Nothing:
		return 0, nil
	}
	return 0, sqlerr.New(sqlerr.Internal, "internal error: cannot execute a %T", bound)
}

func locateName(err error, pos sqlerr.Pos) error {
	if sqlerr.Is(err, sqlerr.Name) {
		return locate(err, pos)
	}
	return err
}

func count(rows backend.Stream) (total int64, err error) {
	for {
		next, err := rows.Next()
		if next == nil {
			return total, err
		}
		total += int64(next.Rows)
		next.Release()
	}
}
