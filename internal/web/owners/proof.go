package owners

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/botidentity"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// proofHandler serves the proof flow for one purpose. For a claim, /claim has the form for the site,
// and /claim/proof shows the code and verifies it.
type proofHandler struct {
	*MemberArea
	purpose ownership.Purpose
}

func (h proofHandler) startPath() string { return "/" + string(h.purpose) }

func (h proofHandler) registerRoutes() {
	startPath := h.startPath()
	h.feature.HandlePage("GET "+startPath, httpx.ReadLimits, h.showStartForm)
	h.feature.HandlePage("POST "+startPath, httpx.FormLimits, h.startChallenge)
	h.feature.HandlePage("GET "+startPath+"/proof", httpx.ReadLimits, h.withChallenge(h.showProof))
	h.feature.HandlePage("POST "+startPath+"/proof", httpx.ExpensiveLimits, h.withChallenge(h.submitProof))
}

func countWholeDays(duration time.Duration) int { return int(duration.Hours() / 24) }

type proofStartView struct {
	IsClaim         bool
	Origin          string
	ErrorMessage    string
	DaysUntilErased int
	ContactEmail    string
}

func (h proofHandler) renderStartForm(r *httpx.Request, origin, errorMessage string) error {
	return r.Render("start", proofStartView{
		IsClaim:         h.purpose == ownership.PurposeClaim,
		Origin:          origin,
		ErrorMessage:    errorMessage,
		DaysUntilErased: countWholeDays(ownership.ErasureDelay),
		ContactEmail:    h.contactEmail,
	})
}

func (h proofHandler) showStartForm(r *httpx.Request) error {
	return h.renderStartForm(r, r.URL.Query().Get("origin"), "")
}

func (h proofHandler) startChallenge(r *httpx.Request) error {
	target, err := h.service.ResolveTarget(r.Context(), r.PostFormValue("origin"))
	if err != nil {
		return err
	}

	// A pending challenge is reused, so that an owner who returns after DNS propagation gets the code that they published.
	challenge, isPending, err := h.loadChallenge(r, target)
	if err != nil {
		return err
	}

	if !isPending {
		challenge, err = h.service.CreateChallenge(r.Context(), h.purpose, target)
		if err != nil {
			return err
		}
	}

	r.SetCookie(h.buildCookieName(target), challenge.Code+"."+challenge.Secret, ownership.CodeTTL)
	return r.Redirect(h.buildProofPath(target))
}

func (h proofHandler) buildProofPath(target ownership.Target) string {
	return h.startPath() + "/proof?origin=" + url.QueryEscape(target.Origin())
}

// buildCookieName returns the name of the cookie that holds the challenge for target.
// The code is never part of a URL, so that a link cannot induce an owner to publish a third party's code.
func (h proofHandler) buildCookieName(target ownership.Target) string {
	sum := sha256.Sum256([]byte(target.Shop))
	return fmt.Sprintf("shopwren_%s_%x", h.purpose, sum[:6])
}

// loadChallenge returns the challenge in the request's cookie, and reports whether it is still pending.
func (h proofHandler) loadChallenge(r *httpx.Request, target ownership.Target) (ownership.Challenge, bool, error) {
	code, secret, _ := strings.Cut(r.CookieValue(h.buildCookieName(target)), ".")
	return h.service.ResumeChallenge(r.Context(), h.purpose, target, code, secret)
}

// withChallenge returns a handler that calls handle only if the client has a pending challenge for the origin parameter.
func (h proofHandler) withChallenge(handle func(*httpx.Request, ownership.Challenge) error) httpx.Handler {
	return func(r *httpx.Request) error {
		target, err := h.service.ResolveTarget(r.Context(), r.URL.Query().Get("origin"))
		if errors.Is(err, apperr.Invalid) {
			return r.Redirect(h.startPath())
		}

		if err != nil {
			return err
		}

		r.IsPrivate = true
		r.CanonicalPath = h.buildProofPath(target)

		challenge, isPending, err := h.loadChallenge(r, target)
		if err != nil {
			return err
		}

		switch {
		case isPending:
			return handle(r, challenge)
		case h.purpose == ownership.PurposeClaim:
			return h.showFinishedClaim(r, target)
		default:
			return h.showFinishedOptOut(r, target)
		}
	}
}

// showFinishedClaim leads a browser without a challenge to the member area of target, if it is signed in there.
func (h proofHandler) showFinishedClaim(r *httpx.Request, target ownership.Target) error {
	sessions, err := h.service.ListSessions(r.Context(), r.Request)
	if err != nil {
		return err
	}

	for _, session := range sessions {
		if session.Domain() == target.Shop {
			return r.Redirect(BuildMemberPath(target.Shop, ""))
		}
	}

	return h.renderMissingChallenge(r, target)
}

