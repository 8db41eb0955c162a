package alerts

import (
	"errors"
	"net/http"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/alert"
)

// subscriptionView is one of a shopper's alerts.
type subscriptionView struct {
	Summary   watchSummary
	Status    statusView // set only on the confirmation page
	ID, Email string
	ExpiresAt time.Time
}

type subscriptionListView struct {
	Items           []subscriptionView
	IsJustConfirmed bool
}

func (r *pageRequest) buildSubscriptionView(subscription alert.Subscription) (subscriptionView, error) {
	site := r.alerts.Config.ResolveSiteByScope(subscription.Collection)
	summary, err := r.summarizeWatch(site, subscription.Watch)

	return subscriptionView{Summary: summary, ID: subscription.ID, Email: subscription.Email, ExpiresAt: subscription.ExpiresAt}, err
}

// renderLinkError renders a notice for the errors that an email link can cause, and returns any other error unchanged.
func (r *pageRequest) renderLinkError(err error) error {
	switch {
	case errors.Is(err, apperr.NotFound):
		r.Status = http.StatusNotFound
		return r.renderNotice("expired")
	case errors.Is(err, alert.ErrTooManySubscriptions):
		r.Status = http.StatusConflict
		return r.renderNotice("limit_reached")
	}

	return err
}

func (r *pageRequest) showConfirmation() error {
	subscription, err := r.alerts.GetSubscription(r.Context(), r.PathValue("secret"))
	if err != nil {
		return r.renderLinkError(err)
	}

	if subscription.Confirmed {
		return r.confirmSubscription()
	}

	view, err := r.buildSubscriptionView(subscription)
	if err != nil {
		return err
	}

	view.Status, err = r.buildStatusView(r.alerts.Config.ResolveSiteByScope(subscription.Collection), subscription.Watch)
	if err != nil {
		return err
	}

	return r.Render("confirm", view)
}

func (r *pageRequest) confirmSubscription() error {
	token, err := r.alerts.ConfirmSubscription(r.Context(), r.PathValue("secret"))
	if err != nil {
		return r.renderLinkError(err)
	}

	return r.Redirect(alert.ManagePathPrefix + token + "?started")
}

func (r *pageRequest) showDeclineForm() error {
	if _, err := r.alerts.GetSubscription(r.Context(), r.PathValue("secret")); err != nil {
		return r.renderLinkError(err)
	}

	return r.Render("decline", nil)
}

func (r *pageRequest) declineSubscription() error {
	if err := r.alerts.DeclineSubscription(r.Context(), r.PathValue("secret")); err != nil {
		return r.renderLinkError(err)
	}

	return r.renderNotice("declined")
}

func (r *pageRequest) showSubscriptions() error {
	subscriptions, err := r.alerts.ListSubscriptionsByToken(r.Context(), r.PathValue("secret"))
	if err != nil {
		return r.renderLinkError(err)
	}

	page := subscriptionListView{IsJustConfirmed: r.URL.Query().Has("started")}
	for _, subscription := range subscriptions {
		item, err := r.buildSubscriptionView(subscription)
		if err != nil {
			return r.renderLinkError(err)
		}

		page.Items = append(page.Items, item)
	}

	return r.Render("manage", page)
}

// unsubscribe also handles the one-click POST of RFC 8058, which names no alert. That request is idempotent and is not redirected.
func (r *pageRequest) unsubscribe() error {
	remainingCount, err := r.alerts.Unsubscribe(r.Context(), r.PathValue("secret"), r.PostForm.Get("alert"))
	if err != nil && !errors.Is(err, apperr.NotFound) {
		return err
	}

	if remainingCount > 0 {
		return r.Redirect(r.PagePath())
	}

	return r.renderNotice("unsubscribed")
}
