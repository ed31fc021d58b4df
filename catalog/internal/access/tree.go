package access

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// TreeThreads is how many of a tree's files are worth handling at once. Each mostly waits, for a disk or a server.
const TreeThreads = 8

// Tree changes many files under one folder, all of them or none. New files are written into a hidden folder. Commit
// then moves the old ones there and the new ones out, and if that fails moves each back. If the process is killed instead,
// the next Tree of that folder does so.
//
// Its names are relative to the folder, with / between their parts. Only Write may be called concurrently.
type Tree struct {
	system *System
	path   string // as the user wrote it
	within vfs.FS
	root   string // the folder's name in within
	hidden string
	lock   io.Closer   // held while the hidden folder is in use
	onS3   *bucketTree // if set, it does the writing

	mutex   sync.Mutex
	staged  []move
	moved   []move
	folders map[string]bool // those known to be there
	made    []string        // those that this tree made
	keep    bool            // the hidden folder may have the only copy of some old file
}

type move struct{ from, to string }

// OpenTree starts a change to a folder, and makes it if only its parent is there. Close must be called.
func (s *System) OpenTree(folder string) (*Tree, error) {
	within, root, err := s.locate(folder)
	if err != nil {
		return nil, err
	}
	t := &Tree{system: s, path: strings.TrimSuffix(folder, "/"), within: within, root: strings.TrimSuffix(root, "/"), hidden: newHiddenName(), folders: map[string]bool{}}
	if store, ok := within.(buckets); ok {
		t.onS3 = &bucketTree{Tree: t, buckets: store}
		return t, t.onS3.checkRoot()
	}
	if err = t.makeHidden(); err == nil {
		err = t.undoAbandoned()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Tree) full(name string) string { return strings.TrimSuffix(t.root+"/"+name, "/.") }

func (t *Tree) failure(action, name string, err error) error {
	return Failure(action, strings.TrimSuffix(t.path+"/"+name, "/."), err)
}

// makeFolders makes a folder and those that it lies in.
func (t *Tree) makeFolders(name string) error {
	if t.folders[name] {
		return nil
	}
	if name != "." {
		if err := t.makeFolders(path.Dir(name)); err != nil {
			return err
		}
	}
	err := t.within.MakeFolder(t.full(name))
	if err == nil {
		t.made = append(t.made, name)
	} else if errors.Is(err, fs.ErrExist) {
		var info vfs.Info
		if info, err = t.within.Stat(t.full(name)); err == nil && info.Kind != vfs.Folder {
			err = errors.New("a file has that name")
		}
	}
	t.folders[name] = err == nil
	return t.failure("make the folder", name, err)
}

// List gives what a folder of the tree holds, by name. The top one is ".".
func (t *Tree) List(folder string) ([]vfs.Entry, error) {
	entries, err := t.within.List(t.full(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	slices.SortFunc(entries, func(a, b vfs.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, t.failure("read", folder, err)
}

// Files lists all that lies under a folder, but for folders. It follows no link.
func (t *Tree) Files(ctx context.Context, folder string) (names []string, _ error) {
	entries, err := t.List(folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		inner := []string{folder + "/" + entries[i].Name}
		if entries[i].Kind == vfs.Folder {
			inner, err = t.Files(ctx, inner[0])
		}
		names = append(names, inner...)
	}
	return names, cmp.Or(err, parallel.Canceled(ctx))
}

// Write makes a file, which gets its name at Commit.
func (t *Tree) Write(ctx context.Context, name string, produce func(io.Writer) error) error {
	if t.onS3 != nil {
		return t.failure("write", name, t.onS3.write(name, produce))
	}
	t.mutex.Lock()
	draft := t.hidden + "/" + strconv.Itoa(len(t.staged))
	t.staged = append(t.staged, move{draft, name})
	t.mutex.Unlock()
	err := t.inheritMode(draft, name)
	if err == nil {
		err = t.system.replace(ctx, t.path+"/"+draft, produce)
	}
	return t.failure("write", name, err)
}

// inheritMode starts a draft with the permissions of the file that it will replace, if there is one.
func (t *Tree) inheritMode(draft, name string) error {
	old, err := t.describe(name)
	if old == nil {
		return err
	}
	file, err := t.within.OpenInPlace(t.full(draft), os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	return errors.Join(file.Chmod(old.Mode().Perm()|0o200), file.Close())
}

// describe gives nil unless the name is a file's.
func (t *Tree) describe(name string) (fs.FileInfo, error) {
	found, err := t.within.Stat(t.full(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil || found.Kind != vfs.File {
		return nil, err
	}
	file, err := t.within.OpenInPlace(t.full(name), os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	return info, errors.Join(err, file.Close())
}

// Close removes the hidden folder and, unless Commit succeeded, the others that were made. Whatever it cannot remove
// is not read as data.
func (t *Tree) Close() {
	if t.onS3 != nil {
		t.onS3.close()
		return
	}
	t.release()
	for _, name := range slices.Backward(t.made) {
		_ = t.within.Remove(t.full(name)) // only an empty folder can be removed
	}
}

// prune removes the folders that those files lay in, if they are now empty.
func (t *Tree) prune(files []string) {
	for _, name := range files {
		for err := error(nil); err == nil && path.Dir(name) != "."; {
			name = path.Dir(name)
			err = t.within.Remove(t.full(name) + "/") // the slash spares a link to a folder
		}
	}
}
