package tests

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/differ"
)

var (
	libraryKernel   = regexp.MustCompile(`__global__ void (?:__launch_bounds__\([^)]*\) )?(\w+)\(`)
	generatedKernel = regexp.MustCompile(`(?:\bLaunch\{Name: |\.newKernel\(|NewRowKernel\(env, |\.forEachSlot\([^"\n]*)"(\w+)"`)
	includedFile    = regexp.MustCompile(`(?m)^#line 1 "(.+)"$`)
)

// kernelInventory lists the kernels in the source tree, the families of generated ones, and the files of CUDA.
func kernelInventory(t *testing.T) (names []string) {
	scan := func(root string, pattern *regexp.Regexp, wanted func(name string) bool) {
		before := len(names)
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !wanted(entry.Name()) {
				return err
			}
			source, err := os.ReadFile(path)
			for _, match := range pattern.FindAllSubmatch(source, -1) {
				names = append(names, string(match[1]))
			}
			if pattern == libraryKernel {
				names = append(names, entry.Name())
			}
			return err
		})
		if err != nil || len(names) < before+10 {
			t.Fatalf("found %d kernels in %s; error %v", len(names)-before, root, err)
		}
	}
	scan("../kernels", libraryKernel, func(name string) bool { return strings.HasPrefix(filepath.Ext(name), ".cu") })
	scan("../exec/gpu", generatedKernel, func(name string) bool { return filepath.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") })
	return names
}

// TestEveryKernelRuns is the workload of the sanitizers.
func TestEveryKernelRuns(t *testing.T) {
	var used sync.Map
	s := openSession(t, device, &hal.Hooks{
		FirstLaunch: func(name string) { used.Store(name, true) },
		Patch: func(source string) string {
			for _, match := range includedFile.FindAllStringSubmatch(source, -1) {
				used.Store(match[1], true)
			}
			return source
		},
	})
	s.runEveryKernel("ready", "fused")
	inventory := kernelInventory(t)
	for _, name := range inventory {
		if _, found := used.Load(name); !found {
			t.Errorf("the workload does not use %s", name)
		}
	}
	t.Logf("%d launches cover %d kernels and source files", s.hooks.Calls(hal.Launching), len(inventory))
}

func TestEveryKernelCompilesWithNVRTC(t *testing.T) {
	if os.Getenv("GSQL_NVRTC") == "" {
		t.Skip("GSQL_NVRTC is not set")
	}
	needSimulator(t)
	const all = "sm_75,sm_80,sm_90,sm_120"
	t.Setenv("GSQL_TEST_NVRTC", scaled("sm_120", all))
	openSession(t, gsql.Sim, &hal.Hooks{}).runEveryKernel("fused")
	t.Setenv("GSQL_TEST_NVRTC", scaled("sm_75", all))
	openSession(t, gsql.Sim, &hal.Hooks{}).runEveryKernel("ready")
}

// runEveryKernel verifies each query of the workload. Queries run side by side, so that their kernels compile so.
func (s *session) runEveryKernel(tiers ...string) {
	script, err := os.ReadFile("testdata/every_kernel.sql")
	if err != nil {
		s.Fatal(err)
	}
	s.do("ATTACH '%s' AS stored", filepath.Join(s.TempDir(), "stored.gsql"))
	var running sync.WaitGroup
	slots := make(chan struct{}, *workers)
	for statement := range strings.SplitSeq(strings.TrimSuffix(string(script), ";\n"), ";\n") {
		if !strings.Contains(statement, "SELECT") || strings.Contains(statement, "CREATE TABLE") {
			running.Wait()
			s.do("%s", statement)
			continue
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			for _, tier := range tiers {
				if err := differ.Ask(s.Context(), s.Engine, statement, s.onDevice(gsql.WithVerify(), onTier(tier))...).Err; err != nil {
					s.Errorf("%s, on the %s tier: %v", statement, tier, err)
				}
			}
		})
	}
	running.Wait()
}
