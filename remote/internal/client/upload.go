package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

const (
	// S3 takes 10,000 parts, so their size doubles now and then, for objects of up to 2.4 TB.
	firstPartBytes = 8 << 20
	partsPerSize   = 1250
	mostParts      = 10000

	abortTime = 15 * time.Second
)

// upload implements vfs.Writer. A small object is sent whole by Publish. Any other is sent in parts, which no reader sees until
// Publish joins them.
type upload struct {
	*bucket
	key  string
	ctx  context.Context // ends with the first failure, as its cause
	fail context.CancelCauseFunc

	pending []byte
	id      string // empty until a part is sent, and once it is published
	parts   []*part
	sending sync.WaitGroup
	synced  bool
}

type part struct {
	minio.CompletePart
	sum [md5.Size]byte
}

// Create implements vfs.Network.
func (c *Client) Create(ctx context.Context, url string) (vfs.Writer, error) {
	b, key, err := c.locate(ctx, url)
	if err != nil {
		return nil, err
	}
	if key == "" || strings.HasSuffix(key, "/") {
		return nil, lasting("it is a folder")
	}
	u := &upload{bucket: b, key: key}
	u.ctx, u.fail = context.WithCancelCause(ctx)
	return u, nil
}

func (u *upload) Write(data []byte) (written int, err error) {
	if u.synced {
		return 0, sqlerr.New(sqlerr.Internal, "internal error: an upload is written to after its last part")
	}
	for written < len(data) {
		size := firstPartBytes << (len(u.parts) / partsPerSize)
		if len(u.pending) == size {
			if err := u.sendPart(); err != nil {
				return written, err
			}
			u.pending = make([]byte, 0, size)
			continue
		}
		count := min(size-len(u.pending), len(data)-written)
		u.pending, written = append(u.pending, data[written:written+count]...), written+count
	}
	return written, nil
}

func (u *upload) err() error {
	if cause := context.Cause(u.ctx); cause != u.ctx.Err() || cause == nil {
		return cause
	}
	return canceled(u.ctx)
}

// sendPart starts to send what is pending.
func (u *upload) sendPart() error {
	if len(u.parts) == mostParts {
		return lasting("it is larger than S3 allows")
	}
	if u.id == "" {
		err := u.persist(u.ctx, func(core *minio.Core) (err error) {
			u.id, err = core.NewMultipartUpload(u.ctx, u.name, u.key, minio.PutObjectOptions{})
			return err
		})
		if err != nil {
			return err
		}
	}
	select {
	case u.uploads <- struct{}{}:
	case <-u.ctx.Done():
		return u.err()
	}
	data, next := u.pending, &part{CompletePart: minio.CompletePart{PartNumber: len(u.parts) + 1}}
	u.pending, u.parts = nil, append(u.parts, next)
	u.sending.Go(func() {
		defer func() { <-u.uploads }()
		if err := u.put(next, data); err != nil {
			u.fail(err)
		}
	})
	return u.err()
}

func (u *upload) put(p *part, data []byte) (err error) {
	defer sqlerr.Recover(&err)
	p.sum = md5.Sum(data)
	options := minio.PutObjectPartOptions{Md5Base64: base64.StdEncoding.EncodeToString(p.sum[:]), DisableContentSha256: true}
	return u.persist(u.ctx, func(core *minio.Core) error {
		sent, err := core.PutObjectPart(u.ctx, u.name, u.key, u.id, p.PartNumber, bytes.NewReader(data), int64(len(data)), options)
		p.ETag = sent.ETag
		return err
	})
}

func (u *upload) Sync() error {
	if !u.synced {
		u.synced = true
		if err := u.sendPart(); err != nil {
			u.fail(err)
		}
	}
	u.sending.Wait()
	return u.err()
}

func (u *upload) Publish() error {
	if u.id == "" && !u.synced {
		sum := md5.Sum(u.pending)
		return u.persist(u.ctx, func(core *minio.Core) error {
			_, err := core.PutObject(u.ctx, u.name, u.key, bytes.NewReader(u.pending), int64(len(u.pending)),
				base64.StdEncoding.EncodeToString(sum[:]), "", minio.PutObjectOptions{DisableContentSha256: true})
			return err
		})
	}
	if err := u.Sync(); err != nil {
		return err
	}
	var listed []minio.CompletePart
	for _, each := range u.parts {
		listed = append(listed, each.CompletePart)
	}
	err := u.persist(u.ctx, func(core *minio.Core) error {
		_, err := core.CompleteMultipartUpload(u.ctx, u.name, u.key, u.id, listed, minio.PutObjectOptions{})
		return err
	})
	if err != nil && (!hasStatus(err, http.StatusNotFound) || !u.isPublished()) {
		return cmp.Or(u.err(), err)
	}
	u.id = ""
	return nil
}

// isPublished finds out whether an attempt whose answer was lost joined the parts. S3 makes the ETag from their checksums.
func (u *upload) isPublished() bool {
	var sums []byte
	for _, each := range u.parts {
		sums = append(sums, each.sum[:]...)
	}
	whole := md5.Sum(sums)
	var found minio.ObjectInfo
	err := u.persist(u.ctx, func(core *minio.Core) (err error) {
		found, err = core.StatObject(u.ctx, u.name, u.key, minio.StatObjectOptions{})
		return err
	})
	return err == nil && found.ETag == fmt.Sprintf("%s-%d", hex.EncodeToString(whole[:]), len(u.parts))
}

// Close removes the parts even if the statement was canceled, since they would be billed for ever.
func (u *upload) Close() {
	u.fail(nil)
	u.sending.Wait()
	if u.id != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), abortTime)
		defer cancel()
		// If this fails too, the caller has the first failure to report.
		_ = u.persist(ctx, func(core *minio.Core) error { return core.AbortMultipartUpload(ctx, u.name, u.key, u.id) })
	}
	u.id, u.pending = "", nil
}
