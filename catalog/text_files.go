package catalog

import "io"

// MakeFolder makes a folder, unless it is there. Its parent must be.
func (s *Snapshot) MakeFolder(path string) error { return s.files().MakeFolder(path) }

// WriteText writes a small file, which appears only once it is whole.
func (s *Snapshot) WriteText(path, text string) error {
	return s.files().Replace(s.ctx, path, func(to io.Writer) error {
		_, err := io.WriteString(to, text)
		return err
	})
}

// ReadText reads a small file.
func (s *Snapshot) ReadText(path string) (string, error) { return s.files().ReadText(path) }
