package golden

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gsql/gsql"
)

// Config says how to run a file. Its zero value runs every record, and stops at the first failure.
type Config struct {
	Options   []gsql.Option
	Sample    int           // if above 1, run only one query in this many; statements always run
	Line      int           // if set, run no query but the one whose record holds this line
	Timeout   time.Duration // if set, the limit for each record
	KeepGoing bool
	Complete  bool // write each query's answer into the file, where it is missing or differs
	Stored    bool // keep the database on disk, and reopen it after each statement that may have changed it
}

// Failure is a record that did not pass.
type Failure struct {
	Path string
	Line int
	SQL  string
	Err  error
}

func (f Failure) String() string {
	message := f.Err.Error()
	if engineErr, ok := errors.AsType[*gsql.Error](f.Err); ok && engineErr.Kind == gsql.KindInternal {
		message += "\n" + engineErr.Hint
	}
	return fmt.Sprintf("%s:%d: %.1000s\n%s", f.Path, f.Line, f.SQL, message)
}

// Result counts what a run of one file did.
type Result struct {
	Passed   int
	OnGPU    int   // queries that passed with an operator on the GPU or the simulator
	Verified int   // queries that passed and were verified
	Kernels  int64 // launched by the queries that passed
	Reopened int   // times that the database was
	Failures []Failure
}

// Run runs the file in an engine of its own. The caller first changes to the file's folder, at which
// relative paths in its SQL start.
func (f *File) Run(ctx context.Context, config Config) (result Result, err error) {
	session, err := openSession(config)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, session.close()) }()
	queries := 0
	for _, r := range f.records {
		if config.Line > 0 && r.line > config.Line {
			break
		}
		if r.isQuery {
			queries++
			if config.Sample > 1 && queries%config.Sample != 1 || r.end < config.Line {
				continue
			}
		}
		err := f.runRecord(ctx, session.engine, r, config, &result)
		if reopened, failure := session.after(ctx, r); failure != nil {
			return result, fmt.Errorf("%s:%d: reopening the database: %w", f.Path, r.line, failure)
		} else if reopened {
			result.Reopened++
		}
		if err == nil {
			result.Passed++
		} else if result.Failures = append(result.Failures, Failure{f.Path, r.line, r.sql, err}); !config.KeepGoing || ctx.Err() != nil {
			break
		}
	}
	if config.Complete {
		return result, f.save()
	}
	return result, nil
}

func (f *File) runRecord(ctx context.Context, engine *gsql.Engine, r *record, config Config, result *Result) error {
	if config.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, config.Timeout)
		defer cancel()
	}
	if !r.isQuery {
		_, err := engine.Exec(ctx, r.sql)
		if r.mustFail {
			return checkRefusal(err, strings.Join(r.expected, "\n"))
		}
		return err
	}
	rows, err := engine.Query(ctx, r.sql)
	if err != nil {
		return err
	}
	got, err := f.readAnswer(r, rows)
	if err = errors.Join(err, rows.Close()); err != nil {
		return err
	}
	if err := got.check(r.expected); err != nil && !config.Complete {
		return err
	} else if err != nil {
		if r.expected = got.lines; f.sqlite && len(got.lines) > maxListedValues {
			r.expected = []string{got.hash()}
		}
	}
	result.count(rows.Stats())
	return nil
}

func (r *Result) count(stats gsql.Stats) {
	r.Kernels += stats.Kernels
	if stats.GPUOperators > 0 {
		r.OnGPU++
	}
	if stats.Verified {
		r.Verified++
	}
}

// checkRefusal does not let a crash, a time-out or a missing feature pass for the expected error.
func checkRefusal(err error, text string) error {
	refusal, ok := errors.AsType[*gsql.Error](err)
	if !ok {
		return errors.New("the statement succeeded, but should have failed")
	}
	if text != "" {
		if !strings.Contains(refusal.Message, text) {
			return fmt.Errorf("the error does not say %q: %w", text, err)
		}
		return nil
	}
	switch refusal.Kind {
	case gsql.KindInternal, gsql.KindCanceled, gsql.KindDevice, gsql.KindMismatch, gsql.KindUnsupported, gsql.KindResource:
		return fmt.Errorf("the statement failed for the wrong reason: %w", err)
	}
	return nil
}
