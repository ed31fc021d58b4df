package access

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/mem"
)

// File is a file that was found. It holds no descriptor, so a statement may name any number.
type File struct {
	Path string

	within folder
	name   string
	info   fs.FileInfo

	stream io.Reader // standard input, or a pipe once it is opened
	pipe   *os.File
	kept   mem.Span // the first size bytes are all of a stream
	size   int
}

// Reader is an open file.
type Reader struct {
	*io.SectionReader
	file *os.File
}

// Close never fails, since nothing was written.
func (r Reader) Close() {
	if r.file != nil {
		_ = r.file.Close()
	}
}

// IsStream reports a pipe or the like, which can be read only once unless it is kept.
func (f *File) IsStream() bool { return f.info == nil || !f.info.Mode().IsRegular() }

// Stream is the one reader of a pipe.
func (f *File) Stream() (_ io.Reader, err error) {
	if f.stream == nil {
		if f.pipe, err = f.within.OpenFile(f.name, os.O_RDONLY, 0); err != nil {
			return nil, Failure("read", f.Path, err)
		}
		f.stream = f.pipe
	}
	return f.stream, nil
}

// Keep reads all of a pipe into memory, so that it can be opened like a file. A file needs nothing.
func (f *File) Keep(ctx context.Context, pool *mem.Pool) error {
	if !f.IsStream() {
		return nil
	}
	stream, err := f.Stream()
	for err == nil {
		if f.size == f.kept.Len() {
			larger, err := pool.Alloc(max(2*f.size, 64<<10))
			if err != nil {
				return err
			}
			copy(larger.Bytes(), f.kept.Bytes())
			f.kept.Release()
			f.kept = larger
		}
		var count int
		if count, err = stream.Read(f.kept.Bytes()[f.size:]); err == nil {
			err = parallel.Canceled(ctx)
		}
		f.size += count
	}
	if err == io.EOF {
		return nil
	}
	return Failure("read", f.Path, err)
}

// Open reads the file as it was found, or fails if it has changed since.
func (f *File) Open() (Reader, error) {
	if f.IsStream() {
		return Reader{SectionReader: io.NewSectionReader(bytes.NewReader(f.kept.Bytes()), 0, int64(f.size))}, nil
	}
	opened, err := f.within.OpenFile(f.name, os.O_RDONLY, 0)
	if err != nil {
		return Reader{}, Failure("read", f.Path, err)
	}
	reader := Reader{SectionReader: io.NewSectionReader(opened, 0, f.info.Size()), file: opened}
	info, err := opened.Stat()
	if err == nil && (!os.SameFile(info, f.info) || info.Size() != f.info.Size() || !info.ModTime().Equal(f.info.ModTime())) {
		err = errors.New("it changed while the statement was running")
	}
	if err != nil {
		reader.Close()
		return Reader{}, Failure("read", f.Path, err)
	}
	return reader, nil
}

// Close frees what a pipe holds.
func (f *File) Close() {
	f.kept.Release()
	Reader{file: f.pipe}.Close()
}
