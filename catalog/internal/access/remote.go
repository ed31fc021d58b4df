package access

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/fetch"
	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// Connect lets a system that is not confined use URLs. It is called before any other method.
func (s *System) Connect(network vfs.Network, pool *mem.Pool) {
	s.network, s.pool, s.fetched = network, pool, fetch.NewBuffer(pool)
}

// For is the system as one statement uses it, so that waiting for a server ends with the statement.
func (s *System) For(ctx context.Context) *System {
	own := *s
	own.statement, own.ahead = ctx, map[string]*lookup{}
	return &own
}

// Network fails unless URLs may be used. The subject is what the error should name.
func (s *System) Network(subject string) (vfs.Network, error) {
	if s.confined {
		return nil, sqlerr.New(sqlerr.File, "cannot use %s: file access is confined, so no URL can be reached", credential.Bare(subject))
	}
	if s.network == nil {
		err := sqlerr.New(sqlerr.Unsupported, "URLs are not enabled in this program, so it cannot use %s", credential.Bare(subject))
		err.Hint = "A Go program enables them with the option remote.Enable."
		return nil, err
	}
	return s.network, nil
}

// findRemote is Find for a URL.
func (s *System) findRemote(ctx context.Context, url string) (files []*File, err error) {
	network, err := s.Network(url)
	if err != nil {
		return nil, err
	}
	objects, err := s.objectsAt(ctx, network, url)
	if err != nil {
		return nil, Failure("read", url, err)
	}
	if len(objects) == 0 {
		return nil, sqlerr.New(sqlerr.File, "no files match %s", url)
	}
	for _, object := range objects {
		files = append(files, s.remoteFile(ctx, object))
	}
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

func (s *System) remoteFile(ctx context.Context, object vfs.Object) *File {
	file := &File{Path: credential.Bare(object.URL), system: s, info: object.Info, remote: true}
	if object.Kind == vfs.Stream {
		file.stream, file.pipe = object.Body, object.Body
	} else {
		file.lease = s.fetched.Lease(ctx, object)
	}
	return file
}

// findOne takes a path as it is written, and downloads the file if it must.
func (s *System) findOne(path string) (*File, error) {
	if !vfs.IsURL(path) {
		return s.stat(path)
	}
	network, err := s.Network(path)
	if err != nil {
		return nil, err
	}
	object, err := network.Find(s.statement, path)
	if err != nil {
		return nil, err
	}
	file := s.remoteFile(s.statement, object)
	file.TempDirectory = os.TempDir()
	if err := file.Download(s.statement, s.pool); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// IsRemote reports a file that a URL named.
func (f *File) IsRemote() bool { return f.remote }

// Download keeps a remote file whose server gives it only whole, after which it reads as any other. For other files it does nothing.
func (f *File) Download(ctx context.Context, pool *mem.Pool) error {
	if !f.remote || !f.IsStream() {
		return nil
	}
	err := f.Keep(ctx, pool)
	f.downloaded = err == nil
	return err
}

// OpenRanges is Open for a reader that wants only parts of the file, so that nothing else of a remote one is fetched.
func (f *File) OpenRanges(ctx context.Context) (Reader, error) {
	if f.lease == nil {
		return f.Open()
	}
	return Reader{SectionReader: io.NewSectionReader(f.lease.ByRanges(ctx), 0, f.info.Size)}, nil
}

// Prefetches reports whether Prefetch does anything.
func (f *File) Prefetches() bool { return f.lease != nil }

// Prefetch says that ranges of the file will soon be read.
func (f *File) Prefetch(ranges []fetch.Range) {
	if f.lease != nil {
		f.lease.Prefetch(ranges)
	}
}
