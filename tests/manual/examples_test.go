package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

const root = "../.."

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func pages(t *testing.T) []string {
	docs, err := filepath.Glob(root + "/docs/*.md")
	must(t, err)
	return append(docs, root+"/README.md")
}

// example matches a block of code, and a text block right after it, which is its output.
var example = regexp.MustCompile("(?ms)^```(sql|sh|go)\n(.*?)^```\n(?:```text\n(.*?)^```\n)?")

// TestExamples runs each page's sql blocks in one session, and each line of an sh block that calls
// gsql, with the simulator in place of a card. A go block must be part of the Example tests.
func TestExamples(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the examples are for a POSIX shell")
	}
	tools := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", tools, root+"/cmd/gsql").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	withoutSpace := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	goExamples := withoutSpace(read(t, root+"/example_test.go"))

	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			folder, session := t.TempDir(), ""
			must(t, os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(root+"/examples")))
			for _, block := range example.FindAllStringSubmatch(read(t, page), -1) {
				switch language, code, want := block[1], block[2], block[3]; language {
				case "sql":
					run(t, folder, "gsql", session+".mode table\n"+code, want)
					session += ".mode trash\n" + code
				case "sh":
					runCommands(t, folder, code, want)
				case "go":
					if !strings.Contains(goExamples, withoutSpace(code)) {
						t.Errorf("this is not in example_test.go:\n%s", code)
					}
				}
			}
		})
	}
}

var callsShell = regexp.MustCompile(`(^|\| )gsql `)

func runCommands(t *testing.T, folder, code, want string) {
	code = strings.NewReplacer("go run ./cmd/gsql", "gsql", "--device gpu", "--device sim", "\\\n", "").Replace(code)
	for line := range strings.Lines(code) {
		if !callsShell.MatchString(line) {
			continue
		}
		t.Run("command", func(t *testing.T) {
			if _, err := exec.LookPath("g++"); strings.Contains(line, "--device sim") && (err != nil || runtime.GOOS != "linux") {
				t.Skip("the simulator needs Linux and g++")
			}
			run(t, folder, line, "", want)
		})
	}
}

func run(t *testing.T, folder, line, input, want string) {
	t.Helper()
	var messages strings.Builder
	command := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", line)
	command.Dir, command.Stdin, command.Stderr = folder, strings.NewReader(input), &messages
	if out, err := command.Output(); err != nil || want != "" && string(out) != want {
		t.Errorf("%s\n%s\n%v %s\ngot:\n%s\nwant:\n%s", line, input, err, &messages, out, want)
	}
}

func TestLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)(?:#([^)]+))?\)`)
	for _, page := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), found[1])
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if heading := found[2]; heading != "" && !strings.Contains(strings.ToLower(strings.ReplaceAll(read(t, target), " ", "-")), "#-"+heading+"\n") {
				t.Errorf("%s: %s has no heading %q", page, found[1], heading)
			}
		}
	}
}
