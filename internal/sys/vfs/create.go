package vfs

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

const maxLinks = 40

// isStandardOutput reports a name that is never replaced, even where it leads to a file.
func isStandardOutput(name string) bool { return name == "/dev/stdout" || name == "/dev/stderr" }

func (l local) Create(name string) (Writer, error) {
	if name == "/dev/stdout" { // opened again, it would have a position of its own
		return direct{os.Stdout}, nil
	}
	old, err := l.root.Stat(name)
	exists, perm := err == nil, fs.FileMode(0o666)
	if !exists && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if exists {
		// Opening it also refuses a read-only file, which a rename would not.
		target, err := l.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return nil, err
		}
		if !old.Mode().IsRegular() || isStandardOutput(name) {
			return direct{target}, nil
		}
		if err := target.Close(); err != nil {
			return nil, err
		}
		perm = old.Mode().Perm()
	}
	next, err := l.newDraft(l.followLinks(name), perm)
	if err != nil {
		return nil, err
	}
	if exists {
		if err := next.Chmod(perm); err != nil { // whatever the umask
			next.Close()
			return nil, err
		}
	}
	return next, nil
}

// followLinks finds the file that a name leads to, so that the rename replaces it and not a link.
func (l local) followLinks(name string) string {
	for range maxLinks {
		target, err := l.Readlink(name)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(name); !filepath.IsAbs(target) {
			target = folder + target
		}
		name = target
	}
	return name
}

// direct writes to a stream.
type direct struct{ *os.File }

func (direct) Sync() error    { return nil }
func (direct) Publish() error { return nil }

func (d direct) Close() {
	if d.File != os.Stdout {
		_ = d.File.Close() // a stream holds nothing back
	}
}

// draft is a file's next contents, in the same folder. Where the system allows, it has no name until it
// is whole, so that a kill leaves nothing. Elsewhere it has a hidden name and is locked, so that a later
// writer in the folder can tell that it was abandoned.
type draft struct {
	*os.File
	within         local
	hidden, target string
	nameless       bool

	unstarted int        // bytes that the disk has not been asked to write
	starting  sync.Mutex // held while it is being asked
}

// Write has the disk start on every few megabytes, so that Sync finds little left to wait for.
func (d *draft) Write(data []byte) (int, error) {
	const writeBackBytes = 8 << 20
	count, err := d.File.Write(data)
	if d.unstarted += count; d.unstarted >= writeBackBytes && d.starting.TryLock() {
		d.unstarted = 0
		go func() {
			defer d.starting.Unlock()
			startWriteBack(d.File)
		}()
	}
	return count, err
}

var hiddenName = regexp.MustCompile(`^\.gsql-[A-Z2-7]{26,}\.tmp$`)

// IsDraft reports whether a name is one that Create uses until it publishes.
func IsDraft(name string) bool { return hiddenName.MatchString(name) }

func (l local) newDraft(target string, perm fs.FileMode) (_ *draft, err error) {
	folder, _ := filepath.Split(target)
	d := &draft{within: l, hidden: folder + ".gsql-" + rand.Text() + ".tmp", target: target}
	if d.File, d.nameless = l.createNameless(folder+".", perm); d.nameless {
		return d, nil
	}
	l.removeAbandoned(folder)
	if d.File, err = l.OpenFile(d.hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm); err != nil {
		return nil, err
	}
	_ = lock(d.File) // where there are no locks, none can be taken to remove it either
	return d, nil
}

// removeAbandoned deletes the drafts of killed processes. Whatever it cannot delete harms no write.
func (l local) removeAbandoned(folder string) {
	entries, _ := l.List(folder + ".")
	for _, entry := range entries {
		if entry.Kind != File || !IsDraft(entry.Name) {
			continue
		}
		// A live draft is unlocked for a moment after it is made, and again before it is renamed.
		if info, err := l.root.Stat(folder + entry.Name); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if held, err := l.Lock(folder + entry.Name); err == nil {
			_ = held.Close()
			_ = l.Remove(folder + entry.Name)
		}
	}
}

func (d *draft) Publish() error {
	d.starting.Lock()
	defer d.starting.Unlock()
	if d.nameless { // only a rename can replace a file, and it needs a name to start from
		if err := d.within.link(d.File, d.hidden); err != nil {
			return err
		}
	}
	if err := d.File.Close(); err != nil {
		return err
	}
	return d.within.Rename(d.hidden, d.target)
}

func (d *draft) Close() {
	d.starting.Lock()
	defer d.starting.Unlock()
	_ = d.File.Close()            // the contents are not wanted, or Publish has closed it
	_ = d.within.Remove(d.hidden) // there may be no such name
}
