package complete

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/sql/lexer"
)

// paths lists the files and folders that start with typed. A folder ends in a slash.
func paths(typed string) (matches []string) {
	folder, start := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(expandHome(folder))) // a folder that cannot be read has no candidates
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, start) && (name[0] != '.' || start != "") {
			if info, err := os.Stat(expandHome(folder + name)); err == nil && info.IsDir() {
				name += "/"
			}
			matches = append(matches, folder+name)
		}
	}
	return matches
}

// quotedPaths is paths within a string literal, which a file's name closes.
func quotedPaths(typed string, closed bool) []string {
	matches := paths(strings.ReplaceAll(typed, "''", "'"))
	for i, path := range matches {
		if matches[i] = strings.ReplaceAll(path, "'", "''"); !closed && !strings.HasSuffix(path, "/") {
			matches[i] += "'"
		}
	}
	return matches
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// fileColumns leaves pipes alone, since a look would use them up.
func fileColumns(ctx context.Context, e *gsql.Engine, path string) []gsql.Column {
	if info, err := os.Stat(expandHome(path)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	conn, err := e.Connect() // a failure must not abort the user's transaction
	if err != nil {
		return nil
	}
	defer func() { _ = conn.Close() }()
	rows, err := conn.Query(ctx, "FROM "+lexer.QuoteString(path)+" LIMIT 0", gsql.WithDevice(gsql.CPU), gsql.WithSetting("fallback", "true"))
	if err != nil {
		return nil
	}
	defer func() { _ = rows.Close() }()
	return rows.Columns()
}
