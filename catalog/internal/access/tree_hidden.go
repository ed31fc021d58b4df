package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// What a tree's hidden folder holds, beside the drafts of the new files, which are numbered.
const (
	lockName    = "lock"    // its writer holds this, so a free one means that the writer is gone
	journalName = "journal" // there while files are being moved; its removal is the commit
	asideName   = "old"     // the old files that have been moved out of the way
)

// hiddenName has the second at which the folder was made.
var hiddenName = regexp.MustCompile(`^\.gsql-(\d+)-[A-Z2-7]{26,}$`)

func newHiddenName() string { return fmt.Sprintf(".gsql-%d-%s", time.Now().Unix(), rand.Text()) }

// newFile is an entry of the journal. The size and the time tell the file from one that has since taken its name.
type newFile struct {
	Draft, Name    string
	Size, Modified int64
}

func (t *Tree) aside() string   { return t.hidden + "/" + asideName }
func (t *Tree) journal() string { return t.hidden + "/" + journalName }

func (t *Tree) takeLock() (err error) {
	t.lock, err = t.within.Lock(t.full(t.hidden + "/" + lockName))
	return err
}

func (t *Tree) makeHidden() error {
	if err := t.makeFolders(t.hidden); err != nil {
		return err
	}
	file, err := t.within.OpenInPlace(t.full(t.hidden+"/"+lockName), os.O_WRONLY|os.O_CREATE)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return t.failure("write", ".", err)
	}
	_ = t.takeLock() // where there are no locks, none can be taken to undo this tree either
	return t.makeFolders(t.aside())
}

func (t *Tree) writeJournal(staged []move) error {
	files := make([]newFile, len(staged))
	for i, each := range staged {
		info, err := t.describe(each.from)
		if info == nil {
			return t.failure("write", each.to, cmp.Or(err, fs.ErrNotExist))
		}
		files[i] = newFile{path.Base(each.from), each.to, info.Size(), info.ModTime().UnixNano()}
	}
	err := t.system.replace(context.Background(), t.path+"/"+t.journal(), func(to io.Writer) error { return json.NewEncoder(to).Encode(files) })
	if err == nil {
		err = t.within.SyncFolder(t.full(t.hidden))
	}
	return t.failure("write", ".", err)
}

