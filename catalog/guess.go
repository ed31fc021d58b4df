package catalog

import (
	"slices"

	"github.com/gsql/gsql/catalog/internal/format"
)

// A CSV file's column types depend on all its rows. To read the file only once, a statement may be bound with types
// guessed from the first rows, and have its scan check the rest. The user must then see nothing of the statement, not
// even an error, until Confirm has succeeded.

// ErrMisguessed is what Confirm returns if the statement was bound with the wrong types.
var ErrMisguessed = format.ErrMisguessed

// Guess allows Read to guess a file's column types from its first rows.
func (s *Snapshot) Guess() { s.guessing = true }

// Confirm checks the guessed types against any rows that no scan has checked. Scans may be running.
func (s *Snapshot) Confirm() error {
	for i := 0; i < len(s.opened) && s.guessing && s.refusal == nil; i++ {
		s.refusal = s.opened[i].source.Confirm(s.ctx, s.resources)
	}
	s.guessing = false
	return s.refusal
}

// Revise replaces each source's guessed types by those inferred from all its rows, so that the statement can start
// again. No scan may be open.
func (s *Snapshot) Revise() error {
	s.Undo()
	s.guessing, s.refusal = false, nil
	for _, each := range s.opened {
		if err := each.source.Revise(s.ctx, s.resources); err != nil {
			return err
		}
	}
	return nil
}

// ReadsPipe reports whether the statement reads a pipe, and so may be unable to run a second time.
func (s *Snapshot) ReadsPipe() bool {
	return slices.ContainsFunc(s.opened, func(each openedFiles) bool { return each.source.ReadsPipe() })
}

// WhyText explains why columns that look like numbers or dates were inferred as VARCHAR. It considers only the columns
// with the given lower-case names.
func (s *Snapshot) WhyText(names map[string]bool) (reasons []string) {
	for _, each := range s.opened {
		reasons = append(reasons, each.source.WhyText(s.ctx, s.resources, names)...)
	}
	return reasons
}
