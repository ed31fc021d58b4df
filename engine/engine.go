// Package engine wires the parser, the planner, the catalog and the executors together. It is the
// workings of the root package, and the only package that imports them all. Programs use the root package:
// the names here may change in any release.
package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/exec/cpu"
	"github.com/gsql/gsql/exec/gpu"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/planner"
)

// Engine is safe for concurrent use.
type Engine struct {
	memory    *mem.Pool
	catalog   *catalog.Catalog
	cpu       backend.Executor
	evaluator plan.Evaluator
	card, sim *gpu.Executor // each starts on first need
	warmer    warmer
	history   planner.History
	recent    recentQueries
	opened    settings.Settings // what RESET restores

	lifetime  context.Context // ends with Close
	end       context.CancelFunc
	running   sync.WaitGroup
	closeOnce sync.Once

	mutex  sync.Mutex // guards these, and orders running.Add before Close waits
	config config
	tasks  map[*task]context.CancelCauseFunc // those in progress
}

var errClosed = errors.New("the engine is closed")

// Open starts no goroutine and touches no GPU.
func Open(options []Option) (_ *Engine, err error) {
	defer sqlerr.Recover(&err)
	e := &Engine{config: config{settings: settings.Default()}, tasks: map[*task]context.CancelCauseFunc{}, cpu: cpu.New()}
	if err := e.config.apply(options, false); err != nil {
		return nil, err
	}
	e.opened = e.config.settings
	e.memory = mem.NewPool(e.opened.MemoryLimit)
	e.evaluator = cpu.Evaluator(e.memory)
	e.config.hooks.WatchHost(func() int64 { return e.memory.Used() + e.memory.Spare() })
	e.config.files.ParseType = parseType
	if e.catalog, err = catalog.New(e.memory, e.config.files); err != nil {
		e.memory.Close()
		return nil, err
	}
	e.card = gpu.New(gpu.Options{NVRTC: e.config.nvrtc, MemoryLimit: e.opened.GPUMemoryLimit, Hooks: e.config.hooks})
	e.sim = gpu.New(gpu.Options{Simulate: true, MemoryLimit: e.opened.GPUMemoryLimit, Hooks: e.config.hooks})
	e.lifetime, e.end = context.WithCancel(context.Background())
	return e, nil
}

// Close cancels the statements that are running, waits for them, and frees everything.
func (e *Engine) Close() (err error) {
	defer sqlerr.Recover(&err)
	e.closeOnce.Do(func() {
		e.mutex.Lock()
		e.end()
		for _, cancel := range e.tasks {
			cancel(errClosed)
		}
		e.mutex.Unlock()
		e.running.Wait()
		err = e.catalog.Close()
		e.card.Close()
		e.sim.Close()
		e.memory.Close()
	})
	return err
}

// Check reads every byte of a stored database, and returns what is wrong with it.
func (c *Connection) Check(ctx context.Context, path string) (damage []error) {
	err := c.newCall().within(ctx, catalog.Target{}, func(t *task) error {
		damage = t.snapshot.Check(path)
		return t.ctx.Err()
	})
	if err != nil {
		return []error{err}
	}
	return damage
}

// Finding is one part of the GPU set-up. Remedy is empty if all is well with it.
type Finding struct{ Subject, Detail, Remedy string }

// Diagnose looks for the driver, the cards and NVRTC, whose path may be empty.
func Diagnose(nvrtc string) (findings []Finding) {
	for _, finding := range gpu.New(gpu.Options{NVRTC: nvrtc}).Diagnose() {
		findings = append(findings, Finding(finding))
	}
	return findings
}

// FunctionNames lists what SQL can call, aliases and operators included.
func FunctionNames() (names []string) {
	for _, function := range planner.Functions() {
		names = append(names, function.Names...)
	}
	return names
}

func (e *Engine) set(s *statement.Set) (err error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	switch files := e.config.files; {
	case s.Name == "temp_directory" && (files.NoFiles || len(files.Folders) > 0):
		err = sqlerr.New(sqlerr.Usage, "temp_directory cannot be changed while file access is confined")
	case s.Reset:
		err = e.config.settings.Reset(s.Name, e.opened)
	default:
		err = e.config.set(s.Name, s.Value)
	}
	if !e.config.settings.FileCache || e.config.settings.MemoryLimit < e.memory.Limit() {
		e.catalog.ForgetFiles()
	}
	e.memory.SetLimit(e.config.settings.MemoryLimit)
	e.card.SetMemoryLimit(e.config.settings.GPUMemoryLimit)
	e.sim.SetMemoryLimit(e.config.settings.GPUMemoryLimit)
	return locate(err, s.Pos)
}

// locate gives an error a position, if it has none.
func locate(err error, pos sqlerr.Pos) error {
	var found *sqlerr.Error
	if !errors.As(err, &found) || found.Pos != 0 {
		return err
	}
	located := *found
	located.Pos = pos
	return &located
}
