package client

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/sys/vfs"
)

// object reads one URL, by whichever protocol.
type object struct {
	*Client
	url    string
	server string // if the URL does not name it

	// get makes one request, with that Range unless it is empty. Any status but 200 and 206 is a refusal.
	get func(ctx context.Context, ranges string) (*answer, error)

	size    int64
	version string // as versionOf gives it
	tail    []byte
}

type answer struct {
	header http.Header
	body   io.ReadCloser
}

func (a *answer) close() { _ = a.body.Close() } // it was only read

// extent is where the body lies in the object, and the object's size, or -1 if that is not given.
func (a *answer) extent() (start, size int64, ranged bool) {
	var last int64
	if given := a.header.Get("Content-Range"); given != "" {
		if _, err := fmt.Sscanf(given, "bytes %d-%d/%d", &start, &last, &size); err != nil {
			size = -1
		}
		return start, size, true
	}
	size, err := strconv.ParseInt(a.header.Get("Content-Length"), 10, 64)
	if err != nil {
		size = -1
	}
	return 0, size, false
}

const byDate = "modified " // no ETag has a space

// versionOf is the ETag or, where there is none that vouches for every byte, the time of the last change.
func versionOf(header http.Header) string {
	if tag := header.Get("ETag"); tag != "" && !strings.HasPrefix(tag, "W/") {
		return strings.Trim(tag, `"`)
	}
	return byDate + header.Get("Last-Modified")
}

// showsChanges reports whether another version would have other headers. A time in whole seconds shows a change only if it
// lies in the past.
func showsChanges(header http.Header) bool {
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	now, _ := http.ParseTime(header.Get("Date"))
	return !strings.HasPrefix(versionOf(header), byDate) || err == nil && now.Sub(modified) > time.Second
}

func (o *object) asFile() vfs.Object {
	unique := sha256.Sum256([]byte(o.server + "\x00" + o.url + "\x00" + o.version))
	return vfs.Object{URL: o.url, ReadRange: o.readRange, Info: vfs.Info{
		Kind: vfs.File, Identity: vfs.ObjectIdentity(o.size, string(unique[:])), Cacheable: o.version != "" && !strings.HasPrefix(o.version, byDate),
	}}
}

// find asks for the object's end and not for its HEAD, which a signed URL does not allow, and which would cost Parquet
// one more round trip.
func (o *object) find(ctx context.Context) (found vfs.Object, err error) {
	err = o.retry(ctx, func() error {
		got, err := o.getTail(ctx)
		if err != nil {
			return err
		}
		start, size, ranged := got.extent()
		if !ranged {
			found = o.asStream(ctx, got)
			return nil
		}
		defer got.close()
		if size < 0 || start != max(size-vfs.TailBytes, 0) || start > 0 && !showsChanges(got.header) {
			found = o.asStream(ctx, nil)
			return nil
		}
		o.size, o.version, o.tail = size, versionOf(got.header), make([]byte, size-start)
		if _, err := io.ReadFull(got.body, o.tail); err != nil {
			return cutShort(err)
		}
		if !showsChanges(got.header) { // it is all here, so its bytes can tell it from the next version
			o.version = byDate + string(o.tail)
		}
		found = o.asFile()
		return nil
	})
	return found, err
}

func (o *object) getTail(ctx context.Context) (*answer, error) {
	got, err := o.get(ctx, "bytes=-"+strconv.Itoa(vfs.TailBytes))
	if hasStatus(err, http.StatusRequestedRangeNotSatisfiable, http.StatusBadRequest, http.StatusNotImplemented) {
		got, err = o.get(ctx, "") // it is empty, or the server cannot count from the end
	}
	if err != nil {
		return nil, err
	}
	if _, size, ranged := got.extent(); !ranged && size > 0 && got.header.Get("Accept-Ranges") == "bytes" {
		got.close()
		return o.get(ctx, fmt.Sprintf("bytes=%d-%d", max(size-vfs.TailBytes, 0), size-1))
	}
	return got, nil
}

// readRange goes on from where a connection broke.
func (o *object) readRange(ctx context.Context, into []byte, offset int64) error {
	if within := offset - (o.size - int64(len(o.tail))); within >= 0 {
		copy(into, o.tail[within:])
		return nil
	}
	return o.retry(ctx, func() error {
		got, err := o.get(ctx, fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(into))-1))
		if hasStatus(err, http.StatusNotFound, http.StatusRequestedRangeNotSatisfiable) {
			return vfs.ErrChanged
		} else if err != nil {
			return err
		}
		defer got.close()
		start, size, _ := got.extent()
		if size >= 0 && size != o.size || o.version != "" && versionOf(got.header) != o.version {
			return vfs.ErrChanged
		}
		if start > offset || start < 0 {
			return lasting("the server sent another range than was asked for")
		}
		if _, err := io.CopyN(io.Discard, got.body, offset-start); err != nil { // a cache on the way may ignore the range
			return cutShort(err)
		}
		count, err := io.ReadFull(got.body, into)
		into, offset = into[count:], offset+int64(count)
		return cutShort(err)
	})
}

// cutShort words the early end of a body, which a reader further up could take for the end of the file.
func cutShort(err error) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return errCutShort
	}
	return err
}
