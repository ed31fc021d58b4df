package golden

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gsql/gsql"
)

// These classify a record by its text. A wrong guess can only make a file fail, or reopen its database less often.
var (
	readsOnly    = regexp.MustCompile(`(?is)^[\s(]*(select|from|values|describe|summarize|show)\b`)
	usesSequence = regexp.MustCompile(`(?i)\bnextval\b`)
	setting      = regexp.MustCompile(`(?i)^\s*(set|reset|pragma|use)\b`)
	leavesState  = regexp.MustCompile(`(?i)(^|;)\s*(create\s+(or\s+replace\s+)?temp|attach|prepare|set\s+variable)|\btemp\.|;\s*(set|use)\b`)
)

// session is the engine that runs one file.
type session struct {
	engine   *gsql.Engine
	options  []gsql.Option
	folder   string   // holds the database, if that is stored
	settings []string // statements to run again after reopening
	pinned   bool     // the connection has state that reopening would lose
}

func openSession(config Config) (_ *session, err error) {
	s := &session{options: config.Options}
	if config.Stored {
		if s.folder, err = os.MkdirTemp("", "gsql-golden-"); err != nil {
			return nil, err
		}
		// The files' answers name the database as it is named in memory.
		s.options = append(slices.Clip(s.options), gsql.WithDatabase(filepath.Join(s.folder, "memory.gsql")))
	}
	if s.engine, err = gsql.Open(s.options...); err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.folder))
	}
	return s, nil
}

// after reopens a stored database after a record, unless that is pointless or the connection's state forbids it.
func (s *session) after(ctx context.Context, r *record) (reopened bool, err error) {
	if s.pinned = s.pinned || leavesState.MatchString(r.sql); setting.MatchString(r.sql) && !r.mustFail {
		s.settings = append(s.settings, r.sql)
	}
	if s.folder == "" || s.pinned || s.engine.InTransaction() || readsOnly.MatchString(r.sql) && !usesSequence.MatchString(r.sql) {
		return false, nil
	}
	if err := s.engine.Close(); err != nil {
		return false, err
	}
	opened, err := gsql.Open(s.options...)
	if err != nil {
		return false, err
	}
	s.engine = opened
	for _, sql := range s.settings {
		_, _ = s.engine.Exec(ctx, sql) // a schema that it names may have been dropped since
	}
	return true, nil
}

func (s *session) close() error { return errors.Join(s.engine.Close(), os.RemoveAll(s.folder)) }
