package tests

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/engine"
	"github.com/gsql/gsql/tests/internal/golden"
)

var (
	onCPU        = []gsql.Option{gsql.WithDevice(gsql.CPU)}
	onSim        = []gsql.Option{gsql.WithDevice(gsql.Sim), gsql.WithoutFallback()}
	smallBatches = []gsql.Option{gsql.WithBatchRows(100)}
	rulesOff     = []gsql.Option{gsql.Option(engine.WithRulesOff())}

	// verifiedOnSim lets an operator with no GPU form run on the CPU.
	verifiedOnSim = []gsql.Option{gsql.WithDevice(gsql.Sim), gsql.WithVerify()}
)

// mayFallBack lists the golden files that use functions with no GPU form. So may those in golden/sql,
// which cover the language as a whole.
var mayFallBack = []string{"functions_cpu_only.slt", "nested.slt"}

func TestGoldenOnCPU(t *testing.T) {
	eachFile(t, "golden", func(t *testing.T, file *golden.File) {
		t.Run("default", func(t *testing.T) { run(t, file, golden.Config{Options: onCPU}) })
		t.Run("small batches", func(t *testing.T) { run(t, file, golden.Config{Options: slices.Concat(onCPU, smallBatches)}) })
		t.Run("rules off", func(t *testing.T) { run(t, file, golden.Config{Options: slices.Concat(onCPU, rulesOff)}) })
	})
}

func TestGoldenOnSimulator(t *testing.T) {
	needSimulator(t)
	eachFile(t, "golden", func(t *testing.T, file *golden.File) {
		options := onSim
		if slices.Contains(mayFallBack, filepath.Base(file.Path)) || filepath.Base(filepath.Dir(file.Path)) == "sql" {
			options = verifiedOnSim
		}
		t.Run("default", func(t *testing.T) { runKernels(t, file, golden.Config{Options: options}) })
		t.Run("small batches", func(t *testing.T) { runKernels(t, file, golden.Config{Options: slices.Concat(options, smallBatches)}) })
	})
}

const (
	sqliteFolder = "../../shared/data/sqlite"
	realFolder   = "../../shared/data/real"
)

func TestSharedFilesOnCPU(t *testing.T) {
	for _, folder := range []string{sqliteFolder, realFolder} {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			eachFile(t, folder, func(t *testing.T, file *golden.File) { run(t, file, golden.Config{Options: onCPU}) })
		})
	}
}

// Each query costs a C++ compilation, so these are sampled.
func TestSharedFilesOnSimulator(t *testing.T) {
	needSimulator(t)
	for folder, sample := range map[string]int{sqliteFolder: 200, realFolder: 6} {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			eachFile(t, folder, func(t *testing.T, file *golden.File) {
				runKernels(t, file, golden.Config{Options: verifiedOnSim, Sample: sample})
			})
		})
	}
}

func needSimulator(t *testing.T) {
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
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Chdir(filepath.Dir(path))
			file, err := golden.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, file)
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
	if result := run(t, file, config); result.Kernels == 0 {
		t.Error("no query launched a kernel")
	}
}
