package access

import (
	"io"

	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// MakeFolder makes a folder, unless it is there.
func (s *System) MakeFolder(path string) error {
	within, name, err := s.locate(path)
	if err != nil {
		return err
	}
	if info, err := within.Stat(name); err == nil && info.Kind == vfs.Folder {
		return nil
	}
	return Failure("make the folder", path, within.MakeFolder(name))
}

// ReadText reads the whole of a file that is not large.
func (s *System) ReadText(path string) (string, error) {
	const most = 256 << 20
	found, err := s.findOne(path)
	if err != nil {
		return "", Failure("read", path, err)
	}
	defer found.Close()
	if found.IsStream() {
		return "", sqlerr.New(sqlerr.File, "cannot read %s: it is not a file", path)
	}
	reader, err := found.Open()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	if reader.Size() > most {
		return "", sqlerr.New(sqlerr.Resource, "cannot read %s: it is larger than %d MiB", path, most>>20)
	}
	text, err := io.ReadAll(reader)
	return string(text), Failure("read", path, err)
}
