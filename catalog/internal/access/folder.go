package access

import (
	"cmp"
	"context"
	"io"

	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// ReplaceTogether gives write a System whose Replace is for files that lie directly in the folder. They all take their
// names once write has succeeded, or else none does. On S3, where a kill cannot be undone, the last of them is absent
// until the others are in place.
func (s *System) ReplaceTogether(ctx context.Context, folder string, write func(*System) error) error {
	tree, err := s.OpenTree(folder)
	if err != nil {
		return err
	}
	defer tree.Close()
	if tree.onS3 != nil {
		tree.onS3.sealed = true
	}
	staging := *s
	staging.tree = tree
	if err := write(&staging); err != nil {
		return err
	}
	return tree.Commit(ctx, nil)
}

// CheckWhole fails if a writer was killed when it had replaced only some of a local folder's files.
func (s *System) CheckWhole(folder string) error {
	if vfs.IsURL(folder) {
		return nil
	}
	within, name, err := s.locate(cmp.Or(folder, "."))
	if err != nil {
		return err
	}
	entries, _ := within.List(name) // reading a file of it gives the better error
	return s.checkWhole(folder, within, name, entries)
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
