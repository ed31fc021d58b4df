// Package credential is what CREATE SECRET defines, and finds credentials in SQL and in URLs, to keep them out of
// errors, plans, history and databases.
package credential

import (
	"regexp"
	"strings"
	"sync"
)

// Secret is what CREATE SECRET was given.
type Secret struct {
	Name    string            // in lower case
	Options map[string]string // by their names in lower case; it has the type, and neither of those below
	Scopes  []string
	Headers map[string]string
}

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

var (
	urlPattern  = compiled(`(?i)[a-z][a-z0-9]*://[^\s'"]+`)
	hostPattern = compiled(`^(\[[^\]@]*\]|[^:@]*)(:[0-9]*)?$`)

	// The endings of the parameters with which S3, Azure, Google and most web services sign a URL.
	signedPattern = compiled(`(?i)(sig|signature|token|key|key.?id|credentials?|secret|pass|password|pwd|auth|authorization|jwt)=[^&]`)
)

// compiled puts the work off, so that a program's start does not pay for it.
func compiled(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// split finds a URL's "user:password@" and its "?query". A password is found even if it has a slash that should
// have been escaped, as AWS's keys often do.
func split(url string) (user, query span) {
	start := strings.Index(url, "://") + len("://")
	user = span{start, start}
	authority := url[start:]
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		user.end += at + 1
	} else if !hostPattern().MatchString(authority) {
		user.end += strings.LastIndexByte(url[start:], '@') + 1
	}
	query = span{len(url), len(url)}
	if mark := strings.IndexAny(url[user.end:], "?#"); mark >= 0 {
		query.start = user.end + mark
	}
	return user, query
}

// Bare is a path as gsql shows it. A URL loses its user and password, and one of the web its query too.
func Bare(path string) string {
	if !strings.Contains(path, "://") {
		return path
	}
	user, query := split(path)
	if !isWeb(path) && !signedPattern().MatchString(path[query.start:]) {
		query.start = len(path) // it is a wildcard, or part of a name
	}
	return path[:user.start] + path[user.end:query.start]
}

// CutQuery parts a URL of the web before its query. In any other a ? is a wildcard, or part of a name.
func CutQuery(url string) (path, query string) {
	if !isWeb(url) {
		return url, ""
	}
	_, found := split(url)
	return url[:found.start], url[found.start:]
}

func isWeb(url string) bool { return strings.HasPrefix(strings.ToLower(url), "http") }

// inURLs finds the users, passwords and signed queries of all the URLs in a text.
func inURLs(text string) (found []span) {
	if !strings.Contains(text, "://") {
		return nil
	}
	for _, at := range urlPattern().FindAllStringIndex(text, -1) {
		user, query := split(text[at[0]:at[1]])
		if user.end > user.start {
			found = append(found, span{at[0] + user.start, at[0] + user.end - 1})
		}
		if signedPattern().MatchString(text[at[0]+query.start : at[1]]) {
			found = append(found, span{at[0] + query.start + 1, at[1]})
		}
	}
	return found
}

// InURL reports whether a text has a URL with a user, a password or a signed query.
func InURL(text string) bool { return inURLs(text) != nil }
