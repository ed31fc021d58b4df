package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// account is an S3 service and the credentials for it.
type account struct {
	endpoint *url.URL
	options  minio.Options
	signs    bool
	buckets  sync.Map // of *bucket, by name
}

// Where CHAIN may look for credentials. A profile's SSO and credential_process come with config.
var chainSources = []string{"env", "config", "sso", "process", "instance"}

func chainOf(options map[string]string) []string {
	usual := "env;config"
	if options["profile"] != "" {
		usual = "config"
	}
	return strings.Split(strings.ToLower(strings.ReplaceAll(cmp.Or(options["chain"], usual), " ", "")), ";")
}

// accountOf settles what a secret leaves open, and does so again once the variables or the files have changed, as when keys
// are rotated under a long session.
func (c *Client) accountOf(ctx context.Context, s *secret) (_ *account, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if now := describeEnvironment(); s.account == nil || now != s.environment {
		s.account, err = c.newAccount(ctx, s.Options)
		s.environment = now
	}
	return s.account, err
}

func awsFile(variable, name string) string {
	home, _ := os.UserHomeDir() // with no home, there is no such file
	return cmp.Or(os.Getenv(variable), filepath.Join(cmp.Or(home, os.DevNull), ".aws", name))
}

func awsFiles() (config, keys string) {
	return awsFile("AWS_CONFIG_FILE", "config"), awsFile("AWS_SHARED_CREDENTIALS_FILE", "credentials")
}

func describeEnvironment() string {
	var description strings.Builder
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "AWS_") {
			fmt.Fprintln(&description, variable)
		}
	}
	config, keys := awsFiles()
	for _, path := range []string{config, keys} {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&description, path, info.Size(), info.ModTime())
		}
	}
	return description.String()
}

// readProfile gives a profile's settings from both files, or nil if neither has it.
func readProfile(name string) (settings map[string]string, err error) {
	config, keys := awsFiles()
	for _, path := range []string{config, keys} {
		file, err := ini.LooseLoad(path)
		if err != nil { // which would quote the line
			return nil, lasting(path + " is unreadable or malformed")
		}
		title := name
		if path == config && (name != "default" || !file.HasSection(name)) {
			title = "profile " + name
		}
		if section, err := file.GetSection(title); err == nil {
			earlier := settings
			settings = section.KeysHash()
			for key, text := range earlier {
				settings[key] = cmp.Or(settings[key], text)
			}
		}
	}
	return settings, nil
}

func (c *Client) newAccount(ctx context.Context, options map[string]string) (*account, error) {
	name := cmp.Or(options["profile"], os.Getenv("AWS_PROFILE"), "default")
	profile, err := readProfile(name)
	if err != nil {
		return nil, err
	}
	a := &account{options: minio.Options{
		Transport: c.transport, MaxRetries: 1, // retry does that, and can also go on with a broken body
		Region:       cmp.Or(options["region"], os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"], "us-east-1"),
		BucketLookup: map[string]minio.BucketLookupType{"vhost": minio.BucketLookupDNS, "path": minio.BucketLookupPath}[options["url_style"]],
	}}
	endpoint := cmp.Or(options["endpoint"], os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), profile["endpoint_url"])
	if a.endpoint, err = parseEndpoint(endpoint, options["use_ssl"]); err != nil {
		return nil, err
	}
	a.options.Secure = a.endpoint.Scheme == "https"
	if options["key_id"] != "" {
		a.options.Creds = credentials.NewStaticV4(options["key_id"], options["secret"], options["session_token"])
	} else if options["provider"] == "credential_chain" {
		if a.options.Creds, err = c.findCredentials(ctx, chainOf(options), name, profile); err != nil {
			return nil, err
		}
	}
	if a.signs = a.options.Creds != nil; !a.signs {
		a.options.Creds = credentials.NewStatic("", "", "", credentials.SignatureAnonymous)
	}
	return a, nil
}

// parseEndpoint takes a host, or a URL with no path.
func parseEndpoint(endpoint, useSSL string) (*url.URL, error) {
	if endpoint = cmp.Or(endpoint, "s3.amazonaws.com"); !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	parsed, err := url.Parse(strings.TrimSuffix(endpoint, "/"))
	if err != nil || !isWeb(endpoint) || parsed.Hostname() == "" || parsed.User != nil || parsed.Path+parsed.RawQuery != "" {
		return nil, misuse("an S3 endpoint is a host and a port, such as localhost:9000, after http:// or https:// if you like")
	}
	switch useSSL {
	case "true", "1":
		parsed.Scheme = "https"
	case "false", "0":
		parsed.Scheme = "http"
	}
	return parsed, nil
}

// findCredentials gives those of the first source that has any, or nil.
func (c *Client) findCredentials(ctx context.Context, chain []string, name string, profile map[string]string) (*credentials.Credentials, error) {
	for _, source := range chain {
		var provider credentials.Provider
		failure := fmt.Sprintf("the AWS profile %q gives no credentials: its keys are incomplete, its process fails, or its SSO login has ended", name)
		switch {
		case source == "env":
			provider = &credentials.EnvAWS{}
		case source == "instance":
			provider, failure = c.instanceProvider(), "the instance's role gives no credentials"
		case profile == nil && name != "default":
			return nil, lasting(fmt.Sprintf("there is no AWS profile %q", name))
		case profile["role_arn"] != "":
			return nil, lasting(fmt.Sprintf("the AWS profile %q assumes a role, which is not supported: see aws configure export-credentials", name))
		case profile == nil:
			continue
		default:
			provider = &credentials.FileAWSCredentials{Profile: name}
		}
		found := credentials.New(discreet{provider, lasting(failure)})
		keys, err := found.GetWithContext(&credentials.CredContext{Client: &http.Client{Transport: c.transport}, Context: ctx})
		if ctx.Err() != nil {
			return nil, canceled(ctx)
		}
		if err != nil || keys.AccessKeyID != "" && keys.SecretAccessKey != "" {
			return found, err
		}
	}
	return nil, nil
}

// instanceProvider asks for the role of an EC2 instance, an ECS task or an EKS pod.
func (c *Client) instanceProvider() credentials.Provider {
	direct := c.transport.Clone()
	direct.Proxy, direct.DisableKeepAlives = nil, true
	provider := &credentials.IAM{Client: &http.Client{
		Transport: direct, Timeout: 5 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE")+os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")+os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") == "" {
		provider.Endpoint = strings.TrimSuffix(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "/")
	}
	return provider
}

// discreet replaces a provider's errors, which may quote a file's line or a service's answer.
type discreet struct {
	credentials.Provider
	failure error
}

func (d discreet) RetrieveWithCredContext(context *credentials.CredContext) (credentials.Value, error) {
	keys, err := d.Provider.RetrieveWithCredContext(context)
	if err != nil {
		return keys, d.failure
	}
	return keys, nil
}
