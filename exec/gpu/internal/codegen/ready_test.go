package codegen

import (
	"regexp"
	"testing"
)

// Each costs about a tenth of a second of a core in `gsql doctor`.
func TestReadyKernelsAreFew(t *testing.T) {
	sources, byName := ReadySources(), map[string]int{}
	name := regexp.MustCompile(`\bstep_\w+`)
	for _, source := range sources {
		byName[name.FindString(source)]++
	}
	if len(sources) > 600 {
		t.Errorf("there are %d: %v", len(sources), byName)
	}
}
