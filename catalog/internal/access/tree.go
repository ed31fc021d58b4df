package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// TreeThreads is how many of a tree's files are worth handling at once. Each mostly waits, for a disk or a server.
const TreeThreads = 8

// Tree changes many files under one folder, all of them or none. New files are written into a hidden folder. Commit
// then moves the old ones there and the new ones out, and if that fails moves each back.
//
// Its names are relative to the folder, with / between their parts. Only Write may be called concurrently.
type Tree struct {
	system *System
	path   string // as the user wrote it
	within vfs.FS
	root   string // the folder's name in within
	hidden string
	onS3   *bucketTree // if set, it does the writing

	mutex   sync.Mutex
	staged  []move
	moved   []move
	folders map[string]bool // those known to be there
	made    []string        // those that this tree made
	keep    bool            // the hidden folder has the only copy of some old file
}

type move struct{ from, to string }

// OpenTree starts a change to a folder, and makes it if only its parent is there. Close must be called.
func (s *System) OpenTree(folder string) (*Tree, error) {
	within, root, err := s.locate(folder)
	if err != nil {
		return nil, err
	}
	t := &Tree{system: s, path: strings.TrimSuffix(folder, "/"), within: within, root: strings.TrimSuffix(root, "/"), hidden: ".gsql-" + rand.Text(), folders: map[string]bool{}}
	if store, ok := within.(buckets); ok {
		t.onS3 = &bucketTree{Tree: t, buckets: store}
		return t, t.onS3.checkRoot()
	}
	if err := t.makeFolders(t.hidden); err != nil {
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
	return t.failure("write", name, t.system.replace(ctx, t.path+"/"+draft, produce))
}

// Commit removes the obsolete files, and gives the new ones their names, in place of any that have them.
func (t *Tree) Commit(ctx context.Context, obsolete []string) error {
	if t.onS3 != nil {
		return t.onS3.commit(ctx, obsolete)
	}
	if err := t.commit(ctx, obsolete); err != nil {
		return t.rollBack(err)
	}
	t.staged, t.made = nil, nil
	for _, name := range obsolete {
		for err := error(nil); err == nil && path.Dir(name) != "."; { // only an empty folder can be removed
			name = path.Dir(name)
			err = t.within.Remove(t.full(name))
		}
	}
	return nil
}

func (t *Tree) commit(ctx context.Context, obsolete []string) error {
	if err := t.setAside(ctx, obsolete); err != nil {
		return err
	}
	replaced, err := t.taken(ctx, t.staged)
	if err != nil {
		return err
	}
	if err := t.setAside(ctx, replaced); err != nil {
		return err
	}
	// Where the file system ignores case, the second of two names that differ only in it would replace the first.
	var firsts, twins []move
	seen := map[string]bool{}
	for _, each := range t.staged {
		if folded := strings.ToLower(each.to); seen[folded] {
			twins = append(twins, each)
		} else {
			firsts, seen[folded] = append(firsts, each), true
		}
	}
	if err := t.moveAll(ctx, firsts); err != nil {
		return err
	}
	if clashes, err := t.taken(ctx, twins); err != nil {
		return err
	} else if len(clashes) > 0 {
		return t.failure("write", clashes[0], errors.New("another file's name differs only in case, which this file system ignores"))
	}
	return t.moveAll(ctx, twins)
}

// taken lists the destinations at which there is a file.
func (t *Tree) taken(ctx context.Context, moves []move) ([]string, error) {
	names := make([]string, len(moves))
	err := parallel.Each(ctx, TreeThreads, len(moves), func(i int) error {
		info, err := t.within.Stat(t.full(moves[i].to))
		if err == nil && info.Kind != vfs.Folder {
			names[i] = moves[i].to
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return t.failure("write", moves[i].to, err)
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), err
}

// setAside keeps the files' paths, so that after a kill they can be put back by hand.
func (t *Tree) setAside(ctx context.Context, names []string) error {
	moves := make([]move, len(names))
	for i, name := range names {
		moves[i] = move{name, t.hidden + "/old/" + name}
	}
	return t.moveAll(ctx, moves)
}

func (t *Tree) moveAll(ctx context.Context, moves []move) error {
	for _, each := range moves {
		if err := cmp.Or(parallel.Canceled(ctx), t.makeFolders(path.Dir(each.to))); err != nil {
			return err
		}
	}
	return parallel.Each(ctx, TreeThreads, len(moves), func(i int) error {
		if err := t.within.Rename(t.full(moves[i].from), t.full(moves[i].to)); err != nil {
			return t.failure("write", ".", err)
		}
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.moved = append(t.moved, moves[i])
		return nil
	})
}

func (t *Tree) rollBack(cause error) error {
	var failed error
	for _, each := range slices.Backward(t.moved) {
		failed = cmp.Or(failed, t.within.Rename(t.full(each.to), t.full(each.from)))
	}
	if t.moved, t.keep = nil, failed != nil; t.keep {
		return t.errNotUndone(cause, failed)
	}
	return cause
}

func (t *Tree) errNotUndone(cause, failed error) error {
	return sqlerr.New(sqlerr.File, "%w; nor could that be undone (%v), so the folder may hold some of the new files, and old ones that it lacks are in %s/%s/old", cause, vfs.Cause(failed), t.path, t.hidden)
}

// Close removes the hidden folder and, unless Commit succeeded, the others that were made. Whatever it cannot remove
// is not read as data.
func (t *Tree) Close() {
	if t.onS3 != nil {
		t.onS3.close()
	}
	if t.keep {
		return
	}
	files := t.staged
	for _, each := range t.moved {
		if strings.HasPrefix(each.to, t.hidden) {
			files = append(files, move{from: each.to})
		}
	}
	_ = parallel.Each(context.Background(), TreeThreads, len(files), func(i int) error {
		_ = t.within.Remove(t.full(files[i].from))
		return nil
	})
	folders := t.made
	for name := range t.folders {
		if strings.HasPrefix(name, t.hidden) {
			folders = append(folders, name)
		}
	}
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) }) // the innermost first
	for _, name := range slices.Compact(folders) {
		_ = t.within.Remove(t.full(name))
	}
}
