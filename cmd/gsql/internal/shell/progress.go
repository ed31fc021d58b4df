package shell

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/gsql/gsql/cmd/gsql/internal/render"
)

const (
	progressDelay    = 500 * time.Millisecond
	progressBarWidth = 24
)

// progress is one line on the terminal, redrawn while a statement runs and has printed nothing.
type progress struct {
	terminal io.Writer
	width    func() int

	mutex           sync.Mutex // orders the engine's reports with the statement's output
	started         time.Time
	active, visible bool
}

func (p *progress) start() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.started, p.active = time.Now(), true
}

func (p *progress) report(read, total int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	elapsed := time.Since(p.started)
	if !p.active || elapsed < progressDelay {
		return
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	line := fmt.Sprintf("%c %s", spinner[int(elapsed/(100*time.Millisecond))%len(spinner)], render.Duration(elapsed))
	if read > 0 && read < total {
		share := float64(read) / float64(total)
		line += fmt.Sprintf(" ▕%s▏%d%%", render.Bar(share, progressBarWidth), int(100*share))
	}
	if read > 0 {
		line += " · " + render.Count(read, "row") + " read"
	}
	_, _ = io.WriteString(p.terminal, "\r"+runewidth.Truncate(line+" · Ctrl-C cancels", p.width()-1, "")+"\x1b[K")
	p.visible = true
}

func (p *progress) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.visible {
		_, _ = io.WriteString(p.terminal, "\r\x1b[K")
	}
	p.active, p.visible = false, false
}

// yieldingTo gives a writer that first stops the progress, unless out is a file: what goes to a pipe may
// reach the same terminal.
func (p *progress) yieldingTo(out *os.File) io.Writer {
	if info, err := out.Stat(); err == nil && info.Mode().IsRegular() {
		return out
	}
	return clearing{out, p}
}

type clearing struct {
	io.Writer
	progress *progress
}

func (c clearing) Write(data []byte) (int, error) {
	c.progress.stop()
	return c.Writer.Write(data)
}
