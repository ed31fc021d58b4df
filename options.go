package gsql

import (
	"slices"
	"strconv"

	"github.com/gsql/gsql/engine"
)

// Option configures an engine when given to [Open], or one call when given among a statement's
// arguments. The database, the memory limits, the file options and NVRTC's path belong to the engine alone.
type Option engine.Option

// Device says where queries run.
type Device string

// The devices.
const (
	Auto Device = "auto" // the planner picks by cost and capability; the default, which needs no GPU
	CPU  Device = "cpu"  // never load CUDA
	GPU  Device = "gpu"  // everything that the card can run, whatever its size; an error with no usable GPU
	Sim  Device = "sim"  // as GPU, on a slow simulator that needs a C++ compiler
)

// WithSetting is SET name = value as an option.
func WithSetting(name, value string) Option { return Option(engine.WithSetting(name, value)) }

// WithDevice chooses where queries run.
func WithDevice(device Device) Option { return WithSetting("device", string(device)) }

// WithoutFallback makes it an error for a query to need the CPU for an operator. Reading constant rows and
// files other than Parquet is exempt, and so are statements that write.
func WithoutFallback() Option { return WithSetting("fallback", "false") }

// WithVerify also runs on the CPU each query that uses the GPU, and holds its rows back until both
// answers agree. A difference is an error of kind [KindMismatch].
//
// Values must match exactly, floats to the bit. The exception is a float derived from a transcendental
// function or a statistical aggregate: a DOUBLE may differ by a relative 1e-9 or an absolute 1e-12,
// and a FLOAT by 1e-5 or 1e-7.
func WithVerify() Option { return WithSetting("verify", "true") }

// WithThreads caps the threads of each statement. The default is GOMAXPROCS.
func WithThreads(threads int) Option { return WithSetting("threads", strconv.Itoa(threads)) }

// WithBatchRows caps the rows that operators pass on at a time. By default each device picks its own size.
func WithBatchRows(rows int) Option { return WithSetting("batch_rows", strconv.Itoa(rows)) }

// WithMemoryLimit caps host memory. The default is 80% of what the machine or container has.
func WithMemoryLimit(bytes int64) Option {
	return WithSetting("memory_limit", strconv.FormatInt(bytes, 10))
}

// WithGPUMemoryLimit caps device memory. The default is most of the card.
func WithGPUMemoryLimit(bytes int64) Option {
	return WithSetting("gpu_memory_limit", strconv.FormatInt(bytes, 10))
}

// WithTempDirectory says where temporary files go.
func WithTempDirectory(path string) Option { return WithSetting("temp_directory", path) }

// WithNVRTC gives the path of the NVRTC library, or of its folder. By default it is sought where the
// CUDA toolkit, conda and pip put it.
func WithNVRTC(path string) Option { return Option(engine.WithNVRTC(path)) }

// WithEqualZeros makes -0.0 equal 0.0, as it does by default. It undoes WithSetting("signed_zero", "distinct").
func WithEqualZeros() Option { return WithSetting("signed_zero", "equal") }

// WithDatabase keeps the engine's tables in the folder at that path, and creates it if it is missing or empty. While the engine
// is open no other may open it. The path need not be among those of [WithFolders]. An empty one, or ":memory:", is the default:
// a database in memory.
func WithDatabase(path string) Option { return Option(engine.WithDatabase(path)) }

// WithReadOnly opens the database, and any stored one that is attached, for reading only. Any number of engines and processes may do
// so at once. Temporary tables still work.
func WithReadOnly() Option { return Option(engine.WithReadOnly(true)) }

// WithFolders lets statements read and write files only under these folders. SQL cannot lift it.
func WithFolders(folder string, more ...string) Option {
	return Option(engine.WithFolders(append([]string{folder}, more...)))
}

// WithoutFiles keeps statements from reading or writing any file. SQL cannot lift it.
func WithoutFiles() Option { return Option(engine.WithFolders(nil)) }

// WithPartitionBy declares that source, a table's name or a file's path, holds one partition of some
// larger rows, and that rows with the same values in the columns, NULLs too, lie in one partition. With
// no columns, the rows may be split anyhow.
//
// A statement is then refused unless it is a query whose answers over the partitions, put together, are
// sure to be its answer over all the rows. The error's hint names the columns that would work. An empty
// source lifts the check.
func WithPartitionBy(source string, columns ...string) Option {
	return Option(engine.WithPartitionBy(source, slices.Clone(columns)))
}

// WithStats calls report as each statement ends, whether it succeeded or not. It gives [Stats] to users
// of [Engine.QueryArrow] and of database/sql, and given to [Open] it logs every statement. Report may
// run on any goroutine, and must not use that statement's result.
func WithStats(report func(Stats)) Option {
	return Option(engine.WithStats(func(stats engine.Stats) { report(Stats(stats)) }))
}

// WithProgress calls report about ten times a second while a statement runs, on another goroutine, with
// the rows read so far and an estimate of their total, which is 0 where there is none. Rows that the GPU
// scans in its own memory are not counted. Report must not use that statement's result.
func WithProgress(report func(read, total int64)) Option { return Option(engine.WithProgress(report)) }
