package gsql_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

const hostVariable = "GSQL_TEST_HOST_DEVICE"

// TestMain lets the test binary stand in for a host program.
func TestMain(m *testing.M) {
	if device := os.Getenv(hostVariable); device != "" {
		host(gsql.Device(device))
	}
	os.Exit(m.Run())
}

// host runs statements, good and bad, and then sends itself a signal that kills it unless it is handled.
func host(device gsql.Device) {
	engine, err := gsql.Open(gsql.WithDevice(device))
	check(err)
	for _, sql := range []string{"CREATE TABLE t AS FROM 'examples/trips.csv'", "SELECT city, sum(fare) FROM t GROUP BY city", "SELEC", "SELECT 1 // 0"} {
		_, _ = engine.Exec(context.Background(), sql)
	}
	check(syscall.Kill(os.Getpid(), syscall.SIGTERM))
	time.Sleep(5 * time.Second)
	os.Exit(0)
}

func TestAGuestIsSilentLeavesSignalsAloneAndLoadsCUDAOnlyOnNeed(t *testing.T) {
	_, err := open(t).Exec(t.Context(), "FROM range(1)", gsql.WithDevice(gsql.GPU))
	hasGPUSupport := err == nil || !strings.Contains(err.Error(), "CPU-only")
	for device, wantCUDA := range map[gsql.Device]bool{gsql.CPU: false, gsql.Auto: false, gsql.GPU: hasGPUSupport} {
		// The loader logs each library that it looks for, whether the machine has it or not.
		log := filepath.Join(t.TempDir(), "loader")
		command := exec.CommandContext(t.Context(), os.Args[0])
		command.Env = append(os.Environ(), hostVariable+"="+string(device), "LD_DEBUG=libs", "LD_DEBUG_OUTPUT="+log)
		out, err := command.CombinedOutput()
		if len(out) > 0 || err == nil || command.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
			t.Errorf("%s: %v\n%s", device, err, out)
		}
		logs, _ := filepath.Glob(log + ".*")
		sought := false
		for _, path := range logs {
			content, err := os.ReadFile(path)
			must(t, err)
			sought = sought || strings.Contains(string(content), "libcuda") || strings.Contains(string(content), "libnvrtc")
		}
		if sought != wantCUDA {
			t.Errorf("%s: looked for CUDA: %v", device, sought)
		}
	}
}
