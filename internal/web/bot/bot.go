// Package bot serves the pages and files with which site owners identify and verify the crawler.
package bot

import (
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"net/url"

	"github.com/klauspost/compress/gzhttp"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/botidentity"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

//go:embed pages parts messages texts assets
var files embed.FS

var messageCatalog = locale.Register("bot", files)

type handler struct {
	identity *botidentity.Service
}

// Register adds the routes of /bot, its two forms, and the files that verifiers fetch.
func Register(server *httpx.Server, identity *botidentity.Service) {
	h := handler{identity: identity}

	feature := server.NewFeature(files, messageCatalog)
	feature.AddMenuLink(httpx.FooterMenu, "/bot", "bot.link")
	feature.HandlePage("GET /bot", httpx.ReadLimits, h.showPolicy)
	feature.HandlePage("GET /bot.md", httpx.ReadLimits, h.servePolicyMarkdown)
	feature.HandlePage("GET /bot/verify", httpx.ReadLimits, h.showVerifyForm)
	feature.HandlePage("POST /bot/verify", newVerifyFormLimits(), h.submitVerifyForm) // POST keeps pasted IPs out of access logs
	feature.HandlePage("GET /bot/robots", httpx.ReadLimits, h.showRobotsPermissions)
	feature.HandlePage("POST /bot/robots", newPastedRobotsLimits(), h.evaluatePastedRobots)
	feature.HandlePage("POST /bot/robots/refresh", httpx.ExpensiveLimits, h.refreshRobots)

	// These have the higher limits of static files, because one verifier may serve many sites.
	server.Handle("GET "+botauth.DirectoryPath, httpx.StaticLimits, h.serveKeyDirectory)
	server.Handle("GET /bot/ip-ranges.json", httpx.StaticLimits, h.serveIPRanges)
	server.Handle("GET "+botidentity.SecurityTxtPath, httpx.StaticLimits, h.serveSecurityTxt)
}

func (h handler) serveKeyDirectory(r *httpx.Request) error {
	keys, err := h.identity.Client.LoadKeys(r.Context())
	if err != nil {
		return err
	}

	authority, err := resolveSigningAuthority(r)
	if err != nil {
		return err
	}

	header, body := botauth.BuildDirectory(keys.Published, authority, r.Now())
	maps.Copy(r.Writer.Header(), header)
	r.Writer.Header().Set(gzhttp.HeaderNoCompression, "1")
	r.Writer.Header().Set("Access-Control-Allow-Origin", "*")

	return r.SendBody(header.Get("Content-Type"), body)
}

// resolveSigningAuthority returns the Host header of a direct loopback request, and otherwise the authority of the
// configured site. Signing for an arbitrary Host header would bind the keys to a third party's domain.
func resolveSigningAuthority(r *httpx.Request) (string, error) {
	hostAndPort, err := netip.ParseAddrPort(r.Host)
	if err == nil && hostAndPort.Addr().IsLoopback() && r.Header.Get("X-Forwarded-For") == "" {
		return r.Host, nil
	}

	siteURL, err := url.Parse(r.BuildAbsoluteURL(""))
	if err != nil {
		return "", fmt.Errorf("resolve key directory authority: %w", err)
	}

	return botauth.NormalizeAuthority(siteURL), nil
}

func (h handler) serveIPRanges(r *httpx.Request) error {
	ranges, err := h.identity.BuildIPRangeList()
	if err != nil {
		return err
	}

	body, err := json.Marshal(ranges)
	if err != nil {
		return fmt.Errorf("encode IP ranges: %w", err)
	}

	r.Writer.Header().Set("Cache-Control", "max-age=3600")
	return r.SendBody("application/json", append(body, '\n'))
}

func (h handler) serveSecurityTxt(r *httpx.Request) error {
	text, err := h.identity.BuildSecurityTxt(&r.Site)
	if err != nil {
		return err
	}

	return r.SendBody("text/plain; charset=utf-8", []byte(text))
}
