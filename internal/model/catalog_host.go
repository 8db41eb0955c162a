package model

import "fmt"

// CatalogHost is a host other than a shop's own that serves its product list. The zero value means that there is none.
type CatalogHost struct {
	Name   string // like a shop's name, so that opt-outs, request delays and the request log can refer to it
	Origin string // the scheme, host and port to which requests are sent
}

// ParseCatalogHost parses a host name, or a URL without a path.
func ParseCatalogHost(input string) (CatalogHost, error) {
	parsed, err := ParseShopURL(input)
	if err != nil {
		return CatalogHost{}, fmt.Errorf("invalid catalog host: %w", err)
	}

	if parsed.URL.RequestURI() != "/" {
		return CatalogHost{}, fmt.Errorf("invalid catalog host: %q has a path or query; specify only %s", input, parsed.URL.Host)
	}

	return CatalogHost{Name: parsed.Name, Origin: parsed.Origin()}, nil
}

// IsSet reports whether the operator named a catalog host.
func (h CatalogHost) IsSet() bool { return h.Name != "" }
