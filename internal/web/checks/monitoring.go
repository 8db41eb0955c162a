package checks

import (
	"errors"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/owners"
)

const healthPath = "/health"

func (h handler) registerMonitoringRoutes(feature *httpx.Feature, memberArea *owners.MemberArea) {
	memberArea.AddTab(feature, healthPath, "monitoring.title")
	memberArea.HandlePage(feature, "GET "+healthPath, httpx.ReadLimits, h.showHealth)
	memberArea.HandlePage(feature, "POST "+healthPath, httpx.ExpensiveLimits, h.subscribe)

	// Email scanners follow links, so only POST requests change a subscription.
	subscriptionPath := check.BuildSubscriptionPath("{secret}")
	feature.HandlePage("GET "+subscriptionPath, httpx.ReadLimits, h.withSubscription(showSubscription))
	feature.HandlePage("POST "+subscriptionPath, httpx.FormLimits, h.withSubscription(h.confirmSubscription))

	// An email provider sends the one-click unsubscribes of many users from one IP address, so this has the higher rate limit.
	feature.HandlePage("POST "+subscriptionPath+"/stop", httpx.ReadLimits, h.withSubscription(h.unsubscribe))
}

type healthView struct {
	owners.MemberSession
	LatestReport *reportView
	Alert        *check.Alert
	CanSendEmail bool
	Subscription *check.Subscription
	Schedule     check.Schedule
}

func (h handler) showHealth(r *httpx.Request, session owners.MemberSession) error {
	view := healthView{MemberSession: session}

	latest, err := h.checker.GetLatestReport(r.Context(), view.Domain)
	if err == nil {
		view.LatestReport = new(newReportView(latest))
	} else if !errors.Is(err, apperr.NotFound) {
		return err
	}

	view.Alert, err = h.monitor.GetLastAlert(r.Context(), view.Domain)
	if err != nil {
		return err
	}

	view.Subscription, err = h.monitor.GetMemberSubscription(r.Context(), view.Member)
	if err != nil {
		return err
	}

	view.Schedule, err = h.monitor.GetSchedule(r.Context(), view.Domain)
	if err != nil {
		return err
	}

	view.CanSendEmail = h.monitor.CanSendEmail()
	return r.Render("health", view)
}

func (h handler) subscribe(r *httpx.Request, session owners.MemberSession) error {
	buildConfirmation := func(path string) notify.Message {
		link := r.BuildAbsoluteURL(r.LocalizePath(path))
		return notify.Message{
			Language: r.Locale.Code,
			Subject:  r.T("monitoring.confirm_subject", "Domain", session.Domain),
			Text:     r.T("monitoring.confirm_text", "Domain", session.Domain, "Link", link),
		}
	}

	err := h.monitor.Subscribe(r.Context(), session.Member, r.PostFormValue("address"), r.Site.Scope, buildConfirmation)
	if err != nil {
		return err
	}

	return r.Redirect(session.BuildPath(healthPath))
}

// withSubscription returns a handler that loads the subscription for the secret in the path.
func (h handler) withSubscription(handle func(*httpx.Request, check.Subscription) error) httpx.Handler {
	return func(r *httpx.Request) error {
		r.IsPrivate = true
		subscription, err := h.monitor.GetSubscriptionBySecret(r.Context(), r.PathValue("secret"))
		if err != nil {
			return err
		}

		return handle(r, subscription)
	}
}

func showSubscription(r *httpx.Request, subscription check.Subscription) error {
	return r.Render("subscription", &subscription)
}

func (h handler) confirmSubscription(r *httpx.Request, subscription check.Subscription) error {
	if err := h.monitor.ConfirmSubscription(r.Context(), subscription); err != nil {
		return err
	}

	return r.Redirect(check.BuildSubscriptionPath(subscription.Secret))
}

func (h handler) unsubscribe(r *httpx.Request, subscription check.Subscription) error {
	if err := h.monitor.Unsubscribe(r.Context(), subscription); err != nil {
		return err
	}

	r.CanonicalPath = formPath
	return r.Render("subscription", nil)
}
