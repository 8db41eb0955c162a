package fetch

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	httpPort  = 80
	httpsPort = 443
)

func getPort(requestURL *url.URL) uint16 {
	port, err := strconv.ParseUint(requestURL.Port(), 10, 16)
	if err == nil {
		return uint16(port)
	}

	if requestURL.Scheme == "http" {
		return httpPort
	}

	return httpsPort
}

func getOrigin(requestURL *url.URL) string { return requestURL.Scheme + "://" + requestURL.Host }

func getShopName(requestURL *url.URL) string { return model.DeriveShopName(requestURL.Hostname()) }

// canonicalizeURL normalizes inputURL and removes credentials, fragment and dot segments, so that an equivalent URL
// cannot bypass a rule. Its errors complete a sentence that is shown to users.
func canonicalizeURL(inputURL *url.URL) (*url.URL, error) {
	if inputURL.Scheme != "https" && inputURL.Scheme != "http" || inputURL.Host == "" {
		return nil, errors.New("it does not start with https:// or http://")
	}

	if port := inputURL.Port(); port != "" {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return nil, errors.New("its port is out of range")
		}
	}

	rawURL := inputURL.String()
	if len(rawURL) > model.MaxURLBytes {
		return nil, errors.New("it is longer than 8 KiB")
	}

	shopURL, err := model.ParseShopURL(rawURL)
	if err != nil {
		return nil, errors.New("it names no valid host")
	}

	canonicalURL := shopURL.URL.ResolveReference(shopURL.URL) // removes dot segments
	canonicalURL.Path = cmp.Or(canonicalURL.Path, "/")
	canonicalURL.RawQuery = model.EscapeQuery(canonicalURL.RawQuery)

	return canonicalURL, nil
}
