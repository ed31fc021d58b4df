//go:build linux && (amd64 || arm64) && !nogpu

package cuda

import (
	"context"
	"fmt"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/exec/gpu/internal/diskcache"
)

// CrossCheck returns a driver that also puts every source through NVRTC for those targets, such as
// sm_90, and fails where NVRTC does. It needs no card.
func CrossCheck(inner hal.Driver, nvrtcPath string, targets []string) (hal.Driver, error) {
	n, err := findNVRTC(nvrtcPath, func(*nvrtc) error { return nil })
	if err != nil {
		return nil, err
	}
	return crossChecked{inner, n, targets}, nil
}

type crossChecked struct {
	hal.Driver
	nvrtc   *nvrtc
	targets []string
}

// Compiler differs from the inner driver's, so a cached image is one that passed this very check.
func (c crossChecked) Compiler() string {
	return fmt.Sprint(c.Driver.Compiler(), c.nvrtc, c.nvrtc.options(""), c.targets)
}

func (c crossChecked) Compile(ctx context.Context, source string) ([]byte, error) {
	for _, target := range c.targets {
		if _, err := c.nvrtc.compile(source, target); err != nil {
			return nil, err
		}
	}
	return diskcache.Default().Get(c.Driver.Compiler(), source, func() ([]byte, error) { return c.Driver.Compile(ctx, source) })
}
