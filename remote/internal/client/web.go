package client

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/sys/vfs"
)

const mostRedirects = 10

func (c *Client) findOnWeb(ctx context.Context, address string) (vfs.Object, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" { // the library's error would quote it
		return vfs.Object{}, lasting("it is not a valid URL")
	}
	private := c.secretFor("http", address).headers()
	if user := parsed.User; user != nil {
		password, _ := user.Password()
		(&http.Request{Header: private}).SetBasicAuth(user.Username(), password)
		parsed.User = nil
	}
	web := &http.Client{Transport: c.transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		return checkRedirect(next, earlier, private)
	}}
	o := &object{Client: c, url: address}
	o.get = func(ctx context.Context, ranges string) (*answer, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, parsed.String(), nil)
		if err != nil {
			return nil, err
		}
		request.Header = private.Clone()
		if request.UserAgent() == "" {
			request.Header.Set("User-Agent", "gsql")
		}
		request.Header.Set("Accept-Encoding", "identity")
		if ranges != "" {
			request.Header.Set("Range", ranges)
		}
		return answerOf(web.Do(request))
	}
	return o.find(ctx)
}

func answerOf(response *http.Response, err error) (*answer, error) {
	if err != nil {
		return nil, err
	}
	got := &answer{header: response.Header, body: response.Body}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent && got.header.Get("Content-Range") != "" {
		return got, nil
	}
	got.close()
	refused := &refusal{status: response.StatusCode}
	if seconds, err := strconv.ParseInt(got.header.Get("Retry-After"), 10, 32); err == nil {
		refused.retryAfter = time.Duration(seconds) * time.Second
	}
	if response.StatusCode == http.StatusNotFound && strings.Contains(response.Request.URL.Path, "*") {
		refused.advice = "; a web server lists no files, so give a list of URLs in place of the wildcard"
	}
	return nil, refused
}

// checkRedirect is stricter than net/http, which would pass credentials on to a subdomain or another port.
func checkRedirect(next *http.Request, earlier []*http.Request, private http.Header) error {
	first, from, to := earlier[0].URL, earlier[len(earlier)-1].URL, next.URL
	switch {
	case len(earlier) > mostRedirects:
		return lasting("the server redirects more than " + strconv.Itoa(mostRedirects) + " times")
	case to.Scheme != "https" && (to.Scheme != "http" || from.Scheme == "https"):
		return lasting("the server redirects to a less secure protocol")
	case isMetadataHost(to.Hostname()) && to.Host != first.Host:
		return lasting("the server redirects to the address of an instance metadata service")
	}
	next.Header.Del("Referer") // it has the last URL's query
	if to.Scheme != first.Scheme || !strings.EqualFold(to.Host, first.Host) {
		for name := range private {
			next.Header.Del(name)
		}
	}
	return nil
}

func isMetadataHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().IsLinkLocalUnicast() || address == netip.MustParseAddr("fd00:ec2::254")
	}
	return strings.EqualFold(strings.TrimSuffix(host, "."), "metadata.google.internal")
}
