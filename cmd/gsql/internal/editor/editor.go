// Package editor reads statements of several lines from a terminal.
//
// Readline supplies the editing commands, the history and its search. It cannot draw a line end, so it
// runs with its display off, and this package draws its buffer after each key.
package editor

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/chzyer/readline"
	"golang.org/x/term"

	"github.com/gsql/gsql/cmd/gsql/internal/colour"
)

// ErrInterrupt means that Ctrl-C dropped the entry.
var ErrInterrupt = readline.ErrInterrupt

// Config is what an editor needs to know of the language.
type Config struct {
	Prompt, Continuation string // of one width
	Painter              colour.Painter
	History              []string

	// IsWhole decides whether Enter ends the entry or adds a line.
	IsWhole func(text string) bool

	// Complete lists what could replace the last length bytes of before, the text before the cursor.
	Complete func(before, after string) (length int, candidates []string)
}

// Editor reads standard input and draws on standard error, since standard output may collect results.
type Editor struct {
	Config
	readline *readline.Instance
	keyboard *keyboard
	screen   screen

	// Readline's goroutine uses these between the start of Read and the key that ends it.
	buffer
	replaced  bool // the buffer was changed here, so readline is to take it
	searching bool
	sought    []rune
	menu      *menu

	mutex  sync.Mutex // guards cooked, since Restore may come from any goroutine
	cooked *term.State
}

// New makes an editor. The terminal is raw only within Read.
func New(config Config) (_ *Editor, err error) {
	e := &Editor{Config: config, keyboard: newKeyboard(os.Stdin)}
	e.screen = screen{terminal: os.Stderr, config: &e.Config}
	e.readline, err = readline.NewEx(&readline.Config{
		Stdin: io.NopCloser(e.keyboard), Stdout: io.Discard, Stderr: io.Discard,
		FuncIsTerminal: func() bool { return false }, FuncOnWidthChanged: func(func()) {},
		FuncGetWidth: func() int { return defaultWidth },
		FuncMakeRaw:  e.makeRaw, FuncExitRaw: e.Restore,
		FuncFilterInputRune: e.beforeKey, Listener: readline.FuncListener(e.afterKey),
		DisableAutoSaveHistory: true, HistoryLimit: historyLimit, HistorySearchFold: true,
	})
	if err != nil {
		return nil, err
	}
	for _, entry := range config.History {
		err = errors.Join(err, e.readline.SaveHistory(entry))
	}
	return e, err
}

// Read returns one entry, ErrInterrupt or io.EOF.
func (e *Editor) Read() (string, error) {
	text, err := e.readline.Readline()
	if err == nil && strings.TrimSpace(text) != "" {
		err = e.readline.SaveHistory(text)
	}
	return text, err
}

func (e *Editor) makeRaw() (err error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.cooked, err = term.MakeRaw(int(os.Stdin.Fd()))
	e.screen.write(pasteOn)
	return err
}

// Restore puts the terminal back as it was. Any goroutine may call it.
func (e *Editor) Restore() error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	cooked := e.cooked
	if e.cooked = nil; cooked == nil {
		return nil
	}
	e.screen.write(pasteOff)
	return term.Restore(int(os.Stdin.Fd()), cooked)
}

