// Package worker runs each engine in a process of its own. Their memory can then be told apart, a
// first run starts from nothing, and a crash or a hang costs one query.
package worker

import (
	"time"

	"github.com/gsql/gsql/tests/bench/internal/answer"
	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
)

// Options are those of the command line that reach a worker.
type Options struct {
	Threads int

	// A query runs Runs times, or fewer if Budget is spent first. Limit bounds each run.
	Runs          int
	Budget, Limit time.Duration

	Settings       [][2]string // gsql's, as names and values
	Explain, Trace bool
	Profile        string // the start of the names of CPU profiles
}

// Task is one query on one device. The device may be [report.DuckDB], but then is for the whole job.
type Task struct {
	Query  suite.Query
	Device string
	State  report.State

	// FindReference asks DuckDB for all the right answers.
	FindReference bool
}

// Job is the work of one process. With no tasks, it generates a part of the data.
type Job struct {
	Options
	Suite  string
	Data   suite.Data
	Folder string
	Part   int
	Doctor bool   // fill the kernel cache, in place of generating data
	CopyOf string // a folder of the data as Parquet, to copy as CSV or in another layout, in place of generating it

	// Tables are loaded from files of this format. With none they are views of the Parquet files.
	Format string
	// Only, if set, is the one table that is needed.
	Only string
	// Database, if set, is where the engine keeps its tables. With no Format they are there already.
	Database string
	// Compress has DuckDB compress its tables, as it does in a database file.
	Compress bool

	Tasks []Task
	Env   []string
}

// Outcome is what became of a task. Its times count only once the caller has checked its answers.
type Outcome struct {
	report.Measurement
	Answers   [][]answer.Row // each different answer that the runs gave
	Reference *answer.Reference
}

// event is what a worker tells its parent. Each promises the next within a time.
type event struct {
	Within  time.Duration
	Loaded  *report.Measurement
	Outcome *Outcome
}
