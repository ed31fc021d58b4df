package tests

import (
	"os"
	"testing"

	"github.com/gsql/gsql"
)

// device is what the GPU tests run on: the simulator, or a real card if GSQL_TEST_DEVICE is gpu.
var device = map[bool]gsql.Device{false: gsql.Sim, true: gsql.GPU}[os.Getenv("GSQL_TEST_DEVICE") == "gpu"]

// needDevice never skips on a card, where a missing one is a failure.
func needDevice(t *testing.T) {
	t.Helper()
	if device == gsql.Sim {
		needSimulator(t)
	}
}

// scaled picks a size to suit the device.
func scaled[T any](onSimulator, onCard T) T {
	if device == gsql.Sim {
		return onSimulator
	}
	return onCard
}
