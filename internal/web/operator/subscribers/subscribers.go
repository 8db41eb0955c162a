// Package subscribers serves the operator's pages about subscribers, deliveries and the next digest.
package subscribers

import (
	"embed"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/deliveries"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/operator"
)

//go:embed pages messages assets
var files embed.FS

var messageCatalog = locale.Register("subscribers", files)

const (
	deliveriesPath    = "/operator/deliveries"
	maxListedMessages = 50
)

type handler struct {
	settings   *config.Config
	alerts     *alert.Service
	deliveries *deliveries.Service
}

// Register adds the pages to server.
func Register(server *httpx.Server, admin *operator.AdminHandler, alerts *alert.Service, deliveryService *deliveries.Service) {
	h := handler{settings: server.Config, alerts: alerts, deliveries: deliveryService}
	feature := server.NewFeature(files, messageCatalog)

	admin.AddSection(operator.Section{
		Path:         deliveriesPath,
		Order:        80,
		Title:        func(r *httpx.Request) string { return feature.T(r, "menu") },
		CountPending: deliveryService.CountUndelivered,
	})

	feature.HandlePage("GET "+deliveriesPath, httpx.OperatorLimits, admin.RequireSession(h.showDeliveries))
	feature.HandlePage("POST "+deliveriesPath+"/retry", httpx.OperatorLimits, admin.RequireSession(h.retryMessages))
	feature.HandlePage("GET "+deliveriesPath+"/digest", httpx.OperatorLimits, admin.RequireSession(h.showDigestPreview))
}

type deliveriesView struct {
	CanSendEmail           bool
	Counts                 alert.SubscriberCounts
	Channels               []deliveries.ChannelCounts
	Undelivered            []deliveries.Undelivered
	UndeliveredCount       int
	CountedDays, RetryDays int
}

func (h handler) showDeliveries(r *httpx.Request) error {
	view := deliveriesView{CanSendEmail: h.alerts.Outbox.CanSendEmail(), CountedDays: deliveries.CountedDays, RetryDays: notify.RetryPeriodDays}

	var err error

	view.Counts, err = h.alerts.CountSubscribers(r.Context())
	if err != nil {
		return err
	}

	view.Channels, err = h.deliveries.CountByChannel(r.Context())
	if err != nil {
		return err
	}

	view.Undelivered, err = h.deliveries.ListUndelivered(r.Context(), maxListedMessages)
	if err != nil {
		return err
	}

	view.UndeliveredCount, err = h.deliveries.CountUndelivered(r.Context())
	if err != nil {
		return err
	}

	return r.Render("deliveries", view)
}

func (h handler) retryMessages(r *httpx.Request) error {
	if _, err := h.deliveries.Retry(r.Context(), r.PostFormValue("message")); err != nil {
		return err
	}

	return r.Redirect(deliveriesPath)
}

type digestView struct {
	alert.DigestPreview
	Scope, Language   string
	Scopes, Languages []string
}

func (h handler) showDigestPreview(r *httpx.Request) error {
	query := r.URL.Query()
	view := digestView{Scope: r.Site.Scope, Language: query.Get("language")}

	for _, collection := range h.settings.Collections {
		view.Scopes = append(view.Scopes, collection.Name)
	}

	if query.Has("collection") {
		view.Scope = query.Get("collection")
	}

	view.Languages = h.settings.ResolveSiteByScope(view.Scope).Languages
	if !slices.Contains(view.Languages, view.Language) {
		view.Language = view.Languages[0]
	}

	var err error

	view.DigestPreview, err = h.alerts.PreviewDigest(r.Context(), view.Scope, view.Language)
	if err != nil {
		return err
	}

	return r.Render("digest", view)
}
