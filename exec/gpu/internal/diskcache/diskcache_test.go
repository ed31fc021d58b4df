//go:build unix

package diskcache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// compiles reports whether getting a source had to compile it.
func compiles(t *testing.T, c Cache, compiler, source string) (compiled bool) {
	t.Helper()
	want := bytes.Repeat([]byte(source), 100)
	got, err := c.Get(compiler, source, func() ([]byte, error) {
		compiled = true
		return want, nil
	})
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %q, %v", got, err)
	}
	return compiled
}

func newCache(t *testing.T) Cache {
	t.Setenv("GSQL_CACHE_DIR", t.TempDir())
	return Default()
}

func files(t *testing.T, c Cache) []string {
	paths, err := filepath.Glob(filepath.Join(c.Directory, "*"))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestKeyIsCompilerAndSource(t *testing.T) {
	c := newCache(t)
	if !compiles(t, c, "a", "x") || compiles(t, c, "a", "x") || !compiles(t, c, "b", "x") || !compiles(t, c, "a", "y") {
		t.Error("a hit or a miss was wrong")
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c := newCache(t)
	compiles(t, c, "a", "x")
	path := files(t, c)[0]
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, damaged := range [][]byte{nil, content[:20], content[:len(content)-1], bytes.Replace(content, []byte("xxx"), []byte("xyx"), 1)} {
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if !compiles(t, c, "a", "x") || compiles(t, c, "a", "x") {
			t.Errorf("%q was used, or not replaced", damaged)
		}
	}
}

func TestSizeIsBounded(t *testing.T) {
	c := newCache(t)
	c.Limit = 1000
	for i := range 20 {
		compiles(t, c, "a", fmt.Sprintf("%02d", i))
	}
	if kept := len(files(t, c)); kept != 4 {
		t.Errorf("kept %d files of 232 bytes", kept)
	}
}

func TestDirectoryThatOthersCanWriteIsNotUsed(t *testing.T) {
	c := newCache(t)
	compiles(t, c, "a", "x")
	if err := os.Chmod(c.Directory, 0o777); err != nil {
		t.Fatal(err)
	}
	if !compiles(t, c, "a", "x") {
		t.Error("an image came from it")
	}
}
