package access

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

const wildcards = "*?["

// folderPatterns is the glob that a folder stands for. Files that start with _ hold metadata, not rows.
var folderPatterns = []string{"**", "[^_]*"}

// Find lists the files that a path stands for, sorted by name: the file itself, the files under a folder, or the
// matches of a glob, in which ** is any depth of folders. Finding none is an error.
func (s *System) Find(ctx context.Context, path string) ([]*File, error) {
	if s.stdin != nil && (path == "/dev/stdin" || path == "-") {
		return []*File{{Path: path, system: s, info: vfs.Info{Kind: vfs.Stream}, stream: s.stdin}}, nil
	}
	if vfs.IsURL(path) {
		return s.findRemote(ctx, path)
	}
	found, err := s.stat(path)
	walk := &search{System: s, ctx: ctx}
	switch wild := strings.IndexAny(path, wildcards); {
	case err == nil && found.info.Kind != vfs.Folder:
		return []*File{found}, nil
	case err == nil:
		err = walk.folder(path, folderPatterns)
	case wild >= 0:
		start := strings.LastIndex(filepath.ToSlash(path[:wild]), "/") + 1
		err = walk.folder(path[:start], strings.Split(filepath.ToSlash(path[start:]), "/"))
	}
	if err != nil {
		return nil, Failure("read", path, err)
	}
	if len(walk.files) == 0 {
		return nil, sqlerr.New(sqlerr.File, "no files match %s", path)
	}
	slices.SortFunc(walk.files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(walk.files, func(a, b *File) bool { return a.Path == b.Path }), nil
}

func (s *System) stat(path string) (*File, error) {
	within, name, err := s.locate(path)
	if err != nil {
		return nil, err
	}
	info, err := within.Stat(name)
	return &File{Path: path, system: s, within: within, name: name, info: info}, err
}

// search collects the files that match a glob.
type search struct {
	*System
	ctx   context.Context
	files []*File
}

// folder adds the files under a folder whose remaining path matches the patterns.
func (s *search) folder(path string, patterns []string) error {
	within, name, err := s.locate(cmp.Or(path, "."))
	if err != nil {
		return err
	}
	entries, err := within.List(name)
	if err == nil {
		err = s.checkWhole(cmp.Or(path, "."), within, name, entries)
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		inner := filepath.Join(path, entries[i].Name)
		err = cmp.Or(parallel.Canceled(s.ctx), Failure("read", inner, s.entry(inner, entries[i], patterns)))
	}
	return err
}

// entry adds what matches at or under one of a folder's names. As in a shell, ** does not follow links.
func (s *search) entry(path string, entry vfs.Entry, patterns []string) error {
	pattern, rest := patterns[0], patterns[1:]
	if pattern == "**" {
		if entry.Kind == vfs.Folder && !isHidden(entry.Name, pattern) {
			if err := s.folder(path, patterns); err != nil {
				return err
			}
		}
		if len(rest) == 0 {
			rest = []string{"*"}
		}
		return s.entry(path, entry, rest)
	}
	if matches, err := filepath.Match(pattern, entry.Name); !matches || isHidden(entry.Name, pattern) {
		return err
	}
	found, err := s.stat(path)
	switch {
	case err != nil:
		return err
	case len(rest) > 0 && found.info.Kind == vfs.Folder:
		return s.folder(path, rest)
	case len(rest) == 0 && found.info.Kind == vfs.File:
		s.files = append(s.files, found)
	}
	return nil
}

// What Spark, Hadoop, Hive and Impala keep beside their output: the files of tasks that have not
// committed, whose rows would be counted twice, and markers.
var jobLeftovers = []string{
	"_temporary", "_tmp.*", "_task_tmp.*", "_impala_insert_staging", "*._COPYING_",
	"_SUCCESS", "_metadata", "_common_metadata", "_spark_metadata", "_started_*", "_committed_*",
}

// isHidden reports whether a wildcard should skip a name: one that starts with a dot, or one of jobLeftovers. A pattern
// asks for such names by starting with the dot, or by having an underscore at the same end as the name.
func isHidden(name, pattern string) bool {
	if name[0] == '.' {
		return pattern[0] != '.'
	}
	unasked := name[0] == '_' && pattern[0] != '_' || strings.HasSuffix(name, "_") && !strings.HasSuffix(pattern, "_")
	return unasked && slices.ContainsFunc(jobLeftovers, func(leftover string) bool {
		matches, _ := filepath.Match(leftover, name) // the patterns are valid, so there is no error
		return matches
	})
}
