package client

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// bucket is one of an account's.
type bucket struct {
	*Client
	account *account
	name    string

	mutex  sync.Mutex
	region string
	core   *minio.Core // for that region; nil until it is needed
}

// locate takes the key as it is written, with no decoding.
func (c *Client) locate(ctx context.Context, url string) (_ *bucket, key string, err error) {
	path, isS3 := strings.CutPrefix(url, "s3://")
	if !isS3 {
		return nil, "", errScheme(url)
	}
	if credential.Bare(url) != url {
		return nil, "", lasting("an s3:// URL cannot hold credentials: use CREATE SECRET")
	}
	name, key, _ := strings.Cut(path, "/")
	if s3utils.CheckValidBucketName(name) != nil {
		return nil, "", lasting("it does not start with the name of a bucket")
	}
	a, err := c.accountOf(ctx, c.secretFor("s3", url))
	if err != nil {
		return nil, "", err
	}
	found, _ := a.buckets.LoadOrStore(name, &bucket{Client: c, account: a, name: name, region: a.options.Region})
	return found.(*bucket), key, nil
}

// connect gives the library's client, for another region from now on if one is given.
func (b *bucket) connect(region string) (_ *minio.Core, current string, err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if region != "" && region != b.region {
		b.region, b.core = region, nil
	}
	if b.core == nil {
		options := b.account.options
		options.Region = b.region
		if b.core, err = minio.NewCore(b.account.endpoint.Host, &options); err != nil {
			return nil, "", lasting("the S3 endpoint is not valid")
		}
		b.core.SetS3EnableDualstack(false) // which a VPC's gateway does not serve
	}
	return b.core, b.region, nil
}

// call makes a request, and makes it again if the answer is that the bucket lies in another region. The library follows
// no redirect.
func (b *bucket) call(request func(*minio.Core) error) error {
	for moved := ""; ; {
		core, region, err := b.connect(moved)
		if err == nil {
			err = request(core)
		}
		response, refused := errors.AsType[minio.ErrorResponse](err)
		if !refused {
			return err
		}
		if moved != "" || response.Region == region || !isName(response.Region) {
			return b.refusalOf(response)
		}
		moved = response.Region
	}
}

func isName(text string) bool {
	return text != "" && len(text) < 64 && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

func (b *bucket) refusalOf(response minio.ErrorResponse) error {
	refused := &refusal{status: response.StatusCode}
	if isName(response.Code) {
		refused.code = response.Code
	}
	if refused.status == http.StatusForbidden && !b.account.signs {
		refused.advice = "; no credentials were found, so set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or use CREATE SECRET"
	}
	return refused
}

// persist is call, with retries.
func (b *bucket) persist(ctx context.Context, request func(*minio.Core) error) error {
	return b.retry(ctx, func() error { return b.call(request) })
}

func (b *bucket) object(key string) *object {
	get := func(ctx context.Context, ranges string) (*answer, error) {
		var options minio.GetObjectOptions
		if ranges != "" {
			options.Set("Range", ranges)
		}
		got := &answer{}
		err := b.call(func(core *minio.Core) (err error) {
			got.body, _, got.header, err = core.GetObject(ctx, b.name, key, options)
			return err
		})
		if err != nil {
			return nil, err
		}
		return got, nil
	}
	return &object{Client: b.Client, url: "s3://" + b.name + "/" + key, server: b.account.endpoint.Host, get: get}
}

// List implements vfs.Network.
func (c *Client) List(ctx context.Context, prefix string, deep bool, visit func(vfs.Object) bool) error {
	b, start, err := c.locate(ctx, prefix)
	if err != nil {
		return err
	}
	options, folders := minio.ListObjectsOptions{Prefix: start, Recursive: deep, FetchOwner: new(false)}, map[string]bool{}
	for failures := 1; ; failures++ {
		resumedAt := options.StartAfter
		err := b.call(func(core *minio.Core) error {
			for listed := range core.ListObjectsIter(ctx, b.name, options) {
				if listed.Err != nil {
					return listed.Err
				}
				o := b.object(listed.Key)
				o.size, o.version = listed.Size, listed.ETag
				found := o.asFile()
				if strings.HasSuffix(listed.Key, "/") {
					if found.Kind = vfs.Folder; folders[listed.Key] { // a page gives its folders last, so a retry may give them again
						continue
					}
					folders[listed.Key] = true
				} else {
					options.StartAfter = listed.Key
				}
				if !visit(found) {
					return nil
				}
			}
			return ctx.Err() // the library ends the list without a word
		})
		if err == nil {
			return nil
		}
		if options.StartAfter != resumedAt { // each page has its own attempts
			failures = 1
		}
		if err := c.pause(ctx, failures, err); err != nil {
			return err
		}
	}
}

// Copy implements vfs.Network.
func (c *Client) Copy(ctx context.Context, from, to string) error {
	b, source, err := c.locate(ctx, from)
	if err != nil {
		return err
	}
	target := strings.TrimPrefix(to, "s3://"+b.name+"/")
	return b.persist(ctx, func(core *minio.Core) error {
		_, err := core.ComposeObject(ctx, minio.CopyDestOptions{Bucket: b.name, Object: target}, minio.CopySrcOptions{Bucket: b.name, Object: source})
		return err
	})
}

// Remove implements vfs.Network.
func (c *Client) Remove(ctx context.Context, url string) error {
	b, key, err := c.locate(ctx, url)
	if err != nil {
		return err
	}
	return b.persist(ctx, func(core *minio.Core) error { return core.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}) })
}
