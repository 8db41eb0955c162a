package alerts

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// subscriptionForm lets a shopper choose the alert kind and the delivery method. The watched product or search is in the action URL.
type subscriptionForm struct {
	watchSummary
	Action                    string
	Kinds                     []string
	Currencies                []model.Currency
	CanSendEmail              bool
	ConfirmationTTLDays       int
	SelectedKind, TargetPrice string

	Status   statusView
	MetHints map[string]string // by kind; each says that the kind is already met, or when it would be
	// OtherScope links to the form for the same item in any shop, or in one. Its Page may be empty.
	OtherScope httpx.Link

	watch config.Watch
}

func (r *pageRequest) buildSubscriptionForm() (*subscriptionForm, error) {
	query := r.URL.Query()
	watch, err := alert.ParseWatch(query)
	if err != nil {
		return nil, err
	}

	// Validate with the stock kind, which every product and search supports.
	requestedKind := watch.Kind
	watch.Kind = config.AlertStock
	watch.TargetPrice = config.Amount{}

	if err := r.alerts.ValidateWatch(r.Context(), r.Site, &watch); err != nil {
		return nil, err
	}

	form := &subscriptionForm{
		Action:              buildFormPath(watch, ""),
		Kinds:               watch.AllowedKinds(),
		CanSendEmail:        r.alerts.Outbox.CanSendEmail(),
		ConfirmationTTLDays: alert.ConfirmationTTLDays,
		TargetPrice:         r.Locale.FormatDecimalInput(query.Get("below")),
		watch:               watch,
	}

	r.CanonicalPath = form.Action // the target of the language links after a POST

	form.watchSummary, err = r.summarizeWatch(r.Site, watch)
	if err != nil {
		return nil, err
	}

	if err := r.addFormGuidance(form, requestedKind); err != nil {
		return nil, err
	}

	form.Currencies, err = r.listTargetCurrencies(form)
	if err != nil {
		return nil, err
	}

	if form.Offer != nil {
		form.Kinds = alert.ListProductAlertKinds(form.Offer.Product)
		if form.Offer.Stock == model.OutOfStock {
			requestedKind = cmp.Or(requestedKind, config.AlertStock)
		}
	}

	form.Kinds = slices.DeleteFunc(form.Kinds, func(kind string) bool { return kind == config.AlertBelow && len(form.Currencies) == 0 })
	form.SelectedKind = form.Kinds[max(0, slices.Index(form.Kinds, requestedKind))]

	return form, nil
}

// listTargetCurrencies returns the currencies that the form offers for a target price.
func (r *pageRequest) listTargetCurrencies(form *subscriptionForm) ([]model.Currency, error) {
	market, marketErr := r.Site.ResolveMarket(form.watch.Market)

	var currencies []model.Currency
	switch {
	case form.Offer != nil:
		currencies = append(currencies, form.Offer.Currency)
	case form.watch.Currency != "":
		currencies = append(currencies, form.watch.Currency)
	case marketErr == nil:
		currencies = append(currencies, market.Currency)
	default:
		shops, err := r.alerts.Listings.NewSiteView(r.Site).ListShops(r.Context())
		if err != nil {
			return nil, err
		}

		for _, shop := range shops {
			currencies = append(currencies, shop.Currency)
		}
	}

	slices.Sort(currencies)
	currencies = slices.Compact(currencies)

	return slices.DeleteFunc(currencies, func(currency model.Currency) bool { return currency == "" }), nil
}

func (r *pageRequest) showSubscriptionForm() error {
	form, err := r.buildSubscriptionForm()
	if err != nil {
		return err
	}

	return r.Render("subscribe", form)
}

func (r *pageRequest) submitSubscriptionForm() error {
	form, err := r.buildSubscriptionForm()
	if err != nil {
		return err
	}

	watch := applyFormValues(form.watch, r.PostForm, r.Locale)
	if watch.Kind == config.AlertBelow && !watch.TargetPrice.IsPositive() {
		return r.NewError(apperr.Invalid, "invalid.below")
	}

	if r.PostFormValue("by") == "mail" {
		return r.requestEmailSubscription(watch, r.PostFormValue("email"))
	}

	return r.showFeedURL(watch)
}

// applyFormValues returns watch with the submitted kind and target price.
func applyFormValues(watch config.Watch, values url.Values, pageLocale *locale.Locale) config.Watch {
	watch.Kind = values.Get("kind")

	if watch.Kind == config.AlertBelow {
		watch.TargetPrice.Amount = model.ParseAmount(pageLocale.ParseDecimal(values.Get("below")))
		watch.Currency = model.Currency(values.Get("currency"))
	}

	return watch
}

func (r *pageRequest) requestEmailSubscription(watch config.Watch, email string) error {
	if _, err := notify.ParseEmail(email); err != nil {
		return r.NewError(apperr.Invalid, "invalid.email")
	}

	if !r.alerts.Outbox.CanSendEmail() {
		return apperr.Unavailable
	}

	if err := r.ConsumeRateLimit(httpx.ExpensiveLimits); err != nil {
		return err
	}

	if err := r.alerts.RequestSubscription(r.Context(), r.Site, r.Locale.Code, watch, email); err != nil {
		return err
	}

	status, err := r.buildStatusView(r.Site, watch)
	if err != nil {
		return err
	}

	notice := r.buildNoticeView("requested")
	notice.Status = status

	return r.Render("notice", notice)
}

type feedURLView struct {
	Summary watchSummary
	Status  statusView
	URL     string
}

func (r *pageRequest) showFeedURL(watch config.Watch) error {
	if err := r.alerts.ValidateWatch(r.Context(), r.Site, &watch); err != nil {
		return err
	}

	summary, err := r.summarizeWatch(r.Site, watch)
	if err != nil {
		return err
	}

	status, err := r.buildStatusView(r.Site, watch)
	if err != nil {
		return err
	}

	return r.Render("feed", feedURLView{Summary: summary, Status: status, URL: r.buildFeedURL(watch)})
}