func (t *Tree) removeJournal() error {
	if err := t.within.Remove(t.full(t.journal())); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// release gives up the hidden folder, and removes it unless it is to be kept. The journal goes first, since it would take
// a missing draft for one that had been moved into place.
func (t *Tree) release() {
	emptied := !t.keep && t.removeJournal() == nil && t.empty(t.hidden) == nil
	if t.lock != nil {
		_ = t.lock.Close() // nothing was written to it
	}
	if emptied {
		_ = t.within.Remove(t.full(t.hidden + "/" + lockName))
		_ = t.within.Remove(t.full(t.hidden))
	}
}

// empty removes all that a folder holds, but for the lock.
func (t *Tree) empty(folder string) error {
	entries, err := t.List(folder)
	if err != nil {
		return err
	}
	threads := 1
	if folder == t.hidden || folder == t.aside() {
		threads = TreeThreads
	}
	return parallel.Each(context.Background(), threads, len(entries), func(i int) error {
		name := folder + "/" + entries[i].Name
		if name == t.hidden+"/"+lockName {
			return nil
		}
		if entries[i].Kind == vfs.Folder {
			if err := t.empty(name); err != nil {
				return err
			}
		}
		return t.within.Remove(t.full(name))
	})
}

// sibling is the tree of another writer to the same folder, if that entry is its hidden folder, and otherwise nil.
func (t *Tree) sibling(entry vfs.Entry) *Tree {
	if entry.Kind != vfs.Folder || entry.Name == t.hidden || !hiddenName.MatchString(entry.Name) {
		return nil
	}
	return &Tree{system: t.system, path: t.path, within: t.within, root: t.root, hidden: entry.Name, folders: map[string]bool{}}
}

// claim takes over the hidden folder, if its writer is gone. A live writer has no lock for a moment before it makes the
// folder for old files, and after it removes it, so without that folder only age tells.
func (t *Tree) claim() bool {
	_, err := t.within.Stat(t.full(t.aside()))
	made, _ := strconv.ParseInt(hiddenName.FindStringSubmatch(t.hidden)[1], 10, 64)
	if err != nil && time.Since(time.Unix(made, 0)) < time.Minute {
		return false
	}
	err = t.takeLock()
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// undoAbandoned takes back what killed writers did to the folder, and removes their hidden folders.
func (t *Tree) undoAbandoned() error {
	entries, err := t.List(".")
	for i := 0; i < len(entries) && err == nil; i++ {
		if other := t.sibling(entries[i]); other != nil && other.claim() {
			err = other.undo()
			other.keep = err != nil
			other.release()
		}
	}
	return err
}

// undo removes the new files that the journal names, and puts the old ones back. It may itself be killed at any point.
func (t *Tree) undo() error {
	if info, err := t.describe(t.journal()); info == nil { // nothing was moved, or everything
		return t.failure("read", t.journal(), err)
	}
	text, err := t.system.ReadText(t.path + "/" + t.journal())
	if err != nil {
		return err
	}
	var files []newFile
	if json.Unmarshal([]byte(text), &files) != nil || slices.ContainsFunc(files, func(each newFile) bool { return !filepath.IsLocal(each.Name) }) {
		return t.errCannotUndo("its journal is damaged")
	}
	for _, each := range files {
		if err := t.removeNew(each); err != nil {
			return t.failure("remove", each.Name, err)
		}
	}
	if err := t.writeJournal(nil); err != nil { // from here on, a file with one of those names is an old one
		return err
	}
	return t.restoreOld()
}

func (t *Tree) removeNew(file newFile) error {
	defer t.prune([]string{file.Name})
	if draft, err := t.describe(t.hidden + "/" + file.Draft); draft != nil || err != nil {
		return err
	}
	info, err := t.describe(file.Name)
	if info == nil || info.Size() != file.Size || info.ModTime().UnixNano() != file.Modified {
		return err
	}
	return t.within.Remove(t.full(file.Name))
}

func (t *Tree) restoreOld() error {
	ctx := context.Background()
	old, err := t.Files(ctx, t.aside())
	if err != nil {
		return err
	}
	moves := make([]move, len(old))
	for i, name := range old {
		moves[i] = move{name, strings.TrimPrefix(name, t.aside()+"/")}
	}
	if clashes, err := t.taken(ctx, moves); err != nil {
		return err
	} else if len(clashes) > 0 {
		return t.errCannotUndo(clashes[0] + " has been written since")
	}
	return t.moveAll(ctx, moves)
}

func (t *Tree) errCannotUndo(reason string) error {
	return sqlerr.New(sqlerr.File, "cannot write %s: an earlier write to it was killed, and cannot be undone, as %s; take the files that you want from %[1]s/%[3]s, and remove %[4]s", t.path, reason, t.aside(), t.hidden)
}

// checkWhole fails if a folder with those entries was left with only some of its files moved.
func (s *System) checkWhole(folder string, within vfs.FS, root string, entries []vfs.Entry) error {
	reader := &Tree{system: s, path: folder, within: within, root: root}
	for _, entry := range entries {
		if other := reader.sibling(entry); other != nil && other.isHalfMoved() {
			failed := sqlerr.New(sqlerr.File, "cannot read %s: a write to it was killed while it moved files, so some are missing", folder)
			failed.Hint = "Any PARTITION_BY or EXPORT DATABASE to the folder puts the old files back, even one of no rows: COPY (SELECT 1 a, 1 b LIMIT 0) TO '" + strings.ReplaceAll(folder, "'", "''") + "' (PARTITION_BY a, APPEND)"
			return failed
		}
	}
	return nil
}

func (t *Tree) isHalfMoved() bool {
	hasJournal := func() bool {
		_, err := t.within.Stat(t.full(t.journal()))
		return err == nil
	}
	if !hasJournal() {
		return false
	}
	err := t.takeLock()
	if err == nil {
		defer func() { _ = t.lock.Close() }()
	}
	return (err == nil || errors.Is(err, fs.ErrPermission)) && hasJournal() // its writer may just have finished
}
