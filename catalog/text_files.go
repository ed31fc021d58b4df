package catalog

import (
	"io"

	"github.com/gsql/gsql/catalog/internal/access"
)

// WriteTogether calls write, whose files must lie directly in the folder. They appear once it has succeeded, all or none.
// The folder is made if only its parent is there.
func (s *Snapshot) WriteTogether(folder string, write func() error) error {
	plain := s.files()
	defer func() { s.system = plain }()
	return plain.ReplaceTogether(s.ctx, folder, func(staging *access.System) error {
		s.system = staging
		return write()
	})
}

// CheckWhole fails if a process was killed when only some of a folder's files had been replaced.
func (s *Snapshot) CheckWhole(folder string) error { return s.files().CheckWhole(folder) }

// WriteText writes a small file, which appears only once it is whole.
func (s *Snapshot) WriteText(path, text string) error {
	return s.files().Replace(s.ctx, path, func(to io.Writer) error {
		_, err := io.WriteString(to, text)
		return err
	})
}

// ReadText reads a small file.
func (s *Snapshot) ReadText(path string) (string, error) { return s.files().ReadText(path) }
