package durable

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/gsql/gsql/internal/sys/vfs"
)

// volatileDisk follows one database's folder. After each call it notes what a loss of power could leave: of a file only
// what was synced, and of the names those that were synced, with any of the later changes.
type volatileDisk struct {
	t      *testing.T
	folder string
	random *rand.Rand

	mutex        sync.Mutex
	folderSynced bool
	live, synced map[string]*volatileFile
	pending      []func(names map[string]*volatileFile) // changes of names since the folder was synced
	done         int                                    // steps whose commit has returned
	images       map[uint64]image
}

type volatileFile struct{ synced string }

type image struct {
	files map[string]string // nil if the folder itself is lost
	done  int
}

// note adds the images of this moment. It needs the mutex.
func (d *volatileDisk) note() {
	if !d.folderSynced {
		d.add(nil)
	}
	for _, chance := range []float64{0, 0.5, 0.5, 1} {
		names := maps.Clone(d.synced)
		for _, change := range d.pending {
			if d.random.Float64() < chance {
				change(names)
			}
		}
		files := map[string]string{}
		for name, file := range names {
			files[name] = file.synced
		}
		d.add(files)
	}
}

func (d *volatileDisk) add(files map[string]string) {
	sum := fnv.New64()
	_, _ = fmt.Fprint(sum, d.done, files == nil, files)
	d.images[sum.Sum64()] = image{files: files, done: d.done}
}

// after applies the effect of a call that succeeded.
func (d *volatileDisk) after(err error, effect func()) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if err == nil {
		effect()
		d.note()
	}
	return err
}

// rename also creates, from no name, and removes, to none.
func (d *volatileDisk) rename(from, to string, file *volatileFile) {
	change := func(names map[string]*volatileFile) {
		if delete(names, filepath.Base(from)); to != "" {
			names[filepath.Base(to)] = file
		}
	}
	change(d.live)
	d.pending = append(d.pending, change)
}

type volatileFS struct {
	vfs.FS
	*volatileDisk
}

func (v volatileFS) Rename(from, to string) error {
	return v.after(v.FS.Rename(from, to), func() { v.rename(from, to, v.live[filepath.Base(from)]) })
}

func (v volatileFS) Remove(name string) error {
	return v.after(v.FS.Remove(name), func() { v.rename(name, "", nil) })
}

func (v volatileFS) SyncFolder(name string) error {
	return v.after(v.FS.SyncFolder(name), func() {
		if name == v.folder {
			v.synced, v.pending = maps.Clone(v.live), nil
		} else if name == filepath.Dir(v.folder) {
			v.folderSynced = true
		}
	})
}

func (v volatileFS) OpenInPlace(name string, flag int) (*os.File, error) {
	file, err := v.FS.OpenInPlace(name, flag)
	return file, v.after(err, func() {
		if v.live[filepath.Base(name)] == nil {
			v.rename("", name, &volatileFile{synced: "half made"})
		}
	})
}

// Commit also notes the time before bbolt's first sync, when any of the new pages may be there, and neither meta page has changed.
func (v volatileFS) Commit(name string, change func() error) error {
	return v.after(v.FS.Commit(name, change), func() {
		next, err := os.ReadFile(name)
		check(v.t, err)
		file, size := v.live[filepath.Base(name)], os.Getpagesize()
		torn := make([]byte, len(next))
		copy(torn, file.synced)
		for at := 2 * size; at < len(next); at += 512 {
			if v.random.IntN(2) == 0 {
				copy(torn[at:], next[at:at+512])
			}
		}
		file.synced = string(torn)
		v.note()
		file.synced = string(next)
	})
}

func (v volatileFS) Create(name string) (vfs.Writer, error) {
	created, err := v.FS.Create(name)
	return &volatileWriter{Writer: created, disk: v.volatileDisk, name: name, file: &volatileFile{}}, err
}

type volatileWriter struct {
	vfs.Writer
	disk    *volatileDisk
	name    string
	file    *volatileFile
	written []byte
}

func (w *volatileWriter) Write(data []byte) (int, error) {
	w.written = append(w.written, data...)
	return w.Writer.Write(data)
}

func (w *volatileWriter) Sync() error {
	return w.disk.after(w.Writer.Sync(), func() { w.file.synced = string(w.written) })
}

func (w *volatileWriter) Publish() error {
	return w.disk.after(w.Writer.Publish(), func() { w.disk.rename("", w.name, w.file) })
}

func TestPowerIsLostAtEachPoint(t *testing.T) {
	t.Parallel()
	states := nightlyStates(t)
	for seed := range uint64(scaled(1, 5)) {
		disk := &volatileDisk{
			t: t, folder: newPath(t), random: rand.New(rand.NewPCG(seed, 0)),
			live: map[string]*volatileFile{}, synced: map[string]*volatileFile{}, images: map[uint64]image{},
		}
		e := open(t, disk.folder, through(func(inner vfs.FS) vfs.FS { return volatileFS{inner, disk} }))
		for _, step := range nightly {
			check(t, disk.after(try(e, step), func() { disk.done++ }))
		}
		check(t, e.Close())
		if t.Logf("%d images", len(disk.images)); len(disk.images) < 3*len(nightly) {
			t.Error("too few to have covered each commit")
		}
		for _, sum := range slices.Sorted(maps.Keys(disk.images)) {
			path, left := newPath(t), disk.images[sum]
			if left.files != nil {
				writeFolder(t, path, left.files)
			}
			finish(t, path, states, left.done, true)
		}
	}
}
