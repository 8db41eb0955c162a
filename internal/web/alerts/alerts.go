// Package alerts serves the pages on which shoppers create, confirm and cancel alerts, and the alerts' Atom feeds.
package alerts

import (
	"embed"
	"errors"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

//go:embed pages parts messages assets
var files embed.FS

var messageCatalog = locale.Register("alerts", files)

// Register adds the alert pages and feeds to server.
func Register(server *httpx.Server, alerts *alert.Service) {
	feature := server.NewFeature(files, messageCatalog)
	handlePage := func(pattern string, limits httpx.Limits, handle func(*pageRequest) error) {
		feature.HandlePage(pattern, limits, func(r *httpx.Request) error {
			r.IsPrivate = true
			err := handle(&pageRequest{Request: r, alerts: alerts})
			if errors.Is(err, apperr.NotFound) {
				return apperr.NotFound // drops the message, which is not translated
			}

			return err
		})
	}

	handlePage("GET /alerts", httpx.ReadLimits, (*pageRequest).showSubscriptionForm)
	handlePage("POST /alerts", httpx.FormLimits, (*pageRequest).submitSubscriptionForm)
	handlePage("GET "+feedPath, httpx.ReadLimits, (*pageRequest).serveFeed)

	// GET requests change nothing, because email scanners open every link.
	handlePage("GET "+alert.ConfirmPathPrefix+"{secret}", httpx.ReadLimits, (*pageRequest).showConfirmation)
	handlePage("POST "+alert.ConfirmPathPrefix+"{secret}", httpx.FormLimits, (*pageRequest).confirmSubscription)
	handlePage("GET "+alert.DeclinePathPrefix+"{secret}", httpx.ReadLimits, (*pageRequest).showDeclineForm)
	handlePage("GET "+alert.ManagePathPrefix+"{secret}", httpx.ReadLimits, (*pageRequest).showSubscriptions)

	// An email provider sends many users' unsubscribe requests from one IP address, so these have the higher rate limit.
	handlePage("POST "+alert.DeclinePathPrefix+"{secret}", httpx.ReadLimits, (*pageRequest).declineSubscription)
	handlePage("POST "+alert.ManagePathPrefix+"{secret}", httpx.ReadLimits, (*pageRequest).unsubscribe)
}

type pageRequest struct {
	*httpx.Request
	alerts *alert.Service
}

// watchSummary is the localized description of a watch.
type watchSummary struct {
	Kind, Subject string
	Offer         *listing.Offer // nil unless the watch is for a listed product
	IsLowestPrice bool           // Offer is the cheapest of all shops
	Filters       []filterLabel
}

type filterLabel struct{ Name, Values string }

func (r *pageRequest) summarizeWatch(site config.Site, watch config.Watch) (watchSummary, error) {
	targetPrice := r.Locale.FormatCompactMoney(watch.TargetPrice.Amount, watch.Currency)
	summary := watchSummary{Kind: r.T("kind."+watch.Kind, "Price", targetPrice)}

	if watch.IsSearch() {
		summary.Subject = r.T("subject.all")
		summary.Filters = r.buildFilterLabels(watch)

		if watch.Query != "" {
			summary.Subject = r.T("subject.search", "Text", watch.Query)
		}

		return summary, nil
	}

	subject, err := r.alerts.GetSubject(r.Context(), site, watch)
	if err != nil {
		return summary, err
	}

	summary.Offer = subject.Offer
	summary.IsLowestPrice = subject.IsLowestPrice

	switch {
	case subject.Offer != nil:
		summary.Subject = subject.Title
	case subject.Title == "":
		summary.Subject = r.T("subject.unlisted")
	case subject.IsVariantUnknown:
		summary.Subject = r.T("subject.variant_unlisted", "Title", subject.Title)
	default:
		summary.Subject = r.T("scope.delisted", "Title", subject.Title)
	}

	return summary, nil
}

func (r *pageRequest) buildFilterLabels(watch config.Watch) []filterLabel {
	var filters []filterLabel
	addLabel := func(name string, values ...string) {
		if joined := strings.Join(values, ", "); joined != "" {
			filters = append(filters, filterLabel{Name: r.T("filter." + name), Values: joined})
		}
	}

	addLabel("category", watch.Categories...)
	addLabel("brand", watch.Brands...)
	addLabel("shop", watch.Shops...)
	addLabel("market", watch.Market)
	addLabel("currency", string(watch.Currency))

	if watch.MinPrice.IsKnown() {
		addLabel("min_price", r.Locale.FormatCompactMoney(watch.MinPrice.Amount, watch.Currency))
	}

	if watch.MaxPrice.IsKnown() {
		addLabel("max_price", r.Locale.FormatCompactMoney(watch.MaxPrice.Amount, watch.Currency))
	}

	size := model.ParseSizeRange(watch.Size)
	if size.Min > 0 {
		addLabel("size_from", r.Locale.FormatQuantity(model.Quantity{Amount: size.Min, Unit: size.Unit}))
	}

	if size.MaxExclusive > 0 {
		addLabel("size_below", r.Locale.FormatQuantity(model.Quantity{Amount: size.MaxExclusive, Unit: size.Unit}))
	}

	if watch.MinDiscountPercent > 0 {
		addLabel("discount", r.Locale.FormatPercent(watch.MinDiscountPercent))
	}

	return append(filters, r.buildAttributeLabels(watch)...)
}

func (r *pageRequest) buildAttributeLabels(watch config.Watch) []filterLabel {
	var filters []filterLabel

	parameters := alert.EncodeWatch(watch)
	for _, attribute := range []string{"flavor", "origin", "roast", "process"} {
		var names []string
		for _, value := range parameters[attribute] {
			names = append(names, r.Locale.FormatAttribute(attribute, value))
		}

		if len(names) > 0 {
			filters = append(filters, filterLabel{Name: r.T("attribute_filter." + attribute), Values: strings.Join(names, ", ")})
		}
	}

	return filters
}

type noticeView struct {
	Heading, Text string
	Status        statusView
}

// renderNotice renders a page with only the heading and text of the message group name.
func (r *pageRequest) renderNotice(name string) error {
	return r.Render("notice", r.buildNoticeView(name))
}

func (r *pageRequest) buildNoticeView(name string) noticeView {
	return noticeView{
		Heading: r.T(name + ".heading"),
		Text:    r.T(name+".text", "Days", alert.ConfirmationTTLDays, "MaxCount", alert.MaxSubscriptionsPerEmail),
	}
}
