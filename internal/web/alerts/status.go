package alerts

import (
	"fmt"

	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// statusView tells a shopper that a watch is already met, or that it matches nothing.
type statusView struct {
	alert.WatchStatus
	AlternativeLinks []httpx.Link
}

// buildFormPath returns the path of the form for the subject of watch. It preselects kind, which may be empty.
func buildFormPath(watch config.Watch, kind string) string {
	watch.Kind = kind
	return "/alerts?" + alert.EncodeWatch(watch).Encode()
}

func (r *pageRequest) buildStatusView(site config.Site, watch config.Watch) (statusView, error) {
	return r.buildStatusViewForKind(site, watch, watch.Kind)
}

// buildStatusViewForKind returns the status of watch, with links to forms that preselect kind.
func (r *pageRequest) buildStatusViewForKind(site config.Site, watch config.Watch, kind string) (statusView, error) {
	if err := watch.Validate(); err != nil {
		return statusView{}, err
	}

	status, err := r.alerts.CheckWatch(r.Context(), site, watch)
	view := statusView{WatchStatus: status}

	for _, alternative := range status.Alternatives {
		text := fmt.Sprintf("%s (%s)", alternative.Watch.Query, r.Locale.FormatNumber(alternative.ProductCount))
		view.AlternativeLinks = append(view.AlternativeLinks, httpx.Link{Page: buildFormPath(alternative.Watch, kind), Text: text})
	}

	return view, err
}

// addFormGuidance sets the Status, MetHints and OtherScope of form, which must have its summary.
func (r *pageRequest) addFormGuidance(form *subscriptionForm, requestedKind string) (err error) {
	form.MetHints = map[string]string{}

	if form.watch.IsSearch() {
		form.MetHints[config.AlertBelow] = r.T("status.search_below")
		form.Status, err = r.buildStatusViewForKind(r.Site, form.watch, requestedKind)

		return err
	}

	offer := form.Offer
	if offer != nil && offer.IsBuyable() {
		form.MetHints[config.AlertBelow] = r.T("status.below", "Price", r.Locale.FormatMoney(offer.Price, offer.Currency))

		if offer.Stock == model.InStock {
			form.MetHints[config.AlertStock] = r.T("status.stock")
		}

		if offer.Discount > 0 {
			form.MetHints[config.AlertDrop] = r.T("status.drop")
		}
	}

	form.OtherScope, err = r.buildOtherScopeLink(form, requestedKind)

	return err
}

// buildOtherScopeLink returns no link unless the form names one listed variant, which is not a brief listing.
func (r *pageRequest) buildOtherScopeLink(form *subscriptionForm, requestedKind string) (httpx.Link, error) {
	watch := form.watch
	if form.Offer == nil || form.Offer.Product.Shop.IsBrief || watch.VariantID == "" {
		return httpx.Link{}, nil
	}

	watch.AnyShop = !watch.IsItem()
	watch.MatchID = ""

	if watch.AnyShop {
		return httpx.Link{Page: buildFormPath(watch, requestedKind), Text: r.T("scope.use_any_shop")}, nil
	}

	subject, err := r.alerts.GetSubject(r.Context(), r.Site, watch)
	if err != nil || subject.Offer == nil {
		return httpx.Link{}, err
	}

	return httpx.Link{Page: buildFormPath(watch, requestedKind), Text: r.T("scope.use_one_shop", "Shop", subject.Offer.Product.Shop.Title)}, nil
}
