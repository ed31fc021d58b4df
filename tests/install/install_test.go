//go:build unix

package install

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const module = "github.com/gsql/gsql"

func run(t *testing.T, folder string, words ...string) string {
	t.Helper()
	var messages strings.Builder
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Dir, command.Stderr = folder, &messages
	command.Env = append(command.Environ(), "GOGC=300") // the compiler is much quicker so
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", words, err, &messages)
	}
	return strings.TrimSpace(string(out))
}

func checkout(t *testing.T) string {
	if testing.Short() {
		t.Skip("it builds the shell")
	}
	path, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func querySample(t *testing.T, folder, shell string) {
	t.Helper()
	if got := run(t, folder, shell, "--format=csv", "-c", "SELECT count(*) AS n FROM 'examples/trips.csv'"); got != "n\n1000" {
		t.Errorf("got %q", got)
	}
}

// unpack builds an archive without -trimpath, which would compile every dependency again.
func unpack(t *testing.T, target string) (folder string) {
	folder = t.TempDir()
	archive := run(t, folder, "env", "DIST_FLAGS=", checkout(t)+"/scripts/dist", "dist", target)
	run(t, folder, "tar", "-xzf", archive)
	return filepath.Join(folder, "gsql-"+target)
}

func TestFromAnArchive(t *testing.T) {
	folder := unpack(t, runtime.GOOS+"-"+runtime.GOARCH)
	querySample(t, folder, "./gsql")
	run(t, folder, "grep", "-q", "Apache License", "LICENSE")
	run(t, folder, "grep", "-q", "vitess.io/vitess", "THIRD_PARTY_LICENSES")
}

func TestFromAStaticArchive(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has static binaries")
	}
	folder := unpack(t, "linux-"+runtime.GOARCH+"-static")
	querySample(t, folder, "./gsql")
	binary, err := elf.Open(filepath.Join(folder, "gsql"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = binary.Close() }()
	if binary.Section(".interp") != nil || binary.Section(".dynamic") != nil {
		t.Error("the binary is linked dynamically")
	}
}

// TestFromAGitURL installs what is committed.
func TestFromAGitURL(t *testing.T) {
	source, folder := checkout(t), t.TempDir()
	if _, err := os.Stat(filepath.Join(source, ".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	clone, host := filepath.Join(folder, "gsql"), filepath.Join(folder, "host")
	run(t, folder, "git", "clone", "--depth=1", "file://"+source, clone)
	// In another folder all of gsql is compiled again, which takes half as long without optimisation.
	const unoptimised, stripped = "-gcflags=" + module + "/...=-N -l -dwarf=false", "-ldflags=-s -w"
	run(t, clone, "env", "GOBIN="+folder+"/bin", "go", "install", unoptimised, stripped, "./cmd/gsql")
	querySample(t, clone, folder+"/bin/gsql")

	// With the clone's checksums, the modules that are already cached need no network.
	run(t, folder, "mkdir", host)
	run(t, ".", "cp", "testdata/host.go", clone+"/go.sum", host)
	run(t, host, "go", "mod", "init", "example.com/host")
	run(t, host, "go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"=../gsql")
	if got := run(t, host, "go", "run", unoptimised, "-mod=mod", ".", "-v"); got != "5050 true 1" {
		t.Errorf("got %q", got)
	}
}
