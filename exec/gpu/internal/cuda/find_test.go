//go:build linux && (amd64 || arm64) && !nogpu

package cuda

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestNamedPlacesComeBeforeTheUsualOnes(t *testing.T) {
	folder := t.TempDir()
	library := filepath.Join(folder, libraryNames[0])
	if err := os.WriteFile(library, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := candidates(t.TempDir() + ":" + folder); !slices.Equal(got, []string{library}) {
		t.Errorf("two folders gave %q", got)
	}
	if got := candidates(folder + ":"); !slices.Equal(got, append([]string{library}, candidates("")...)) {
		t.Errorf("a folder and the usual places gave %q", got)
	}
}
