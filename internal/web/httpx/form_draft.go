package httpx

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/locale/diagnostics"
)

// secretFields are never sent back to the browser.
var secretFields = []string{"password", "token"}

// draft is a submitted form that was not saved.
type draft struct {
	actionPath string
	values     url.Values
}

func (r *Request) newDraft() draft {
	values := maps.Clone(r.PostForm)
	for _, name := range secretFields {
		delete(values, name)
	}

	return draft{actionPath: r.URL.EscapedPath(), values: values}
}

// fetchPage returns the response to a GET request for pageURL with the cookies that the browser will have after this
// response. It returns nil unless that is a page.
func (r *Request) fetchPage(ctx context.Context, pageURL string) *bufferedResponse {
	parsed, err := url.ParseRequestURI(pageURL)
	if err != nil {
		return nil
	}

	request := &http.Request{
		Method:     http.MethodGet,
		URL:        parsed,
		RequestURI: pageURL,
		Host:       r.Host,
		RemoteAddr: r.RemoteAddr,
		Header:     r.Header.Clone(),
		Body:       http.NoBody,
	}

	// Of two cookies with one name, a server reads the first.
	request.Header.Del("Cookie")

	for _, cookie := range append((&http.Response{Header: r.Writer.Header()}).Cookies(), r.Cookies()...) {
		request.AddCookie(cookie)
	}

	response := newBufferedResponse()
	r.server.mux.ServeHTTP(response, request.WithContext(ctx))

	if response.Status != http.StatusOK || !strings.HasPrefix(response.Headers.Get("Content-Type"), "text/html") {
		return nil
	}

	return response
}

// sendPage responds with a page from fetchPage.
func (r *Request) sendPage(page *bufferedResponse, status int) {
	page.Status = status
	page.Headers.Set("Cache-Control", "no-store")
	page.Headers.Del("Set-Cookie")
	page.sendTo(r.Writer)
}

// sendFormPage responds with the page of the draft's form, filled in. It returns false if no page has the form now.
func (r *Request) sendFormPage(ctx context.Context, filler formFiller, status int) bool {
	page := r.fetchPage(ctx, filler.values.Get(pageField))
	if page == nil {
		return false
	}

	filler.orphanLabel = r.translateBase("form.typed")

	document, err := html.Parse(bytes.NewReader(page.Body))
	if err != nil || !filler.fillDocument(document) {
		return false
	}

	var body bytes.Buffer
	if err := html.Render(&body, document); err != nil {
		return false
	}

	page.Body = body.Bytes()
	r.sendPage(page, status)

	return true
}

// sendFormPageWithError shows a handler's error in the submitted form. It returns false if that is impossible.
func (r *Request) sendFormPageWithError(ctx context.Context, cause error, problem *Problem) bool {
	if !r.isBrowserForm() {
		return false
	}

	view := r.buildErrorView(problem)
	filler := formFiller{draft: r.newDraft(), notice: view.Heading + ". " + view.Advice, noticeClass: "bad"}

	// The error page advises a visitor to slow down, but a form may exceed the quota of a site.
	rateLimitText := diagnostics.TranslateError(r.Locale, problem.Detail)

	switch {
	case errors.Is(cause, errStaleForm):
		filler.notice = r.translateBase("form.stale")
		filler.describeStoredValue = func(value string) string { return r.translateBase("form.stored", "Value", value) }
	case view.Detail != "":
		filler.notice = formatSentence(view.Detail)
	case problem.Status == http.StatusTooManyRequests && rateLimitText != "":
		filler.notice = formatSentence(rateLimitText)
	case problem.Status < http.StatusTooManyRequests:
		filler.notice = formatSentence(r.LocalizeError(cause))
	}

	maps.Copy(r.Writer.Header(), problem.Header())

	return r.sendFormPage(ctx, filler, problem.Status)
}

// formatSentence adds a period. It keeps the case of the first word, which may be a host name or a visitor's input.
func formatSentence(message string) string { return strings.TrimSuffix(message, ".") + "." }

// listTypedValues returns the texts of a draft, for a page that cannot show its form.
func (d draft) listTypedValues() []string {
	var texts []string

	for _, name := range slices.Sorted(maps.Keys(d.values)) {
		if text := strings.Join(d.values[name], "\n"); !strings.HasPrefix(name, reservedFieldPrefix) && strings.TrimSpace(text) != "" {
			texts = append(texts, text)
		}
	}

	return texts
}

func (r *Request) translateBase(id string, values ...any) string {
	return r.server.baseFeature.T(r, id, values...)
}
