// Package access is the catalog's only way to the file system. It finds, opens and replaces files,
// and keeps statements within the folders that the engine was given.
package access

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsql/gsql/catalog/internal/fetch"
	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// System is the files that an engine may use. It is safe for concurrent use.
type System struct {
	layer    vfs.Layer
	confined bool
	roots    []*os.Root // named by their absolute paths
	stdin    io.Reader
	tree     *Tree // if set, Replace writes into it

	network   vfs.Network // nil unless URLs are enabled
	pool      *mem.Pool
	fetched   *fetch.Buffer
	statement context.Context    // as For was given it
	ahead     map[string]*lookup // by URL
}

// New allows the files under folders, or all if there are no folders, or none. The layer may be nil.
func New(folders []string, none bool, stdin io.Reader, layer vfs.Layer) (*System, error) {
	s := &System{layer: layer, confined: none || len(folders) > 0, stdin: stdin}
	if none {
		return s, nil
	}
	for _, name := range folders {
		if err := s.allow(name); err != nil {
			s.Close()
			return nil, Failure("open the folder", name, err)
		}
	}
	return s, nil
}

func (s *System) allow(name string) error {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(absolute)
	if err == nil {
		s.roots = append(s.roots, root)
	}
	return err
}

// Close lets go of the folders and the connections.
func (s *System) Close() {
	for _, root := range s.roots {
		_ = root.Close() // nothing is written through a folder's own handle
	}
	if s.network != nil {
		s.network.Close()
	}
}

// disk is the local file system, with no confinement to the allowed folders.
func (s *System) disk() vfs.FS { return s.layer.Over(vfs.Disk) }

// Folder finds the file system through which a folder may be used, and a name for it there that does not depend on the
// working directory.
func (s *System) Folder(path string) (vfs.FS, string, error) {
	if vfs.IsURL(path) {
		return nil, "", sqlerr.New(sqlerr.Unsupported, "a database must be in a local folder, not at %s", credential.Bare(path))
	}
	within, name, err := s.locate(path)
	if err == nil && !s.confined {
		name, err = filepath.Abs(name)
	}
	return within, name, err
}

// Unconfined is for the paths that the host program chooses.
func (s *System) Unconfined() *System { return &System{layer: s.layer} }

// locate finds the file system through which a path may be used, and its name there.
func (s *System) locate(path string) (vfs.FS, string, error) {
	if vfs.IsURL(path) {
		return s.locateRemote(path)
	}
	name := path
	if rest, found := strings.CutPrefix(path, "~/"); found {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, "", Failure("open", path, err)
		}
		name = filepath.Join(home, rest)
	}
	if !s.confined {
		return s.disk(), name, nil
	}
	if len(s.roots) == 0 {
		return nil, "", sqlerr.New(sqlerr.File, "cannot use %s: file access is turned off", path)
	}
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, "", Failure("open", path, err)
	}
	for _, root := range s.roots {
		if inside, err := filepath.Rel(root.Name(), absolute); err == nil && filepath.IsLocal(inside) {
			return s.layer.Over(vfs.Confine(root)), inside, nil
		}
	}
	return nil, "", sqlerr.New(sqlerr.File, "cannot use %s: it is outside the allowed folders", path)
}

// Failure wraps err in a File error that names the action and the path. An error that already has a kind is kept as it
// is.
func Failure(action, path string, err error) error {
	if _, known := errors.AsType[*sqlerr.Error](err); known || err == nil {
		return err
	}
	return sqlerr.New(sqlerr.File, "cannot %s %s: %w", action, credential.Bare(path), vfs.Cause(err))
}
