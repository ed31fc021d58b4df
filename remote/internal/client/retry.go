package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

const (
	attempts    = 6
	longestWait = 10 * time.Second // that a server may ask for
)

// refusal is a server's answer that is no success. It has none of the server's prose, which may quote credentials.
type refusal struct {
	status     int
	code       string // S3's name for it
	advice     string
	retryAfter time.Duration
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the server answered %d %s%s", r.status, cmp.Or(r.code, http.StatusText(r.status)), r.advice)
}

func (r *refusal) Is(target error) bool {
	return target == fs.ErrNotExist && r.status == http.StatusNotFound ||
		target == fs.ErrPermission && (r.status == http.StatusUnauthorized || r.status == http.StatusForbidden)
}

func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(statuses, refused.status)
}

// lasting is an error that another attempt would meet again.
type lasting string

func (l lasting) Error() string { return string(l) }

func mayPass(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return slices.Contains([]string{"RequestTimeout", "SlowDown", "InternalError"}, refused.code) ||
			hasStatus(err, http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
				http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	return !is[lasting](err) && !is[*sqlerr.Error](err) && !is[*tls.CertificateVerificationError](err) && !is[tls.RecordHeaderError](err) &&
		!errors.Is(err, http.ErrSchemeMismatch) && !errors.Is(err, vfs.ErrChanged)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// retry makes attempts until one succeeds, fails for good, or is the last.
func (c *Client) retry(ctx context.Context, attempt func() error) error {
	for made := 1; ; made++ {
		err := attempt()
		if err == nil {
			return nil
		}
		if err := c.pause(ctx, made, err); err != nil {
			return err
		}
	}
}

// pause follows a failed attempt. It waits twice as long each time, or returns the error with which to give up.
func (c *Client) pause(ctx context.Context, made int, err error) error {
	if named, ok := errors.AsType[*url.Error](err); ok { // it quotes the URL, with its query
		err = named.Err
	}
	switch {
	case ctx.Err() != nil:
		return canceled(ctx)
	case !mayPass(err):
		return err
	case made >= attempts:
		return fmt.Errorf("%w, after %d attempts", err, made)
	}
	wait := c.firstWait << (made - 1)
	wait += rand.N(wait / 2) // so that throttled requests do not all come back at once
	if refused, ok := errors.AsType[*refusal](err); ok {
		wait = max(wait, min(refused.retryAfter, longestWait))
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return canceled(ctx)
	}
}

func canceled(ctx context.Context) error {
	return sqlerr.New(sqlerr.Canceled, "the statement was canceled: %w", ctx.Err())
}
