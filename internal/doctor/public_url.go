package doctor

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
)

const maxKeyDirectoryBytes = 1 << 20

// NewPublicURLCheck fetches and verifies the key directory at the public URL, as a shop's platform would.
func NewPublicURLCheck(settings *config.Config, client *fetch.Client) Check {
	return Check{Name: "public URL", Run: func(ctx context.Context) (Finding, error) {
		if settings.PublicURL == "" {
			return newWarning("none is set, so requests are not signed, and Shopify applies its strictest limits",
				"set public_url to the https:// URL of 'shopwren serve'"), nil
		}

		keys, err := client.LoadKeys(ctx)
		if err != nil {
			return Finding{}, err
		}

		return checkKeyDirectory(ctx, client.Resolver().NewHTTPTransport(), settings.PublicURL, keys.Signing), nil
	}}
}

func checkKeyDirectory(ctx context.Context, transport http.RoundTripper, publicURL string, key botauth.Key) Finding {
	response, err := fetchURL(ctx, transport, publicURL+botauth.DirectoryPath)
	if err != nil {
		return newWarning("the key directory cannot be fetched from this machine: "+err.Error(),
			"start 'shopwren serve', and check that DNS and any proxy route this URL to it")
	}

	if !bytes.Contains(response.body, []byte(key.ID())) {
		return newFailure(publicURL+" does not publish the signing key of this installation",
			"route this URL to a 'shopwren serve' that uses the same database")
	}

	authority := botauth.NormalizeAuthority(response.url)
	if err := botauth.VerifyDirectory(response.header, response.body, authority, key, time.Now()); err != nil {
		return newFailure("verifiers will reject the key directory: "+err.Error(),
			"configure any proxy to forward the Host header, and to return the response unchanged")
	}

	if response.url.Scheme != "https" {
		return newWarning(publicURL+" publishes the signing key, but verifiers fetch it only over https",
			"set https = true or use a proxy with a certificate, and begin public_url with https://")
	}

	return newPass("%s publishes the signing key in a validly signed directory", publicURL)
}

type httpResponse struct {
	url    *url.URL
	header http.Header
	body   []byte
}

// fetchURL does not follow redirects, and returns an error for any status other than 200.
func fetchURL(ctx context.Context, transport http.RoundTripper, targetURL string) (httpResponse, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, targetURL, nil)
	if err != nil {
		return httpResponse{}, err
	}

	request.Close = true
	client := http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}

	response, err := client.Do(request)
	if err != nil {
		return httpResponse{}, err
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		return httpResponse{}, fmt.Errorf("%s returned status %d", targetURL, response.StatusCode)
	}

	body, err := io.ReadAll(io.LimitReader(response.Body, maxKeyDirectoryBytes))
	if err != nil {
		return httpResponse{}, fmt.Errorf("read body of %s: %w", targetURL, err)
	}

	return httpResponse{url: request.URL, header: response.Header, body: body}, nil
}
