// Package diskcache keeps compiled kernels between runs, in a directory that processes share.
//
// The cache only ever saves time: a file that is missing, damaged or cannot be written is a miss.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	defaultLimit = 512 << 20
	suffix       = ".kernel"

	// Listing the directory is slow, so a write trims it only by chance: on average, this many times for each Limit
	// bytes written.
	trimsPerLimit = 32
)

// Cache is safe for concurrent use. With no Directory it keeps nothing.
type Cache struct {
	Directory string
	Limit     int64
}

// Default is the cache under GSQL_CACHE_DIR, or else under the user's cache directory.
func Default() Cache {
	root := os.Getenv("GSQL_CACHE_DIR")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return Cache{}
		}
		root = filepath.Join(user, "gsql")
	}
	return Cache{Directory: filepath.Join(root, "kernels"), Limit: defaultLimit}
}

// Get returns what compile gave for that compiler and source before, or else calls it.
func (c Cache) Get(compiler, source string, compile func() ([]byte, error)) ([]byte, error) {
	if c.Directory == "" || os.MkdirAll(c.Directory, 0o700) != nil || !private(c.Directory) {
		return compile()
	}
	name := nameOf(compiler, source)
	if image := c.read(name); image != nil {
		return image, nil
	}
	image, err := compile()
	if err == nil && c.write(name, image) == nil && rand.Int64N(c.Limit) < int64(len(image))*trimsPerLimit {
		c.trim()
	}
	return image, err
}

func nameOf(compiler, source string) string {
	key := sha256.Sum256([]byte(compiler + "\x00" + source))
	return hex.EncodeToString(key[:]) + suffix
}

// Mark leaves a note for Marked, in this process or a later one.
func (c Cache) Mark(note string) {
	_, _ = c.Get("", note, func() ([]byte, error) { return []byte(note), nil }) // only that function could fail
}

// Marked reports whether the note is there.
func (c Cache) Marked(note string) bool { return c.Directory != "" && c.read(nameOf("", note)) != nil }

// The checksum covers the name too, so that one entry cannot pass for another.
func checksum(name string, image []byte) []byte {
	sum := sha256.Sum256(append([]byte(name), image...))
	return sum[:]
}

func (c Cache) read(name string) []byte {
	path := filepath.Join(c.Directory, name)
	content, err := os.ReadFile(path)
	if err != nil || len(content) < sha256.Size {
		return nil
	}
	sum, image := content[:sha256.Size], content[sha256.Size:]
	if !bytes.Equal(sum, checksum(name, image)) {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // only guides trimming
	return image
}

func (c Cache) write(name string, image []byte) error {
	file, err := os.CreateTemp(c.Directory, "partial-*"+suffix)
	if err != nil {
		return err
	}
	_, err = file.Write(append(checksum(name, image), image...))
	if closing := file.Close(); err == nil {
		err = closing
	}
	if err == nil {
		err = os.Rename(file.Name(), filepath.Join(c.Directory, name))
	}
	if err != nil {
		_ = os.Remove(file.Name()) // or else trimming will
	}
	return err
}

// trim keeps the most recently used files that fit the limit.
func (c Cache) trim() {
	entries, _ := os.ReadDir(c.Directory) // what could be listed is enough
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), suffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var kept int64
	for _, file := range files {
		if kept += file.Size(); kept > c.Limit {
			_ = os.Remove(filepath.Join(c.Directory, file.Name())) // another process may have been first
		}
	}
}
