package alert

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
)

// formatter formats events as plain text for one site in one language.
type formatter struct {
	*locale.Translator
	site config.Site
}

func newFormatter(site config.Site, language string) formatter {
	return formatter{Translator: messageCatalog.Translator(site.LookupLocale(language)), site: site}
}

func (s *Service) newAlertFormatter(alert config.Alert) formatter {
	return newFormatter(s.Config.ResolveSiteByScope(alert.Collection), alert.Language)
}

func (s *Service) newSiteView(alert config.Alert) *listing.SiteView {
	return s.NewWatchView(s.Config.ResolveSiteByScope(alert.Collection), alert.Watch)
}

// NewWatchView returns the view of site in the market of watch. It ignores an invalid market, which matches no product.
func (s *Service) NewWatchView(site config.Site, watch config.Watch) *listing.SiteView {
	siteView := s.Listings.NewSiteView(site)

	market, err := site.ResolveMarket(watch.Market)
	if err != nil {
		return siteView
	}

	return siteView.WithMarket(market)
}

// buildPageURL returns the absolute URL of path, or "" if the site has no public URL.
func (f formatter) buildPageURL(path string) string {
	if f.site.URL == "" {
		return ""
	}

	if !slices.Contains(f.site.Languages, f.Code) {
		return f.site.URL + path
	}

	return f.site.URL + f.site.LocalizePath(f.Code, path)
}

// formatOfferTitle returns productTitle, followed by variantName unless that is empty.
func formatOfferTitle(productTitle, variantName string) string {
	if variantName != "" {
		return model.SanitizeLine(productTitle + ", " + variantName)
	}

	return model.SanitizeLine(productTitle)
}

func (f formatter) formatHeadline(event offerEvent) string {
	kind := event.watch.Kind
	if kind == config.AlertDigest {
		kind = config.AlertDrop
	}

	messageID := "headline." + kind
	if kind == config.AlertStock && event.isAlreadyMet() {
		messageID = "state.in_stock"
	}

	title := formatOfferTitle(event.offer.Product.Title, event.offer.Name)
	if event.watch.IsItem() {
		title = f.Translate("state.title_at_shop", "Title", title, "Shop", model.SanitizeLine(event.offer.Product.Shop.Title))
	}

	return f.Translate(messageID,
		"Title", title,
		"Price", f.FormatMoney(event.Price, event.Currency),
		"Target", f.FormatCompactMoney(event.watch.TargetPrice.Amount, event.Currency),
		"Percent", f.FormatPercent(event.Price.PercentBelow(event.PriorLow)),
	)
}

// formatDetailLines returns the lines that follow the event's headline.
func (f formatter) formatDetailLines(event offerEvent) []string {
	shop := event.offer.Product.Shop
	shopName := model.SanitizeLine(shop.Title)

	if !shop.Claimed {
		shopName = f.Translate("detail.unclaimed", "Shop", shopName)
	}

	lines := []string{f.Translate("detail.seen", "Shop", shopName, "At", f.FormatDateTime(event.SeenAt))}
	if selectEventKinds(event.watch) == alertstore.EventRealDiscount {
		lines = append(lines, f.Translate("detail.prior_low", "Price", f.FormatMoney(event.PriorLow, event.Currency)))
	}

	if event.Price == event.offer.Price && event.offer.Shipping.IsPositive() {
		lines = append(lines, f.Translate("detail.shipping", "Price", f.FormatMoney(event.offer.Shipping, event.Currency)))
	}

	if event.isAlreadyMet() {
		lines = append(lines, f.Translate("state.already_met"))
	}

	if event.offer.Backorder {
		lines = append(lines, f.Translate("detail.backorder"))
	}

	linkMessageID := "detail.shop_link"
	if shop.Affiliate {
		linkMessageID = "detail.affiliate_link"
	}

	lines = append(lines, f.Translate(linkMessageID, "URL", model.SanitizeLine(event.offer.URL)))
	if pageURL := f.buildPageURL(event.offer.PagePath()); pageURL != "" {
		lines = append(lines, f.Translate("detail.page_link", "URL", pageURL))
	}

	return lines
}

func (f formatter) formatEventList(events []offerEvent) string {
	var paragraphs []string
	for _, event := range events[:min(len(events), maxEventsPerMessage)] {
		paragraphs = append(paragraphs, f.formatHeadline(event)+"\n"+strings.Join(f.formatDetailLines(event), "\n"))
	}

	if len(events) > maxEventsPerMessage {
		paragraphs = append(paragraphs, f.Translate("email.more", "Count", len(events)-maxEventsPerMessage))
	}

	return strings.Join(paragraphs, "\n\n")
}

// buildMessage returns one message for all events, of which there must be at least one.
func (f formatter) buildMessage(events []offerEvent) notify.Message {
	subject := f.formatHeadline(events[0])
	if len(events) > 1 {
		subject = f.Translate("email.several", "Count", len(events), "First", subject)
	}

	return notify.Message{
		Type:     "alert." + events[0].watch.Kind,
		Subject:  subject,
		Text:     f.formatEventList(events),
		Language: f.Code,
		Link:     cmp.Or(f.buildPageURL(events[0].offer.PagePath()), events[0].offer.URL),
		Shops:    collectShopNames(events),
		TTL:      notificationTTL,
	}
}

// offerPayload is the JSON form of an event in a webhook request.
type offerPayload struct {
	Shop         string         `json:"shop"`
	ProductID    string         `json:"product_id"`
	VariantID    string         `json:"variant_id"`
	Title        string         `json:"title"`
	Variant      *string        `json:"variant"`
	URL          string         `json:"url"`
	Price        string         `json:"price"`
	PriorLow     *string        `json:"prior_low"`
	Currency     model.Currency `json:"currency"`
	Stock        string         `json:"stock"`
	SeenAt       time.Time      `json:"seen_at"`
	Claimed      bool           `json:"claimed"`
	Affiliate    bool           `json:"affiliate"`
	MatchID      *string        `json:"match"`
	IsAlreadyMet bool           `json:"already_met"`
}

func buildOfferPayloads(events []offerEvent) []offerPayload {
	var payloads []offerPayload
	for _, event := range events {
		offer := event.offer
		product := event.offer.Product
		payloads = append(payloads, offerPayload{
			Shop:         product.Shop.Name,
			ProductID:    product.ID,
			VariantID:    offer.ID,
			Title:        product.Title,
			Variant:      model.NilIfZero(offer.Name),
			URL:          offer.URL,
			Price:        event.Price.FormatDecimal(offer.Currency),
			PriorLow:     model.NilIfZero(event.PriorLow.FormatDecimal(offer.Currency)),
			Currency:     offer.Currency,
			Stock:        offer.Stock.String(),
			SeenAt:       event.SeenAt,
			Claimed:      product.Shop.Claimed,
			Affiliate:    product.Shop.Affiliate,
			MatchID:      model.NilIfZero(offer.MatchID),
			IsAlreadyMet: event.isAlreadyMet(),
		})
	}

	return payloads
}
