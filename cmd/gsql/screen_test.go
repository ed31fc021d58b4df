//go:build unix

package main

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/creack/pty"
	"github.com/mattn/go-runewidth"
)

// terminal is a shell on a pseudo-terminal, with a model of the screen that its output would draw.
type terminal struct {
	t       *testing.T
	command *exec.Cmd
	pty     *os.File
	chunks  chan string
	width   int

	raw, unread string
	cells       [][]string // a wide character's second cell is empty
	row, column int
	wrapped     bool // some line was too long
}

func startTerminal(t *testing.T, width int, environment ...string) *terminal {
	command := shellCommand(t, "--device", "cpu")
	command.Env = slices.Concat(command.Env, []string{"TERM=xterm", "NO_COLOR=", "GSQL_HISTORY=" + filepath.Join(t.TempDir(), "history")}, environment)
	file, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: uint16(width)})
	must(t, err)
	term := &terminal{t: t, command: command, pty: file, chunks: make(chan string, 4096), width: width, cells: [][]string{nil}}
	go func() {
		defer close(term.chunks)
		for buffer := make([]byte, 1<<16); ; {
			count, err := file.Read(buffer)
			if err != nil {
				return
			}
			term.chunks <- string(buffer[:count])
		}
	}()
	t.Cleanup(func() {
		_, _ = command.Wait(), file.Close()
	})
	term.expect("gsql>$")
	return term
}

// press sends keys, and waits for the screen to match. The end of the pattern is the end of the screen.
func (term *terminal) press(keys, pattern string) {
	term.t.Helper()
	_, err := io.WriteString(term.pty, keys)
	must(term.t, err)
	term.expect(pattern)
}

// run clears the screen, enters a statement, and waits for the pattern and then a prompt.
func (term *terminal) run(entry, pattern string) {
	term.t.Helper()
	term.press("\x0c", "^gsql>$")
	term.press(entry+"\r", "(?s)"+pattern+".*\ngsql>$")
}

func (term *terminal) expect(pattern string) {
	term.t.Helper()
	wanted, deadline := regexp.MustCompile(pattern), time.After(20*time.Second)
	for !wanted.MatchString(term.screen()) {
		select {
		case chunk, open := <-term.chunks:
			if !open {
				term.t.Fatalf("the shell ended before %q:\n%s", pattern, term.screen())
			}
			term.draw(chunk)
		case <-deadline:
			term.t.Fatalf("waiting for %q:\n%s", pattern, term.screen())
		}
	}
}

func (term *terminal) exitStatus() int {
	for chunk := range term.chunks {
		term.draw(chunk)
	}
	_ = term.command.Wait()
	return term.command.ProcessState.ExitCode()
}

func (term *terminal) screen() string {
	lines := make([]string, len(term.cells))
	for i, cells := range term.cells {
		lines[i] = strings.TrimRight(strings.Join(cells, ""), " ")
	}
	return strings.Join(lines, "\n")
}

var controlSequence = regexp.MustCompile(`^\x1b\[([?0-9;]*)([A-Za-z])`)

func (term *terminal) draw(chunk string) {
	term.raw, term.unread = term.raw+chunk, term.unread+chunk
	for term.unread != "" && utf8.FullRuneInString(term.unread) {
		char, size := utf8.DecodeRuneInString(term.unread)
		switch char {
		case '\x1b':
			parts := controlSequence.FindStringSubmatch(term.unread[:min(20, len(term.unread))])
			if parts == nil {
				return
			}
			number, _ := strconv.Atoi(parts[1])
			term.obey(parts[2], cmp.Or(number, 1))
			size = len(parts[0])
		case '\r':
			term.column = 0
		case '\n':
			term.lineFeed()
		default:
			term.put(char)
		}
		term.unread = term.unread[size:]
	}
}

func (term *terminal) obey(command string, number int) {
	switch command {
	case "A":
		term.row -= number
	case "G":
		term.column = number - 1
	case "H":
		term.row, term.column = 0, 0
	case "J":
		term.cells = term.cells[:term.row+1]
		fallthrough
	case "K":
		term.cells[term.row] = term.cells[term.row][:min(term.column, len(term.cells[term.row]))]
	}
}

func (term *terminal) lineFeed() {
	if term.row++; term.row == len(term.cells) {
		term.cells = append(term.cells, nil)
	}
}

func (term *terminal) put(char rune) {
	width := runewidth.RuneWidth(char)
	if term.column+width > term.width {
		term.lineFeed()
		term.column, term.wrapped = 0, true
	}
	line := term.cells[term.row]
	for len(line) < term.column+width {
		line = append(line, " ")
	}
	copy(line[term.column:], []string{string(char), ""}[:width])
	term.cells[term.row], term.column = line, term.column+width
}