// showFinishedOptOut confirms the opt-out of target, which is public, to a browser without a challenge.
func (h proofHandler) showFinishedOptOut(r *httpx.Request, target ownership.Target) error {
	isOptedOut, err := h.service.IsOptedOut(r.Context(), target.Shop)
	if err != nil {
		return err
	}

	if !isOptedOut {
		return h.renderMissingChallenge(r, target)
	}

	return r.Render("opted-out", optedOutView{Shop: target.Shop, DaysUntilErased: countWholeDays(ownership.ErasureDelay)})
}

func (h proofHandler) renderMissingChallenge(r *httpx.Request, target ownership.Target) error {
	r.Status = http.StatusConflict
	return h.renderStartForm(r, target.Shop, r.T("start.nothing_pending"))
}

type proofView struct {
	ownership.Challenge
	IsClaim       bool
	FormAction    string
	MemberName    string
	MaxNameLength int
	Guides        []platformGuide
	ContactEmail  string
	MailtoURL     string

	VerificationFailure *ownership.VerificationError
	ErrorMessage        string
}

func (h proofHandler) buildProofView(challenge ownership.Challenge) proofView {
	return proofView{
		Challenge:     challenge,
		IsClaim:       h.purpose == ownership.PurposeClaim,
		FormAction:    h.buildProofPath(challenge.Target),
		MaxNameLength: ownership.MaxNameLength,
		Guides:        selectPlatformGuides(challenge.Platform),
		ContactEmail:  h.contactEmail,
		MailtoURL:     botidentity.BuildMailtoURL(h.contactEmail) + "?subject=" + url.QueryEscape(challenge.Shop),
	}
}

func (h proofHandler) showProof(r *httpx.Request, challenge ownership.Challenge) error {
	return r.Render("proof", h.buildProofView(challenge))
}

func (h proofHandler) submitProof(r *httpx.Request, challenge ownership.Challenge) error {
	attempt := ownership.VerificationAttempt{
		Target: challenge.Target,
		Method: ownership.Method(r.PostFormValue("method")),
		Secret: challenge.Secret,
	}

	if h.purpose == ownership.PurposeClaim {
		return h.completeClaim(r, challenge, attempt)
	}

	return h.completeOptOut(r, challenge, attempt)
}

func (h proofHandler) completeClaim(r *httpx.Request, challenge ownership.Challenge, attempt ownership.VerificationAttempt) error {
	credentials, err := h.service.CompleteClaim(r.Context(), attempt, r.PostFormValue("name"))
	if err != nil {
		return h.renderProofError(r, challenge, err)
	}

	r.SetCookie(h.buildCookieName(challenge.Target), "", 0)
	return h.signInNewMember(r, credentials)
}

type optedOutView struct {
	Shop             string
	CoversSubdomains bool
	DaysUntilErased  int
}

func (h proofHandler) completeOptOut(r *httpx.Request, challenge ownership.Challenge, attempt ownership.VerificationAttempt) error {
	proof, err := h.service.CompleteOptOut(r.Context(), attempt)
	if err != nil {
		return h.renderProofError(r, challenge, err)
	}

	r.SetCookie(h.buildCookieName(challenge.Target), "", 0)

	return r.Render("opted-out", optedOutView{
		Shop:             proof.Shop,
		CoversSubdomains: proof.CoversSubdomains,
		DaysUntilErased:  countWholeDays(ownership.ErasureDelay),
	})
}

// renderProofError shows a failed or rate-limited attempt on the proof page, and a missing challenge on the start page.
// It returns any other error.
func (h proofHandler) renderProofError(r *httpx.Request, challenge ownership.Challenge, err error) error {
	view := h.buildProofView(challenge)
	view.MemberName = r.PostFormValue("name")

	failure, isVerificationError := errors.AsType[*ownership.VerificationError](err)
	appErr, _ := errors.AsType[*apperr.Error](err)

	switch {
	case isVerificationError:
		r.Status = http.StatusUnprocessableEntity
		view.VerificationFailure = failure
		found := failure.Found

		if failure.Reason == ownership.ReasonUnreachable {
			found = diagnostics.TranslateFinding(r.Locale, found)
		}

		view.ErrorMessage = r.T("failure."+string(failure.Reason), "Found", found)
	case errors.Is(err, apperr.RateLimited):
		r.Status = http.StatusTooManyRequests
		retryAfterMinutes := int(math.Ceil(appErr.RetryAfter.Minutes()))
		view.ErrorMessage = r.T("proof.rate_limited", "Count", retryAfterMinutes)
	case errors.Is(err, apperr.Conflict):
		return h.renderMissingChallenge(r, challenge.Target)
	default:
		return err
	}

	return r.Render("proof", view)
}