// beforeKey carries out the keys that readline lacks or gets wrong, and gives it the others.
func (e *Editor) beforeKey(key rune) (rune, bool) {
	if key != readline.CharTab && key != keyBackTab {
		e.menu = nil
	}
	if e.searching {
		if translated, handled := e.searchKey(key); handled {
			return translated, true
		}
		e.searching = false
	}
	switch key {
	case 0: // the terminal is gone, and readline would submit what was typed
		e.readline.Operation.SetBuffer("")
		return key, true
	case readline.CharEnter, readline.CharCtrlJ:
		if e.IsWhole(string(e.text)) {
			e.screen.finish(e.text, "")
			return key, true
		}
		e.readline.Terminal.KickRead() // readline stops reading at a key that could end the entry
		e.insert("\n")
	case readline.CharInterrupt:
		e.screen.finish(e.text, "^C")
		return key, true
	case readline.CharDelete:
		if len(e.text) == 0 {
			e.screen.finish(nil, "")
			return key, true
		}
		e.readline.Terminal.KickRead()
		e.replace(e.cursor, min(e.cursor+1, len(e.text)), "")
	case readline.CharCtrlZ:
		e.screen.finish(e.text, "^Z")
		if e.Restore() == nil {
			suspend()
			_ = e.makeRaw() // if the terminal is gone, the next read says so
		}
	case readline.CharBckSearch, readline.CharFwdSearch:
		e.searching, e.sought = true, nil
		return key, true
	default:
		if !e.edit(key) {
			return key, true
		}
	}
	// This key does no harm, ends any search, and leads to afterKey.
	e.replaced = true
	return readline.CharLineEnd, true
}

// edit reports false for a key that is readline's.
func (e *Editor) edit(key rune) bool {
	switch key {
	case keyText:
		e.insert(<-e.keyboard.texts)
	case keyNewline:
		e.insert("\n")
	case keyDelete:
		e.replace(e.cursor, min(e.cursor+1, len(e.text)), "")
	case readline.CharTab:
		e.complete(1)
	case keyBackTab:
		e.complete(-1)
	case readline.CharLineStart:
		e.cursor = e.lineStart(e.cursor)
	case readline.CharLineEnd:
		e.cursor = e.lineEnd(e.cursor)
	case readline.CharPrev:
		return !e.recalled && e.moveUp()
	case readline.CharNext:
		return e.moveDown()
	case readline.CharCtrlL:
		e.screen.clear()
	case readline.CharBackward, readline.CharForward, readline.CharBackspace, readline.CharCtrlH, readline.CharKill,
		readline.CharCtrlU, readline.CharCtrlW, readline.CharCtrlY, readline.CharTranspose:
		return false
	default:
		return unicode.IsControl(key) // which readline would insert
	}
	return true
}

// searchKey follows readline's search of the history, whose text it keeps to itself.
func (e *Editor) searchKey(key rune) (translated rune, handled bool) {
	switch key {
	case keyText:
		typed := []rune(<-e.keyboard.texts)
		if len(typed) == 0 {
			return readline.CharBckSearch, true
		}
		for _, char := range typed[:len(typed)-1] {
			e.readline.Operation.SearchChar(char)
		}
		e.sought = append(e.sought, typed...)
		return max(typed[len(typed)-1], ' '), true
	case readline.CharBackspace, readline.CharCtrlH:
		e.sought = e.sought[:max(len(e.sought)-1, 0)]
	case readline.CharInterrupt:
		e.readline.Terminal.KickRead()
		e.searching, key = false, readline.CharBell
	case readline.CharBell:
		e.searching = false
	case readline.CharBckSearch, readline.CharFwdSearch:
	default:
		return key, false
	}
	return key, true
}

// afterKey is also called with no key, at the start of Read.
func (e *Editor) afterKey(text []rune, cursor int, key rune) ([]rune, int, bool) {
	if slices.Contains([]rune{readline.CharEnter, readline.CharCtrlJ, readline.CharInterrupt, readline.CharDelete}, key) {
		return nil, 0, false // Read has returned, so the state is no more this goroutine's
	}
	if !e.replaced {
		e.text, e.cursor = text, cursor
	}
	e.recalled = key == readline.CharPrev || key == readline.CharNext
	e.screen.draw(e.buffer, e.footer)
	if !e.replaced {
		return nil, 0, false
	}
	e.replaced = false
	return slices.Clone(e.text), e.cursor, true
}

func (e *Editor) footer(width int) []string {
	switch {
	case e.menu != nil:
		return e.menu.rows(width, e.Painter)
	case !e.searching:
		return nil
	case strings.Contains(strings.ToLower(string(e.text)), strings.ToLower(string(e.sought))):
		return []string{fit("search: "+string(e.sought), width)}
	}
	return []string{fit("not found: "+string(e.sought), width)}
}
