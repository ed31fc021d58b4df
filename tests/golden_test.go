package tests

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/tests/internal/golden"
)

var (
	onCPU        = []gsql.Option{gsql.WithDevice(gsql.CPU)}
	onDevice     = []gsql.Option{gsql.WithDevice(device), gsql.WithoutFallback()}
	smallBatches = []gsql.Option{gsql.WithBatchRows(100)}
	rulesOff     = []gsql.Option{gsql.Option(engine.WithRulesOff())}

	// verifiedOnDevice lets an operator with no GPU form run on the CPU.
	verifiedOnDevice = []gsql.Option{gsql.WithDevice(device), gsql.WithVerify()}
)

// mayFallBack lists the golden files and folders that use functions with no GPU form.
var mayFallBack = []string{"functions_cpu_only.slt", "sql", "defaults", "changes", "dialect"}

// The simulator is too slow to compile each statement of these folders, or to run these files in small batches, unless -long is set.
var (
	manyStatements = []string{"sql", "changes", "dialect"}
	manyRows       = []string{"many_aggregates.test", "running_window.test", "aggregate.slt", "sort.slt", "union.slt"}
)

func TestGoldenOnCPU(t *testing.T) {
	eachFile(t, "golden", func(t *testing.T, file *golden.File) {
		t.Run("default", func(t *testing.T) { run(t, file, golden.Config{Options: onCPU}) })
		t.Run("small batches", func(t *testing.T) { run(t, file, golden.Config{Options: slices.Concat(onCPU, smallBatches)}) })
		t.Run("stored", func(t *testing.T) { run(t, file, golden.Config{Options: onCPU, Stored: true}) })
		t.Run("rules off", func(t *testing.T) { run(t, file, golden.Config{Options: slices.Concat(onCPU, rulesOff)}) })
	})
}

func TestGoldenOnDevice(t *testing.T) {
	needDevice(t)
	eachFile(t, "golden", func(t *testing.T, file *golden.File) {
		options := onDevice
		if slices.Contains(mayFallBack, filepath.Base(file.Path)) || slices.Contains(mayFallBack, filepath.Base(filepath.Dir(file.Path))) {
			options = verifiedOnDevice
		}
		with := func(more ...gsql.Option) golden.Config { return golden.Config{Options: slices.Concat(options, more)} }
		t.Run("ready", func(t *testing.T) { runKernels(t, file, with(onTier("ready"), withHooks(onlyReady(t)))) })
		if !*long && slices.Contains(manyStatements, filepath.Base(filepath.Dir(file.Path))) {
			return
		}
		t.Run("fused", func(t *testing.T) { runKernels(t, file, with(onTier("fused"))) })
		if !*long && slices.Contains(manyRows, filepath.Base(file.Path)) {
			return
		}
		t.Run("both in small batches", func(t *testing.T) {
			runKernels(t, file, with(smallBatches[0], onTier("fused"), withHooks(mixingTiers())))
		})
	})
}

var sharedFolder = flag.String("shared", "../../shared/data", "the `folder` that holds the SQLite files in sqlite/ and the analyst's in real/")

func TestSharedFilesOnCPU(t *testing.T) {
	for _, folder := range []string{"sqlite", "real"} {
		t.Run(folder, func(t *testing.T) {
			eachFile(t, filepath.Join(*sharedFolder, folder), func(t *testing.T, file *golden.File) { run(t, file, golden.Config{Options: onCPU}) })
		})
	}
}

// Each query costs a compilation, so these are sampled.
func TestSharedFilesOnDevice(t *testing.T) {
	needDevice(t)
	for folder, sample := range map[string]int{"sqlite": scaled(200, 25), "real": scaled(6, 1)} {
		t.Run(folder, func(t *testing.T) {
			eachFile(t, filepath.Join(*sharedFolder, folder), func(t *testing.T, file *golden.File) {
				runKernels(t, file, golden.Config{Options: append([]gsql.Option{onTier(*tier)}, verifiedOnDevice...), Sample: sample})
			})
		})
	}
}

func needSimulator(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("the simulator is slow, and -short is set")
	}
	if _, err := exec.LookPath("g++"); err != nil {
		t.Skip("the simulator needs g++")
	}
}

func eachFile(t *testing.T, folder string, test func(*testing.T, *golden.File)) {
	t.Helper()
	paths, err := golden.Find(folder)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s is absent", folder)
	} else if err != nil {
		t.Fatal(err)
	}
	byFolder := map[string][]string{}
	for _, path := range paths {
		byFolder[filepath.Dir(path)] = append(byFolder[filepath.Dir(path)], path)
	}
	// Paths in a file's SQL start at its folder, so folders take turns.
	for _, parent := range slices.Sorted(maps.Keys(byFolder)) {
		t.Run(filepath.Base(parent), func(t *testing.T) {
			t.Chdir(parent)
			for _, path := range byFolder[parent] {
				t.Run(filepath.Base(path), func(t *testing.T) {
					t.Parallel()
					file, err := golden.Load(path)
					if err != nil {
						t.Fatal(err)
					}
					test(t, file)
				})
			}
		})
	}
}

func run(t *testing.T, file *golden.File, config golden.Config) golden.Result {
	t.Helper()
	config.Timeout = 2 * time.Minute
	result, err := file.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	for _, failure := range result.Failures {
		t.Fatal(failure)
	}
	return result
}

func runKernels(t *testing.T, file *golden.File, config golden.Config) {
	t.Helper()
	if result := run(t, file, config); result.Kernels == 0 && file.HasQueries() {
		t.Error("no query launched a kernel")
	}
}
