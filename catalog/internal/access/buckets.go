package access

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Copying and removing go on for this long after a statement is canceled, since they are how it undoes its writes.
const undoTime = time.Minute

// buckets is S3 as a vfs.FS, for writers. A name is a bucket's and a key, and a folder exists while a key is under it.
type buckets struct {
	ctx     context.Context
	network vfs.Network
}

func (s *System) locateRemote(url string) (vfs.FS, string, error) {
	network, err := s.Network(url)
	if err != nil {
		return nil, "", err
	}
	name, inS3 := strings.CutPrefix(url, "s3://")
	if !inS3 {
		return nil, "", sqlerr.New(sqlerr.Unsupported, "cannot write %s: of URLs, only s3:// can be written", credential.Bare(url))
	}
	return buckets{s.statement, network}, name, nil
}

func urlOf(name string) string { return "s3://" + filepath.ToSlash(name) }

func prefixOf(folder string) string { return strings.TrimSuffix(urlOf(folder), "/") + "/" }

func (b buckets) Stat(name string) (info vfs.Info, err error) {
	wholeBucket := !strings.Contains(strings.TrimSuffix(filepath.ToSlash(name), "/"), "/")
	if !wholeBucket && urlOf(name) != prefixOf(name) {
		object, err := b.network.Find(b.ctx, urlOf(name))
		if object.Body != nil {
			object.Kind, err = vfs.File, object.Body.Close()
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return object.Info, err
		}
	}
	found := wholeBucket
	err = b.network.List(b.ctx, prefixOf(name), true, func(vfs.Object) bool {
		found = true
		return false
	})
	if err == nil && !found {
		err = fs.ErrNotExist
	}
	return vfs.Info{Kind: vfs.Folder}, err
}

func (b buckets) List(folder string) (entries []vfs.Entry, err error) {
	err = b.network.List(b.ctx, prefixOf(folder), false, func(object vfs.Object) bool {
		if object.URL != prefixOf(folder) {
			entries = append(entries, vfs.Entry{Name: path.Base(object.URL), Kind: object.Kind})
		}
		return true
	})
	return entries, err
}

func (b buckets) Create(name string) (vfs.Writer, error) { return b.network.Create(b.ctx, urlOf(name)) }

// undoing is a context that ends a while after the statement's.
func (b buckets) undoing() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(b.ctx))
	stop := context.AfterFunc(b.ctx, func() { time.AfterFunc(undoTime, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

func (b buckets) copy(from, to string) error {
	ctx, cancel := b.undoing()
	defer cancel()
	return b.network.Copy(ctx, urlOf(from), urlOf(to))
}

func (b buckets) Remove(name string) error {
	ctx, cancel := b.undoing()
	defer cancel()
	return b.network.Remove(ctx, urlOf(name))
}

func (buckets) MakeFolder(string) error { return nil }
func (buckets) SyncFolder(string) error { return nil }

func (buckets) Rename(string, string) error               { return errors.ErrUnsupported }
func (buckets) Open(string) (vfs.Reader, error)           { return nil, errors.ErrUnsupported }
func (buckets) CreateTemp(string) (vfs.Temp, error)       { return nil, errors.ErrUnsupported }
func (buckets) Lock(string) (io.Closer, error)            { return nil, errors.ErrUnsupported }
func (buckets) OpenInPlace(string, int) (*os.File, error) { return nil, errors.ErrUnsupported }
func (buckets) Commit(string, func() error) error         { return errors.ErrUnsupported }
