package client

import (
	"context"
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/gsql/gsql/internal/sys/vfs"
)

var errCutShort = errors.New("the connection ended before the last byte")

// stream reads a whole object in one request. If that breaks it asks again, and goes on if the new answer starts with
// the bytes that it has given, so that what it gives is all of one version.
type stream struct {
	*object
	ctx    context.Context
	cancel context.CancelFunc

	current  *answer // nil before a request
	given    int64
	hash     xxh3.Hasher
	failures int
}

// asStream takes over the first answer, which may be nil.
func (o *object) asStream(ctx context.Context, first *answer) vfs.Object {
	s := &stream{object: o, current: first}
	s.ctx, s.cancel = context.WithCancel(ctx)
	if first != nil {
		context.AfterFunc(s.ctx, first.close)
	}
	return vfs.Object{URL: o.url, Info: vfs.Info{Kind: vfs.Stream}, Body: s}
}

func (s *stream) Read(into []byte) (count int, err error) {
	for {
		if s.current == nil {
			err = s.resume()
		}
		if err == nil {
			count, err = s.current.body.Read(into)
			_, _ = s.hash.Write(into[:count]) // it cannot fail
			s.given += int64(count)
			if err == nil || err == io.EOF {
				return count, err
			}
		}
		if s.current != nil {
			s.current.close()
		}
		s.current, s.failures = nil, s.failures+1
		if err = s.pause(s.ctx, s.failures, cutShort(err)); err != nil || count > 0 {
			return count, err
		}
	}
}

func (s *stream) resume() (err error) {
	if s.current, err = s.get(s.ctx, ""); err != nil {
		return err
	}
	var again xxh3.Hasher
	_, err = io.CopyN(&again, s.current.body, s.given)
	if err == io.EOF || err == nil && again.Sum128() != s.hash.Sum128() {
		return vfs.ErrChanged
	}
	return err
}

// Close may be called during a Read.
func (s *stream) Close() error {
	s.cancel()
	return nil
}
