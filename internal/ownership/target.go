package ownership

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// No location contains the code, so a site that reflects its requests cannot produce a valid proof.
const (
	proofPath      = "/.well-known/shopwren-proof.txt"
	proofDNSPrefix = "_shopwren."
	proofMetaName  = "shopwren-proof"
)

// Target is the site whose ownership is to be proved.
type Target struct {
	Shop    string
	DNSName string // empty for an IP address
	// IsRegistrable is true for a registrable domain, where a DNS proof also covers the subdomains.
	IsRegistrable bool
	Platform      string // as in model.Shop; empty if unknown

	originURL url.URL // only the scheme and host
}

// ResolveTarget is like ParseTarget, and adds what is known of the site: the platform, and "www." if it is read there.
func (s *Service) ResolveTarget(ctx context.Context, origin string) (Target, error) {
	target, err := ParseTarget(origin)
	if err != nil {
		return Target{}, err
	}

	homeURL, platform, err := s.findHomePage(ctx, target.Shop)
	if err != nil {
		return Target{}, err
	}

	target.Platform = cmp.Or(target.Platform, platform)

	parsedURL, err := url.Parse(homeURL)
	if err == nil && parsedURL.Hostname() == "www."+target.originURL.Hostname() {
		target = target.toggleWWW()
	}

	return target, nil
}

// findHomePage returns the URL and the platform of a site from the catalog, or else from its assessment.
func (s *Service) findHomePage(ctx context.Context, shopName string) (homeURL, platform string, err error) {
	if s.Assessor != nil {
		homeURL, platform, err = s.Assessor.GetHomePage(ctx, shopName)
		if err != nil {
			return "", "", err
		}
	}

	shop, err := s.Catalog.GetShop(ctx, shopName)
	if errors.Is(err, db.ErrNotFound) {
		return homeURL, platform, nil
	}

	if err != nil {
		return "", "", err
	}

	return shop.StartURL, cmp.Or(shop.Platform, platform), nil
}

// ParseTarget parses a host name or any URL on a site. It keeps only the scheme, host and port.
func ParseTarget(origin string) (Target, error) {
	shopURL, err := model.ParseShopURL(origin)
	if err != nil {
		return Target{}, apperr.Invalid.Errorf("%w", err)
	}

	// A name that still starts with "www." would later be normalized to the name of another shop.
	shopName := shopURL.Name
	if model.DeriveShopName(shopName) != shopName {
		return Target{}, apperr.Invalid.Errorf("%s has www. twice; give the name with one or none", shopURL.URL.Hostname())
	}

	target := Target{
		Shop:      shopName,
		Platform:  findPlatformByDomain(shopName),
		originURL: url.URL{Scheme: shopURL.URL.Scheme, Host: shopURL.URL.Host},
	}

	if _, err := netip.ParseAddr(shopName); err != nil {
		target.DNSName = proofDNSPrefix + shopName
		target.IsRegistrable = model.DeriveSite(shopName) == shopName
	}

	return target, nil
}

// Origin returns the scheme, host and port at which the file or the meta tag is expected.
func (t Target) Origin() string { return t.originURL.String() }

// FileURL returns the URL of the proof file.
func (t Target) FileURL() string { return t.Origin() + proofPath }

// HomeURL returns the URL of the page that has the meta tag.
func (t Target) HomeURL() string { return t.Origin() + "/" }

// toggleWWW returns the target at the other of the shop's two host names.
func (t Target) toggleWWW() Target {
	if t.originURL.Hostname() == t.Shop {
		t.originURL.Host = "www." + t.originURL.Host
	} else {
		t.originURL.Host = strings.TrimPrefix(t.originURL.Host, "www.")
	}

	return t
}

// siteOrigin returns the origin for later crawls. It uses HTTPS on the default port, even after a proof over HTTP.
func (t Target) siteOrigin() string {
	if t.originURL.Port() == "" {
		return "https://" + t.originURL.Host
	}

	return t.Origin()
}
