package access

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Commit removes the obsolete files, and gives the new ones their names, in place of any that have them.
func (t *Tree) Commit(ctx context.Context, obsolete []string) error {
	if t.onS3 != nil {
		return t.onS3.commit(ctx, obsolete)
	}
	if err := t.undoAbandoned(); err != nil { // another writer may have been killed meanwhile
		return err
	}
	if err := t.writeJournal(t.staged); err != nil {
		return err
	}
	err := t.commit(ctx, obsolete)
	if err == nil {
		err = t.failure("write", ".", t.removeJournal())
	}
	if err != nil {
		return t.rollBack(err)
	}
	t.made = nil
	t.prune(obsolete)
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

// setAside keeps the files' paths, which say where to put them back.
func (t *Tree) setAside(ctx context.Context, names []string) error {
	moves := make([]move, len(names))
	for i, name := range names {
		moves[i] = move{name, t.aside() + "/" + name}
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
			return t.failure("write", strings.TrimPrefix(moves[i].to, t.aside()+"/"), err)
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
		if failed = t.within.Rename(t.full(each.to), t.full(each.from)); failed != nil {
			break // the journal can undo the rest only if the moves are taken back in order
		}
	}
	if t.keep = failed != nil; t.keep {
		return t.errNotUndone(cause, failed)
	}
	return cause
}

func (t *Tree) errNotUndone(cause, failed error) error {
	return sqlerr.New(sqlerr.File, "%w; nor could that be undone (%v), so the folder may hold some of the new files, and old ones that it lacks are in %s/%s", cause, vfs.Cause(failed), t.path, t.aside())
}
