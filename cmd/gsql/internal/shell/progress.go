package shell

import (
	"fmt"
	"io"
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

// clearing is the results' writer, which takes the progress off a terminal that they share.
type clearing struct {
	io.Writer
	session *Session
}

func (c clearing) Write(data []byte) (int, error) {
	if c.session.Terminal {
		c.session.progress.stop()
	}
	return c.Writer.Write(data)
}
