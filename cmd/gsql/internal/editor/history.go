package editor

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/sql/credential"
)

const (
	historyLimit = 1000
	longestEntry = 64 << 10
)

// HistoryFile is the path of a file that only its owner can read, with an entry a line in Go's quoting.
// Shells that run side by side append to it.
type HistoryFile string

// Load returns the latest entries, and drops older ones once they are as many again.
func (f HistoryFile) Load() ([]string, error) {
	content, err := os.ReadFile(string(f))
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return nil, err
	}
	lines := strings.SplitAfter(string(content), "\n")
	latest := lines[max(0, len(lines)-historyLimit):]
	var entries []string
	for _, line := range latest {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			entries = append(entries, entry)
		}
	}
	if len(entries) > 0 && len(lines) > 2*historyLimit {
		err = os.WriteFile(string(f), []byte(strings.Join(latest, "")), 0o600)
	}
	return entries, err
}

// Add leaves out an entry that is blank, is very long, starts with a space, or holds credentials.
func (f HistoryFile) Add(entry string) error {
	if strings.TrimSpace(entry) == "" || entry[0] == ' ' || len(entry) > longestEntry || credential.Mask(entry) != entry {
		return nil
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strconv.Quote(entry) + "\n")
	return errors.Join(err, file.Close())
}
