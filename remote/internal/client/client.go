// Package client implements vfs.Network, over net/http for the web and minio-go for S3.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

const (
	idleConnections = 64 // for each host; as many as the reads that an engine has under way
	uploadsAtOnce   = 8  // parts, of all of an engine's files
)

// Options is for tests. The zero value has the defaults.
type Options struct {
	Dial      func(ctx context.Context, network, address string) (net.Conn, error)
	TLS       *tls.Config
	FirstWait time.Duration // before the first retry
	Patience  time.Duration // with a connection on which nothing moves
}

// Client serves one engine.
type Client struct {
	transport *http.Transport
	firstWait time.Duration
	uploads   chan struct{} // holds a token for each part under way

	mutex   sync.Mutex
	secrets []*secret
	ambient *secret // for S3 where no other applies
}

// New reads no file and makes no connection.
func New(options Options) *Client {
	patience, dial := cmp.Or(options.Patience, 30*time.Second), options.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	}
	return &Client{
		// With its own dialer a transport keeps to HTTP/1.1, whose many connections carry more than HTTP/2's one.
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: patience / 2,
			TLSClientConfig:    options.TLS,
			DisableCompression: true, // ranges are of the stored bytes
			DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := dial(ctx, network, address)
				if err != nil {
					return nil, err
				}
				return watchedConn{conn, patience}, nil
			},
		},
		firstWait: cmp.Or(options.FirstWait, 100*time.Millisecond),
		uploads:   make(chan struct{}, uploadsAtOnce),
		ambient:   &secret{Secret: credential.Secret{Options: map[string]string{"provider": "credential_chain"}}},
	}
}

// Close implements vfs.Network.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Find implements vfs.Network.
func (c *Client) Find(ctx context.Context, url string) (vfs.Object, error) {
	if isWeb(url) {
		return c.findOnWeb(ctx, url)
	}
	bucket, key, err := c.locate(ctx, url)
	if err != nil {
		return vfs.Object{}, err
	}
	return bucket.object(key).find(ctx)
}

func isWeb(url string) bool {
	scheme, _, _ := strings.Cut(url, "://")
	return strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
}

func errScheme(url string) error {
	if isWeb(url) {
		return sqlerr.New(sqlerr.Unsupported, "%s can only be read: of URLs, only s3:// can be written", credential.Bare(url))
	}
	return sqlerr.New(sqlerr.Unsupported, "%s is not supported: a URL must start with http://, https:// or s3://", credential.Bare(url))
}

// watchedConn fails once nothing has moved either way for a while, however long the whole transfer takes.
type watchedConn struct {
	net.Conn
	patience time.Duration
}

func (c watchedConn) Read(into []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience)) // it fails only if the read will
	return c.Conn.Read(into)
}

func (c watchedConn) Write(data []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience))
	return c.Conn.Write(data)
}
