package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/colour"
)

// Open gives the session a new engine, on the database at a path or, if that is empty, in memory. After an error it still has
// the old one.
func (s *Session) Open(path string, readOnly bool) error {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.closed {
		return errors.New("the shell is exiting")
	}
	options := append(slices.Clip(s.options), gsql.WithDatabase(path))
	if readOnly {
		options = append(options, gsql.WithReadOnly())
	}
	var closing error
	again := s.Engine != nil && isSame(path, s.database)
	if again { // the old engine holds the lock
		closing = s.Engine.Close()
	}
	opened, err := gsql.Open(options...)
	if err != nil && again {
		return fmt.Errorf("%w; no database is open now", err)
	} else if err != nil {
		return err
	}
	if s.Engine != nil && !again {
		closing = s.Engine.Close()
	}
	s.Engine, s.database = opened, path
	return closing
}

func isSame(path, other string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(other)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// Close stops any statement, and closes the engine.
func (s *Session) Close() error {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.closed = true; s.Engine.InTransaction() {
		s.notice(colour.Yellow, "Note: the open transaction was rolled back")
	}
	return s.Engine.Close()
}

// Report shows an error that belongs to no statement.
func (s *Session) Report(err error) { s.finish(err, "", place{}) }

func open(_ context.Context, s *Session, arguments []string) error {
	isFlag := func(word string) bool { return word == "--read-only" || word == "--readonly" }
	paths := slices.DeleteFunc(slices.Clone(arguments), isFlag)
	path := strings.Join(paths, "")
	switch {
	case len(paths) > 1 || strings.HasPrefix(path, "--"):
		return errors.New("usage: .open [--read-only] [PATH]")
	case s.Engine.InTransaction():
		return errors.New("a transaction is open: COMMIT or ROLLBACK first")
	}
	return s.Open(path, len(paths) < len(arguments) || s.ReadOnly && path != "")
}
