// Package operator serves the operator's sign-in, toolbar and log of changes. The pages are disabled if no password is configured.
package operator

import (
	"context"
	"embed"
	"time"

	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

//go:embed pages parts messages assets
var files embed.FS

var messageCatalog = locale.Register("operator", files)

const (
	// OverviewPath is the first page after the sign-in.
	OverviewPath = "/operator"
	signInPath   = "/operator/sign-in"

	sessionCookieName = "shopwren_operator"
	sessionTTL        = 12 * time.Hour
)

// SessionStore stores the operator's sessions by token hash.
type SessionStore interface {
	CreateOperatorSession(ctx context.Context, tokenHash string, ttl time.Duration) error
	HasOperatorSession(ctx context.Context, tokenHash string) (bool, error)
	DeleteOperatorSession(ctx context.Context, tokenHash string) error
}

// Installation provides the state that all processes on one database share.
type Installation interface {
	ID() string
}

// Dependencies are the stores and services that the operator's pages use.
type Dependencies struct {
	Sessions     SessionStore
	Installation Installation
	Audit        *audit.Log
}

// AdminHandler serves the operator's pages. Other features protect their own pages with RequireSession.
type AdminHandler struct {
	server       *httpx.Server
	settings     *config.Config
	dependencies Dependencies
	feature      *httpx.Feature
	sections     []Section
}

// Register adds the operator's pages to server.
func Register(server *httpx.Server, dependencies Dependencies) *AdminHandler {
	feature := server.NewFeature(files, messageCatalog)
	h := &AdminHandler{server: server, feature: feature, settings: server.Config, dependencies: dependencies}

	// The sign-in form carries a form that lacked a session.
	signInLimits := httpx.ExpensiveLimits
	signInLimits.MaxBodyBytes = httpx.UploadLimits.MaxBodyBytes

	feature.HandlePage("GET "+signInPath, httpx.ReadLimits, h.requireEnabled(showSignInForm))
	feature.HandlePage("POST "+signInPath, signInLimits, h.requireEnabled(h.signIn))

	h.registerChangeLog()

	feature.HandlePage("POST /operator/sign-out", httpx.OperatorLimits, h.RequireSession(h.signOut))

	return h
}
