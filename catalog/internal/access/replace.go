package access

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/gsql/gsql/internal/driver"
)

const maxLinks = 40

// Replace gives a file the contents that produce writes. They go to a temporary file that is then
// renamed, so a failure leaves the old contents, or no file. A pipe or a device is written directly.
func (s *System) Replace(ctx context.Context, path string, produce func(io.Writer) error) error {
	write := func(to io.Writer) error { return produce(hookedWriter{to, s.Hooks}) }
	within, name, err := s.locate(path)
	if err == nil && name == "/dev/stdout" { // opened again, it would have a position of its own
		err = buffered(pipeWriter{ctx, os.Stdout}, write)
	} else if err == nil {
		err = replace(ctx, within, name, write)
	}
	return Failure("write", path, err)
}

// IsDirect reports a path that Replace writes directly, so that a failure leaves part of the contents there.
func (s *System) IsDirect(path string) bool {
	within, name, err := s.locate(path)
	if err != nil {
		return false
	}
	old, err := within.Stat(name)
	return name == "/dev/stdout" || name == "/dev/stderr" || err == nil && !old.Mode().IsRegular()
}

type hookedWriter struct {
	to    io.Writer
	hooks *driver.Hooks
}

func (w hookedWriter) Write(data []byte) (int, error) {
	if err := w.hooks.Write(); err != nil {
		return 0, err
	}
	return w.to.Write(data)
}

func replace(ctx context.Context, within folder, name string, write func(io.Writer) error) error {
	old, err := within.Stat(name)
	exists := err == nil
	if !exists && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if exists {
		// Opening it also refuses a read-only file, which a rename would not.
		target, err := open(ctx, within, name, os.O_WRONLY|os.O_APPEND)
		if err != nil {
			return err
		}
		if !old.Mode().IsRegular() || name == "/dev/stderr" {
			return closeAfter(target, buffered(pipeWriter{ctx, target}, write))
		}
		if err := target.Close(); err != nil {
			return err
		}
	}
	name = followLinks(within, name)
	directory, _ := filepath.Split(name)
	temporary := directory + ".gsql-" + rand.Text() + ".tmp"
	target, err := within.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = within.Remove(temporary) }() // after the rename there is nothing to remove
	if exists {
		err = target.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = buffered(target, write)
	}
	if err == nil {
		err = target.Sync()
	}
	if err := closeAfter(target, err); err != nil {
		return err
	}
	return within.Rename(temporary, name)
}

// followLinks finds the file that a name leads to, so that the rename replaces it and not a link.
func followLinks(within folder, name string) string {
	for range maxLinks {
		target, err := within.Readlink(name)
		if err != nil {
			break
		}
		if directory, _ := filepath.Split(name); !filepath.IsAbs(target) {
			target = directory + target
		}
		name = target
	}
	return name
}

func buffered(target io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(target, 256<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

func closeAfter(target io.Closer, err error) error {
	if closing := target.Close(); err == nil {
		return closing
	}
	return err
}
