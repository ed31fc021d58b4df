package access

import (
	"bufio"
	"context"
	"io"
	"path/filepath"

	"github.com/gsql/gsql/internal/sys/vfs"
)

// Replace gives a file the contents that produce writes. They take its name only once they are whole and
// synced, so a failure leaves the old contents, or no file. A pipe or a device is written directly.
func (s *System) Replace(ctx context.Context, path string, produce func(io.Writer) error) error {
	if s.tree != nil {
		return s.tree.Write(ctx, filepath.Base(path), produce)
	}
	return Failure("write", path, s.replace(ctx, path, produce))
}

func (s *System) replace(ctx context.Context, path string, produce func(io.Writer) error) error {
	within, name, err := s.locate(path)
	if err != nil {
		return err
	}
	target, err := await(ctx, func() (vfs.Writer, error) { return within.Create(name) }, vfs.Writer.Close)
	if err != nil {
		return err
	}
	defer target.Close()
	var to io.Writer = target
	if s.IsDirect(path) {
		to = pipeWriter{ctx, target}
	}
	buffer := bufio.NewWriterSize(to, 256<<10)
	if err := produce(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	if !vfs.IsURL(path) { // an object is safe once it is published, and a small one then takes a single request
		if err := target.Sync(); err != nil {
			return err
		}
	}
	return target.Publish()
}

// IsDirect reports a path that Replace writes directly, so that a failure leaves part of the contents there.
func (s *System) IsDirect(path string) bool {
	if vfs.IsURL(path) || s.tree != nil {
		return false
	}
	found, err := s.stat(path)
	return err == nil && found.info.Kind == vfs.Stream
}
