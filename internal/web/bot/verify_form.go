package bot

import (
	"errors"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/botidentity"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

var cssClassByVerdict = map[botidentity.Verdict]string{
	botidentity.VerdictOurs:         "good",
	botidentity.VerdictNotOurs:      "bad",
	botidentity.VerdictInconclusive: "warn",
}

// verifyForm is the data of pages/verify.html.
type verifyForm struct {
	Request string
	Site    string

	Verdict      string
	VerdictClass string
	Reasons      []string
}

// newVerifyFormLimits allows the longest observed request with every byte percent-encoded.
func newVerifyFormLimits() httpx.Limits {
	limits := httpx.FormLimits
	limits.MaxBodyBytes = 4 * botidentity.MaxObservedRequestBytes
	limits.IsStateless = true

	return limits
}

func (h handler) showVerifyForm(r *httpx.Request) error { return r.Render("verify", verifyForm{}) }

func (h handler) submitVerifyForm(r *httpx.Request) error {
	r.IsPrivate = true
	form := verifyForm{Request: r.PostFormValue("request"), Site: strings.TrimSpace(r.PostFormValue("site"))}

	observedRequest, err := botidentity.ParseObservedRequest(form.Request)
	if err != nil {
		return r.NewError(apperr.Invalid, selectParseErrorMessageID(err))
	}

	if form.Site != "" {
		observedRequest.Site, err = model.ParseShopURL(form.Site)
		if err != nil {
			return r.NewError(apperr.Invalid, "form.bad_site")
		}
	}

	result, err := h.identity.VerifyRequest(r.Context(), observedRequest)
	if err != nil {
		return err
	}

	form.Verdict = result.Verdict.Localize(r.Locale)
	form.VerdictClass = cssClassByVerdict[result.Verdict]

	for _, reason := range result.Reasons {
		form.Reasons = append(form.Reasons, reason.Localize(r.Locale))
	}

	return r.Render("verify", form)
}

func selectParseErrorMessageID(err error) string {
	switch {
	case errors.Is(err, botidentity.ErrMultipleRequests):
		return "verify.multiple_requests"
	case errors.Is(err, botidentity.ErrInputTooLong):
		return "verify.too_long"
	}

	return "verify.unrecognized"
}
