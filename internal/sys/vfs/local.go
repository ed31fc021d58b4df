package vfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Disk is all the files of this machine.
var Disk FS = local{everywhere{}}

// Confine gives the files under a folder, by their names within it. Neither .. nor a link leads out.
func Confine(root *os.Root) FS { return local{root} }

type local struct{ root }

// root is what os.Root and the whole disk have in common.
type root interface {
	Name() string
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	Rename(from, to string) error
	Remove(name string) error
	Mkdir(name string, perm fs.FileMode) error
}

type everywhere struct{}

func (everywhere) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}
func (everywhere) Name() string                              { return "" }
func (everywhere) Stat(name string) (fs.FileInfo, error)     { return os.Stat(name) }
func (everywhere) Readlink(name string) (string, error)      { return os.Readlink(name) }
func (everywhere) Rename(from, to string) error              { return os.Rename(from, to) }
func (everywhere) Remove(name string) error                  { return os.Remove(name) }
func (everywhere) Mkdir(name string, perm fs.FileMode) error { return os.Mkdir(name, perm) }

// path is a name as the system's own calls take it. It is not cleaned, since .. may follow a link.
func (l local) path(name string) string {
	if l.Name() == "" {
		return name
	}
	return l.Name() + string(filepath.Separator) + name
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return File
	case mode.IsDir():
		return Folder
	case mode&fs.ModeSymlink != 0:
		return Link
	}
	return Stream
}

func (l local) List(folder string) ([]Entry, error) {
	opened, err := l.OpenFile(folder, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	listed, err := opened.ReadDir(-1)
	entries := make([]Entry, len(listed))
	for i, each := range listed {
		entries[i] = Entry{Name: each.Name(), Kind: kindOf(each.Type())}
	}
	return entries, errors.Join(err, opened.Close())
}

func (l local) Open(name string) (Reader, error) {
	opened, err := l.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	return localReader{opened}, nil
}

type localReader struct{ *os.File }

func (r localReader) Identity() (Identity, error) {
	info, err := r.Stat()
	if err != nil {
		return Identity{}, err
	}
	return identify(info), nil
}

func (l local) Lock(name string) (io.Closer, error) {
	opened, err := l.OpenFile(name, os.O_WRONLY, 0) // NFS locks only what is open for writing
	if err != nil {
		return nil, err
	}
	if err := lock(opened); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

func (l local) MakeFolder(name string) error { return l.Mkdir(name, 0o777) }

func (l local) SyncFolder(name string) error {
	if runtime.GOOS == "windows" { // it cannot sync a folder, and NTFS logs names itself
		return nil
	}
	opened, err := l.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(opened.Sync(), opened.Close())
}

func (l local) OpenInPlace(name string, flag int) (*os.File, error) {
	return l.OpenFile(name, flag, 0o666)
}

func (local) Commit(_ string, change func() error) error { return change() }
