package worker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/gsql/gsql/tests/bench/internal/report"
)

// Command is the argument that makes the program call [Serve].
const Command = "worker"

// grace is how long past its promise a worker may be silent.
const grace = 5 * time.Second

// Generate runs a job that has no tasks.
func Generate(ctx context.Context, job Job) error {
	return spawn(ctx, job, func(event) {})
}

// Run gives each task's outcome to done, in order. When a worker dies or hangs, that task fails and a
// new worker takes the rest. It returns the time of loading, and an error if the tables did not load.
func Run(ctx context.Context, job Job, done func(Task, Outcome)) (load report.Measurement, err error) {
	for len(job.Tasks) > 0 {
		loaded := false
		err := spawn(ctx, job, func(e event) {
			if e.Loaded != nil {
				load, loaded = *e.Loaded, true
			}
			if e.Outcome != nil {
				done(job.Tasks[0], *e.Outcome)
				job.Tasks = job.Tasks[1:]
			}
		})
		if !loaded || ctx.Err() != nil {
			return load, cmp.Or(ctx.Err(), err)
		}
		if err != nil && len(job.Tasks) > 0 {
			failed := job.blank(job.Tasks[0])
			failed.Failure = err.Error()
			done(job.Tasks[0], failed)
			job.Tasks = job.Tasks[1:]
		}
	}
	return load, nil
}

func (j Job) blank(task Task) Outcome {
	return Outcome{Measurement: report.Measurement{Suite: j.Suite, State: task.State, Query: task.Query.Name, Device: task.Device}}
}

func spawn(ctx context.Context, job Job, handle func(event)) error {
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(job); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, self, Command)
	command.Stdin, command.Stderr, command.Env = &input, os.Stderr, append(os.Environ(), job.Env...)
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	var hung atomic.Bool
	watchdog := time.AfterFunc(preparationLimit, func() { hung.Store(command.Process.Kill() == nil) })
	defer watchdog.Stop()
	for decoder := gob.NewDecoder(output); ; {
		var e event
		if decoder.Decode(&e) != nil {
			break
		}
		handle(e)
		watchdog.Reset(e.Within + grace)
	}
	err = command.Wait()
	switch {
	case hung.Load():
		return errors.New("it hung, and its process was killed")
	case err != nil:
		return fmt.Errorf("the process ended: %w", err)
	}
	return nil
}
