package access

import (
	"bytes"
	"context"
	"io"

	"github.com/gsql/gsql/catalog/internal/fetch"
	"github.com/gsql/gsql/internal/sys/mem"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// File is a file that was found. It holds no descriptor, so a statement may name any number.
type File struct {
	Path          string
	TempDirectory string // for a pipe that is too long to keep in memory

	system *System
	within vfs.FS
	name   string
	info   vfs.Info

	remote     bool
	lease      *fetch.Lease // for a remote file that can be read by ranges; any other is a stream
	downloaded bool         // it was one, and is kept

	stream io.Reader // standard input, or a pipe once it is opened
	pipe   io.Closer

	// Once Keep has read a pipe, its contents are the first size bytes of kept or, if they were too large, of spilled.
	kept    mem.Span
	spilled vfs.Temp
	size    int64
}

// Reader is an open file. Any number of goroutines may call ReadAt at once.
type Reader struct {
	*io.SectionReader
	file io.Closer
}

// Close never fails, since nothing was written.
func (r Reader) Close() {
	if r.file != nil {
		_ = r.file.Close()
	}
}

// Identity tells one version of a file from others.
type Identity = vfs.Identity

// Identity identifies the version of the file that was found. Cacheable says that any later change to the file is sure
// to change its identity.
func (f *File) Identity() (id Identity, cacheable bool) { return f.info.Identity, f.info.Cacheable }

// Unchanged fails if the file is no longer the version that was found.
// Call it after reading, and before caching what was read.
func (f *File) Unchanged() error {
	if f.lease != nil { // every answer from the server was checked
		return Failure("read", f.Path, f.lease.Err())
	}
	if f.info.Kind != vfs.File {
		return nil
	}
	now, err := f.within.Stat(f.name)
	if err == nil && now.Identity != f.info.Identity {
		err = vfs.ErrChanged
	}
	return Failure("read", f.Path, err)
}

// IsStream reports a pipe or the like, which can be read only once unless it is kept.
func (f *File) IsStream() bool { return f.info.Kind != vfs.File && !f.downloaded }

// Stream is the one reader of a pipe. It ends with the context.
func (f *File) Stream(ctx context.Context) (io.Reader, error) {
	if f.stream == nil {
		pipe, err := await(ctx, func() (vfs.Reader, error) { return f.within.Open(f.name) }, func(late vfs.Reader) { _ = late.Close() })
		if err != nil {
			return nil, Failure("read", f.Path, err)
		}
		f.stream, f.pipe = pipe, pipe
	}
	return &pipeReader{ctx: ctx, from: f.stream}, nil
}

// Keep reads all of a pipe into memory or a temporary file, so that Open works on it. For a regular file it does
// nothing.
func (f *File) Keep(ctx context.Context, pool *mem.Pool) error {
	if !f.IsStream() {
		return nil
	}
	stream, err := f.Stream(ctx)
	for filled := 0; err == nil; {
		if filled == f.kept.Len() {
			if filled, err = f.makeRoom(pool); err != nil {
				return err
			}
		}
		var count int
		count, err = stream.Read(f.kept.Bytes()[filled:])
		filled, f.size = filled+count, f.size+int64(count)
		if err == io.EOF && f.spilled != nil {
			defer f.dropKept()
			return f.spill(filled)
		}
	}
	if err == io.EOF {
		return nil
	}
	return Failure("read", f.Path, err)
}

// makeRoom is called when the buffer is full. It grows the buffer, up to a share of the free memory; past that, it
// empties the buffer into a temporary file. It returns how many bytes of the buffer are still in use.
func (f *File) makeRoom(pool *mem.Pool) (filled int, err error) {
	const least = 64 << 10
	size := max(2*f.kept.Len(), least)
	if f.spilled != nil || size > least && int64(size) > (pool.Limit()-pool.Used())/4 {
		return 0, f.spill(f.kept.Len())
	}
	larger, err := pool.Alloc(size)
	if err != nil {
		return 0, err
	}
	filled = copy(larger.Bytes(), f.kept.Bytes())
	f.kept.Release()
	f.kept = larger
	return filled, nil
}

// spill appends the first count bytes of the buffer to the temporary file.
func (f *File) spill(count int) (err error) {
	if f.spilled == nil {
		f.spilled, err = f.system.disk().CreateTemp(f.TempDirectory)
	}
	if err == nil {
		_, err = f.spilled.WriteAt(f.kept.Bytes()[:count], f.size-int64(count))
	}
	return vfs.TempFailure("write", f.TempDirectory, err)
}

func (f *File) dropKept() {
	f.kept.Release()
	f.kept = mem.Span{}
}

// Open opens the file, and fails if it has changed since it was found.
func (f *File) Open() (Reader, error) {
	if f.spilled != nil {
		return Reader{SectionReader: io.NewSectionReader(f.spilled, 0, f.size)}, nil
	}
	if f.lease != nil {
		return Reader{SectionReader: io.NewSectionReader(f.lease.InOrder(), 0, f.info.Size)}, nil
	}
	if f.info.Kind != vfs.File {
		return Reader{SectionReader: io.NewSectionReader(bytes.NewReader(f.kept.Bytes()), 0, f.size)}, nil
	}
	opened, err := f.within.Open(f.name)
	if err != nil {
		return Reader{}, Failure("read", f.Path, err)
	}
	reader := Reader{SectionReader: io.NewSectionReader(opened, 0, f.info.Size), file: opened}
	id, err := opened.Identity()
	if err == nil && id != f.info.Identity {
		err = vfs.ErrChanged
	}
	if err != nil {
		reader.Close()
		return Reader{}, Failure("read", f.Path, err)
	}
	return reader, nil
}

// Close frees what a pipe or a remote file holds.
func (f *File) Close() {
	if f.lease != nil {
		f.lease.Close()
	}
	f.dropKept()
	Reader{file: f.spilled}.Close()
	Reader{file: f.pipe}.Close()
}
