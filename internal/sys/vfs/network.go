package vfs

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/gsql/gsql/internal/sql/credential"
)

// Network is the files that URLs name. Its calls wait on servers, and so take contexts. It retries what is worth
// retrying, puts no credential in an error, and is safe for concurrent use.
type Network interface {
	// Find asks what a URL holds now. The error matches fs.ErrNotExist if that is nothing.
	Find(ctx context.Context, url string) (Object, error)

	// List visits the objects whose s3:// URLs start with a prefix, until visit returns false. Unless it is deep, all those
	// with a further slash are one Folder, whose URL ends in that slash.
	List(ctx context.Context, prefix string, deep bool, visit func(Object) bool) error

	// Create is as an FS's, except that nothing may be written after Sync, and that Publish needs no Sync.
	Create(ctx context.Context, url string) (Writer, error)

	// Copy has the server copy an object within its bucket.
	Copy(ctx context.Context, from, to string) error

	Remove(ctx context.Context, url string) error

	// AddSecret reports false if one has that name already, and is not to be replaced.
	AddSecret(secret credential.Secret, replace bool) (added bool, err error)

	DropSecret(name string) (found bool)

	// Close ends the idle connections.
	Close()
}

// Object is one version of a remote file.
type Object struct {
	URL string
	Info

	// ReadRange fills a buffer from a File, or fails with ErrChanged if the server now has another version.
	ReadRange func(ctx context.Context, into []byte, offset int64) error

	// Body is a Stream's bytes, from a server that gives no ranges, or no way to tell that they are of one version.
	// It ends with the context of Find.
	Body io.ReadCloser
}

// TailBytes is how much of an object's end comes with the answer to Find, since that is where footers lie.
const TailBytes = 64 << 10

// ErrChanged says that a file is no longer the version that was found.
var ErrChanged = errors.New("it changed while the statement was running")

// ObjectIdentity takes a version that no other object has, on any server.
func ObjectIdentity(size int64, version string) Identity {
	return Identity{Size: size, version: version}
}

// IsURL tells a URL from a local path.
func IsURL(path string) bool { return strings.Contains(path, "://") }

// Join is filepath.Join for a folder that may be a URL. Its query, which may be a signature, goes to each file.
func Join(folder, name string) string {
	if IsURL(folder) {
		path, query := credential.CutQuery(folder)
		return strings.TrimSuffix(path, "/") + "/" + name + query
	}
	return filepath.Join(folder, name)
}
