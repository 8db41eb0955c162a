package extract

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

type socialNetwork struct {
	name               string
	accountPathPattern *regexp.Regexp // captures the handle in group 1
	isBusinessOnly     bool           // personal accounts do not match accountPathPattern
}

var (
	handlePathPattern = regexp.MustCompile(`^/@?([\pL\d_.-]+)/?$`)
	socialNetworks    = map[string]socialNetwork{
		"linkedin.com":  {"LinkedIn", regexp.MustCompile(`^/(?:company|school|showcase)/([^/]+)`), true},
		"xing.com":      {"XING", regexp.MustCompile(`^/(?:pages|companies|company)/([^/]+)`), true},
		"youtube.com":   {"YouTube", regexp.MustCompile(`^/(?:@|c/|user/)?([\pL\d_.-]+)/?$`), false},
		"facebook.com":  {"Facebook", handlePathPattern, false},
		"instagram.com": {"Instagram", handlePathPattern, false},
		"x.com":         {"X", handlePathPattern, false},
		"twitter.com":   {"X", handlePathPattern, false},
		"tiktok.com":    {"TikTok", handlePathPattern, false},
		"pinterest.com": {"Pinterest", handlePathPattern, false},
		"pinterest.de":  {"Pinterest", handlePathPattern, false},
		"github.com":    {"GitHub", handlePathPattern, false},
		"vimeo.com":     {"Vimeo", handlePathPattern, false},
		"threads.net":   {"Threads", handlePathPattern, false},
	}
)

// LookupNetworkName returns the name of the social network of rawURL, or its host if the network is unknown.
func LookupNetworkName(rawURL string) string {
	accountURL, err := url.Parse(rawURL)
	if err != nil {
		return rawURL
	}

	if network, ok := socialNetworks[model.DeriveSite(accountURL.Hostname())]; ok {
		return network.name
	}

	return model.DeriveShopName(accountURL.Hostname())
}

func (p pageExtractor) extractSocialLinks() {
	for _, link := range p.links {
		if !IsHTTPURL(link.URL) || link.URL.Host == p.URL.Host {
			continue
		}

		// The slug of a personal LinkedIn profile is a person's name.
		slug, isPersonalPath := strings.CutPrefix(link.URL.Path, "/in/")

		switch {
		case isPersonalPath && model.DeriveSite(link.URL.Hostname()) == "linkedin.com" && !p.isSimilarToDomain(slug):
			p.analyzer.PersonDetector.AddName(slug)
		case p.regions[link.Node] == regionBoilerplate:
			p.addAccountCandidate(rankExplicit, link.URL)
		case p.regions[link.Node] != regionPersonal:
			p.addAccountCandidate(rankInferred, link.URL)
		}
	}
}

func (p pageExtractor) addAccountCandidate(rank int, linkURL *url.URL) {
	if !IsHTTPURL(linkURL) {
		return
	}

	network, ok := socialNetworks[model.DeriveSite(linkURL.Hostname())]
	if !ok {
		return
	}

	accountPath := network.accountPathPattern.FindString(linkURL.Path)
	if accountPath == "" {
		return
	}

	accountURL := url.URL{Scheme: "https", Host: linkURL.Host, Path: strings.TrimSuffix(accountPath, "/")}
	p.addCandidate(FieldSocialProfile, rank, accountURL.String(), accountURL.String())
}
