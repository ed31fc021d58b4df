package tests

import (
	"regexp"
	"sync"
	"testing"

	"github.com/gsql/gsql/exec/gpu"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/kernels"
)

var readyUnits = sync.OnceValue(func() map[string]bool {
	units := map[string]bool{}
	for _, source := range gpu.ReadySources() {
		text, _ := kernels.Expand(source)
		units[text] = true
	}
	return units
})

var lastKernel = regexp.MustCompile(`(?s).*(extern "C" __global__.*)`)

// onlyReady fails the test if anything is compiled that `gsql doctor` would not have.
func onlyReady(t testing.TB) *hal.Hooks {
	return &hal.Hooks{Patch: func(text string) string {
		if !readyUnits()[text] {
			t.Errorf("the ready tier lacks %.1500s", lastKernel.FindStringSubmatch(text)[1])
		}
		return text
	}}
}

func mixingTiers() *hal.Hooks {
	hooks := &hal.Hooks{}
	hooks.MixTiers.Store(true)
	return hooks
}
