// Package report holds the benchmark's results, and shows them as tables and as a chart.
package report

import (
	"fmt"
	"slices"
)

// DuckDB stands beside gsql's devices as the name of what ran a query.
const DuckDB = "duckdb"

// State says what an engine held when a query began.
type State string

// The states.
const (
	Warm         State = "warm"          // columns resident and kernels compiled
	First        State = "first"         // tables loaded, only the kernels that gsql doctor compiles, and each query run once
	FirstParquet State = "first-parquet" // the same, with the tables in files
	Process      State = "process"       // likewise, but a process for each query, which is timed from start to end
	Cold         State = "cold"          // the same with an empty kernel cache
	Parquet      State = "parquet"       // kernels compiled, and the table in files, of which nothing is kept
	Cached       State = "cached"        // the same with file_cache on
	Uncached     State = "uncached"      // that of the files suite: nothing is remembered of a file between runs
	Load         State = "load"          // the queries are named parquet and csv, and fill the tables from those files

	Database      State = "database"       // as First, but the tables are in a database on disk, which the process opens
	DatabaseAgain State = "database-again" // that process afterwards, once it is warm
)

// RunsOnce reports whether a query has just one run, with nothing to warm it.
func (s State) RunsOnce() bool {
	return slices.Contains([]State{First, FirstParquet, Process, Cold, Load, Database}, s)
}

// Measurement is one query on one device in one state.
type Measurement struct {
	Suite  string
	State  State
	Query  string
	Device string

	// Seconds has each run's time. It is empty if there is a Failure, such as a wrong answer.
	Seconds []float64 `json:",omitempty"`
	Failure string    `json:",omitempty"`

	Ran            string  `json:",omitempty"` // the devices that did the work
	Tier           string  `json:",omitempty"` // of the GPU's kernels, in the last run
	Fallback       string  `json:",omitempty"` // why the CPU did some of it
	PlanSeconds    float64 `json:",omitempty"`
	CompileSeconds float64 `json:",omitempty"` // of all runs, the warming one too
	Kernels        int64   `json:",omitempty"`
	BytesMoved     int64   `json:",omitempty"` // to and from the GPU
	FileBytes      int64   `json:",omitempty"` // of the file or the database that was written
	PeakHost       int64   `json:",omitempty"` // the process's greatest resident size so far, loading included
	PeakDevice     int64   `json:",omitempty"`
}

// Median is the time in seconds, or 0 if there is none.
func (m Measurement) Median() float64 {
	if len(m.Seconds) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(m.Seconds))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Results is what the JSON file holds.
type Results struct {
	Command, Date, Machine string
	Measurements           []Measurement
}

func milliseconds(seconds float64) string { return threeDigits(seconds * 1000) }

func threeDigits(value float64) string {
	switch {
	case value >= 100:
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	case value >= 1:
		return fmt.Sprintf("%.2f", value)
	}
	return fmt.Sprintf("%.3f", value)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
