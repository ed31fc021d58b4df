package client

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// secret is immutable, but for the account that it last came to.
type secret struct {
	credential.Secret

	mutex       sync.Mutex
	account     *account
	environment string // from which that was made
}

// secretOptions lists, by type, the options other than TYPE and SCOPE.
var secretOptions = map[string][]string{
	"s3":   {"key_id", "secret", "session_token", "region", "endpoint", "url_style", "use_ssl", "provider", "chain", "profile"},
	"http": {"bearer_token", "extra_http_headers", "provider"},
}

var secretChoices = map[string][]string{
	"provider": {"config", "credential_chain"}, "url_style": {"vhost", "path"}, "use_ssl": {"true", "false", "1", "0"},
}

// misuse never quotes what was given: with a comma or a quote missing, even an option's name may be a credential.
func misuse(format string, args ...any) error { return sqlerr.New(sqlerr.Usage, format, args...) }

func checkSecret(s credential.Secret) error {
	kind := s.Options["type"]
	allowed, known := secretOptions[kind]
	if !known {
		return sqlerr.New(sqlerr.Unsupported, "a secret needs TYPE s3 or TYPE http")
	}
	for name, given := range s.Options {
		if name != "type" && !slices.Contains(allowed, name) || s.Headers != nil && kind != "http" {
			return misuse("a secret of TYPE %s takes only SCOPE, %s", kind, strings.ToUpper(strings.Join(allowed, ", ")))
		}
		if choices := secretChoices[name]; choices != nil {
			if s.Options[name] = strings.ToLower(given); !slices.Contains(choices, s.Options[name]) {
				return misuse("%s is %s or %s", strings.ToUpper(name), choices[0], choices[1])
			}
		}
	}
	if kind == "http" {
		return checkWebSecret(s)
	}
	return checkS3Secret(s)
}

func checkWebSecret(s credential.Secret) error {
	namesNoHost := func(scope string) bool { return !isWeb(scope) || strings.HasSuffix(scope, "://") }
	if len(s.Scopes) == 0 || slices.ContainsFunc(s.Scopes, namesNoHost) {
		return misuse("a secret of TYPE http needs a SCOPE with a host, such as 'https://example.com', or every server would be sent it")
	}
	for name, values := range (&secret{Secret: s}).headers() {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(values[0]) {
			return misuse("the secret has a character that HTTP does not allow in a header")
		}
	}
	return nil
}

func checkS3Secret(s credential.Secret) error {
	_, hasID := s.Options["key_id"]
	switch chained := s.Options["provider"] == "credential_chain"; {
	case slices.ContainsFunc(s.Scopes, func(scope string) bool { return !strings.HasPrefix(scope, "s3://") }):
		return misuse("the SCOPE of a secret of TYPE s3 starts with s3://")
	case (s.Options["key_id"] == "") != (s.Options["secret"] == "") || !hasID && s.Options["session_token"] != "":
		return misuse("a secret needs both KEY_ID and SECRET, or neither")
	case !chained && s.Options["chain"]+s.Options["profile"] != "":
		return misuse("CHAIN and PROFILE need PROVIDER credential_chain")
	case slices.ContainsFunc(chainOf(s.Options), func(source string) bool { return !slices.Contains(chainSources, source) }):
		return misuse("CHAIN is some of %s, separated by semicolons", strings.Join(chainSources, ", "))
	}
	_, err := parseEndpoint(s.Options["endpoint"], "")
	return err
}

// AddSecret implements vfs.Network.
func (c *Client) AddSecret(given credential.Secret, replace bool) (bool, error) {
	if err := checkSecret(given); err != nil {
		return false, err
	}
	if len(given.Scopes) == 0 {
		given.Scopes = []string{"s3://"}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !replace && slices.ContainsFunc(c.secrets, named(given.Name)) {
		return false, nil
	}
	c.secrets = append(slices.DeleteFunc(c.secrets, named(given.Name)), &secret{Secret: given})
	return true, nil
}

func named(name string) func(*secret) bool { return func(s *secret) bool { return s.Name == name } }

// DropSecret implements vfs.Network.
func (c *Client) DropSecret(name string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	before := len(c.secrets)
	c.secrets = slices.DeleteFunc(c.secrets, named(name))
	return len(c.secrets) < before
}

// secretFor picks the secret with the longest scope that covers a URL, and of several the first by name.
func (c *Client) secretFor(kind, url string) *secret {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	best, longest := c.ambient, 0
	for _, each := range c.secrets {
		for _, scope := range each.Scopes {
			if each.Options["type"] == kind && covers(scope, url) && (len(scope) > longest || len(scope) == longest && each.Name < best.Name) {
				best, longest = each, len(scope)
			}
		}
	}
	return best
}

// covers is a test for a prefix, except that a web host's name must be whole: example.com is not example.com.evil.org.
func covers(scope, url string) bool {
	rest, found := strings.CutPrefix(url, scope)
	return found && (!isWeb(scope) || strings.Count(scope, "/") > 2 || rest == "" || rest[0] == '/' || rest[0] == '?')
}

func (s *secret) headers() http.Header {
	header := http.Header{}
	for name, text := range s.Headers {
		header.Set(name, text)
	}
	if token := s.Options["bearer_token"]; token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return header
}
