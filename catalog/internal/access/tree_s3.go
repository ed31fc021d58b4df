package access

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// bucketTree is how a Tree is changed on S3, which cannot rename. Each file is uploaded under its own name, where nobody sees
// it until it is published. So no old file is touched before every byte of the new ones is on the server.
type bucketTree struct {
	*Tree
	buckets
	names   []string
	uploads []vfs.Writer
	sealed  bool // the last file is absent while the others are being replaced
}

// checkRoot refuses the name of an object, which S3 allows for a folder too, but which a reader would take for the object.
func (t *bucketTree) checkRoot() error {
	info, err := t.Stat(t.root)
	if err == nil && info.Kind != vfs.Folder {
		err = errors.New("a file has that name")
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return t.failure("make the folder", ".", err)
}

func (t *bucketTree) write(name string, produce func(io.Writer) error) error {
	upload, err := t.Create(t.full(name))
	if err != nil {
		return err
	}
	t.mutex.Lock()
	t.names, t.uploads = append(t.names, name), append(t.uploads, upload)
	t.mutex.Unlock()
	buffer := bufio.NewWriter(upload)
	if err := produce(buffer); err != nil {
		return err
	}
	return cmp.Or(buffer.Flush(), upload.Sync())
}

// each goes on to the last name whatever fails, and whether or not the statement was canceled.
func (t *bucketTree) each(names []string, action string, work func(name string) error) error {
	failures := make([]error, len(names))
	err := parallel.Each(context.Background(), TreeThreads, len(names), func(i int) error {
		failures[i] = t.failure(action, names[i], work(names[i]))
		return nil
	})
	return cmp.Or(err, cmp.Or(failures...))
}

func (t *bucketTree) backup(name string) string { return t.full(t.aside() + "/" + name) }

func (t *bucketTree) commit(ctx context.Context, obsolete []string) error {
	moves, isNew := make([]move, len(t.names)), map[string]bool{}
	for i, name := range t.names {
		moves[i].to, isNew[name] = name, true
	}
	replaced, err := t.taken(ctx, moves)
	if err != nil {
		return err
	}
	obsolete = slices.DeleteFunc(slices.Clone(obsolete), func(name string) bool { return isNew[name] })
	if len(obsolete)+len(replaced) > 0 { // find out now whether removing is allowed
		if err := t.Remove(t.backup("none")); err != nil {
			return t.failure("remove files from", ".", err)
		}
	}
	if err := t.publish(ctx, replaced); err != nil {
		return err
	}
	if err := t.each(obsolete, "remove", func(name string) error { return t.Remove(t.full(name)) }); err != nil {
		return sqlerr.New(sqlerr.File, "%w; all the new files were written, so the folder has old ones too", err)
	}
	return nil
}

// publish keeps a copy of each file that it replaces, until it knows that it need not put it back.
func (t *bucketTree) publish(ctx context.Context, replaced []string) error {
	defer func() {
		if !t.keep { // what cannot be removed is hidden, and so not read as data
			_ = t.each(replaced, "remove", func(name string) error { return t.Remove(t.backup(name)) })
		}
	}()
	err := parallel.Each(ctx, TreeThreads, len(replaced), func(i int) error {
		return t.failure("replace", replaced[i], t.copy(t.full(replaced[i]), t.backup(replaced[i])))
	})
	if err != nil {
		return err
	}
	body, seal := t.names, []string(nil)
	if t.sealed {
		body, seal = t.names[:len(t.names)-1], t.names[len(t.names)-1:]
	}
	if len(replaced) > 0 {
		err = t.each(seal, "replace", func(name string) error { return t.Remove(t.full(name)) })
	}
	tried := make([]string, len(body)) // an attempt that failed may yet have reached the server
	if err == nil {
		err = parallel.Each(ctx, TreeThreads, len(body), func(i int) error {
			tried[i] = body[i]
			return t.failure("write", body[i], t.uploads[i].Publish())
		})
	}
	if err == nil && t.sealed {
		err = t.failure("write", seal[0], t.uploads[len(body)].Publish())
	}
	if err == nil {
		return nil
	}
	t.close()
	slices.Sort(replaced)
	restore := func(name string) error {
		if _, found := slices.BinarySearch(replaced, name); found {
			return t.copy(t.backup(name), t.full(name))
		}
		return t.Remove(t.full(name))
	}
	failed := t.each(slices.DeleteFunc(tried, func(name string) bool { return name == "" }), "restore", restore)
	if failed == nil {
		failed = t.each(seal, "restore", restore)
	}
	if t.keep = failed != nil; t.keep {
		return t.errNotUndone(err, failed)
	}
	return err
}

// close drops the uploads that were not published.
func (t *bucketTree) close() {
	_ = parallel.Each(context.Background(), TreeThreads, len(t.uploads), func(i int) error {
		t.uploads[i].Close()
		return nil
	})
	t.uploads = nil
}
