package access

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// findObjects expands a folder or a glob, which only S3 has.
func findObjects(ctx context.Context, network vfs.Network, url string) ([]vfs.Object, error) {
	if key, inS3 := strings.CutPrefix(url, "s3://"); inS3 && credential.Bare(url) == url {
		return findInBucket(ctx, network, url, !strings.Contains(key, "/"))
	}
	object, err := network.Find(ctx, url)
	return []vfs.Object{object}, err
}

func findInBucket(ctx context.Context, network vfs.Network, url string, whole bool) (found []vfs.Object, err error) {
	var patterns []string
	prefix := strings.TrimSuffix(url, "/") + "/"
	if wild := strings.IndexAny(url, wildcards); wild >= 0 {
		prefix, patterns = url[:wild], strings.Split(url[strings.LastIndex(url[:wild], "/")+1:], "/")
	} else if patterns = folderPatterns; !whole && prefix != url {
		if object, err := network.Find(ctx, url); !errors.Is(err, fs.ErrNotExist) {
			return []vfs.Object{object}, err
		}
	}
	// One listing of all the keys takes a round trip for each thousand, and a walk would take one for each folder.
	folder, deep := prefix[:strings.LastIndex(prefix, "/")+1], len(patterns) > 1 || patterns[0] == "**"
	var literal []vfs.Object // as on a disk, a name that exists is no pattern
	err = network.List(ctx, prefix, deep, func(object vfs.Object) bool {
		switch {
		case object.Kind != vfs.File || strings.HasSuffix(object.URL, "_$folder$"): // Hadoop's mark for an empty folder
		case object.URL == url:
			literal = []vfs.Object{object}
		case matchesKey(patterns, strings.Split(strings.TrimPrefix(object.URL, folder), "/")):
			found = append(found, object)
		}
		return literal == nil
	})
	if literal != nil {
		return literal, err
	}
	return found, err
}

// matchesKey holds the names in a key against a glob, as search does those on a disk.
func matchesKey(patterns, names []string) bool {
	if len(patterns) == 0 || len(names) == 0 {
		return len(patterns) == len(names)
	}
	pattern, rest := patterns[0], patterns[1:]
	if pattern == "" || names[0] != "" && isHidden(names[0], pattern) && pattern != "**" {
		return false
	}
	if pattern != "**" {
		matches, _ := path.Match(pattern, names[0]) // a malformed pattern matches nothing
		return matches && matchesKey(rest, names[1:])
	}
	if len(rest) == 0 {
		rest = []string{"*"}
	}
	return matchesKey(rest, names) || (names[0] == "" || !isHidden(names[0], pattern)) && matchesKey(patterns, names[1:])
}
