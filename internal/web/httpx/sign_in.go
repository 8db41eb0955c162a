package httpx

import (
	"cmp"
	"context"
	"html/template"
	"net/http"
	"net/url"
	"strings"
)

const nextParameter = "next"

type draftContextKey struct{}

// RedirectToSignIn answers a request that lacks a session. The form at signInPath must contain [Request.RenderReturnFields].
// For a submitted form it responds with that page itself, which then carries the typed text, so that nothing is stored
// for an anonymous visitor.
func (r *Request) RedirectToSignIn(signInPath string) error {
	if r.isBrowserForm() {
		return r.SendSignInPage(signInPath)
	}

	return r.Redirect(r.addNextParameter(signInPath))
}

// addNextParameter makes the sign-in return to the request's URL, unless that takes a form.
func (r *Request) addNextParameter(signInPath string) string {
	if r.Method == http.MethodPost {
		return signInPath
	}

	return signInPath + "?" + url.Values{nextParameter: {r.URL.RequestURI()}}.Encode()
}

// SendSignInPage is like [Request.RedirectToSignIn], but always responds with status 403 and the page itself.
// It suits a visitor who is signed in to something else.
func (r *Request) SendSignInPage(signInPath string) error {
	ctx := r.Context()
	if r.isBrowserForm() {
		ctx = context.WithValue(ctx, draftContextKey{}, r.newDraft().encode())
	}

	page := r.fetchPage(ctx, r.addNextParameter(r.LocalizePath(signInPath)))
	if page == nil {
		return &Problem{Status: http.StatusUnauthorized}
	}

	r.sendPage(page, http.StatusForbidden)

	return nil
}

// RenderReturnFields returns the hidden fields of a sign-in form, and a notice if a submission waits for the sign-in.
func (r *Request) RenderReturnFields() template.HTML {
	encodedDraft := r.getEncodedDraft()
	nextURL := cmp.Or(r.PostForm.Get(nextField), r.URL.Query().Get(nextParameter))

	fields := formatHiddenField(nextField, nextURL) + formatHiddenField(draftField, encodedDraft)
	if encodedDraft != "" {
		fields += `<p class="notice warn" role="alert">` + template.HTMLEscapeString(r.translateBase("form.session_ended")) + `</p>`
	}

	return template.HTML(fields)
}

// GetPendingActionPath returns the action of the form that waits for the sign-in, or "" if there is none.
func (r *Request) GetPendingActionPath() string {
	pending, _ := decodeDraft(r.getEncodedDraft())
	return pending.actionPath
}

func (r *Request) getEncodedDraft() string {
	encodedDraft, _ := r.Context().Value(draftContextKey{}).(string)
	return cmp.Or(encodedDraft, r.PostForm.Get(draftField))
}

// ReturnAfterSignIn responds with the page that required the sign-in, or else redirects to defaultPath. Call it after
// setting the session's cookie. A form that lacked the session is filled in again, and is not submitted.
func (r *Request) ReturnAfterSignIn(defaultPath string) error {
	if pending, ok := decodeDraft(r.PostForm.Get(draftField)); ok {
		filler := formFiller{draft: pending, notice: r.translateBase("form.resumed"), noticeClass: "warn"}
		if r.sendFormPage(r.Context(), filler, http.StatusOK) {
			return nil
		}

		if texts := pending.listTypedValues(); len(texts) > 0 {
			r.feature = r.server.baseFeature
			return r.Render("error", errorView{Heading: r.T("form.gone.heading"), Advice: r.T("form.gone.advice"), TypedValues: texts})
		}
	}

	return r.redirectToLocalURL(r.PostForm.Get(nextField), defaultPath)
}

func (d draft) encode() string { return d.actionPath + "?" + d.values.Encode() }

func decodeDraft(encoded string) (draft, bool) {
	actionPath, query, hasQuery := strings.Cut(encoded, "?")
	values, err := url.ParseQuery(query)

	return draft{actionPath: actionPath, values: values}, hasQuery && err == nil
}
