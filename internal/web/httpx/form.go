package httpx

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"regexp"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
)

// The hidden fields that this package adds to forms. Their names start with reservedFieldPrefix.
const (
	reservedFieldPrefix = "_"

	keyField     = "_key"     // random for each rendering of a page
	pageField    = "_page"    // the URL at which a GET request shows the form
	versionField = "_version" // the hash of the stored values that the form showed
	nextField    = "_next"    // in a sign-in form, the URL that was requested
	draftField   = "_draft"   // in a sign-in form, the submission that lacked a session
)

// postFormPattern is exact for rendered templates, because they escape angle brackets in text and attribute values.
var postFormPattern = regexp.MustCompile(`<form\s[^>]*method="post"[^>]*>`)

// lenientJSONOptions also encode a time.Duration and invalid UTF-8.
var lenientJSONOptions = json.JoinOptions(json.Deterministic(true), jsonv1.FormatDurationAsNano(true), jsontext.AllowInvalidUTF8(true))

var errStaleForm = apperr.Conflict.Errorf("somebody changed this after you opened the page, so nothing was saved")

// parseForm reads the body of a POST request. Files stay in memory, as the route's limits bound their size.
func (r *Request) parseForm(limits Limits) error {
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(limits.MaxBodyBytes)
	}

	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return apperr.Invalid.Errorf("the form cannot be read: %w", err)
	}

	return nil
}

// isBrowserForm reports whether the request submits a form that this server rendered.
func (r *Request) isBrowserForm() bool { return r.PostForm.Has(keyField) }

// getFormPage returns the local URL of the page that shows the submitted form, or "".
func (r *Request) getFormPage() string {
	if page := r.PostForm.Get(pageField); config.IsLocalPath(page) {
		return page
	}

	return ""
}

// RedirectToFormPage redirects to the page of the submitted form, with its query, or else to defaultPath.
func (r *Request) RedirectToFormPage(defaultPath string) error {
	return r.redirectToLocalURL(r.getFormPage(), defaultPath)
}

// addHiddenFields adds the key and the page's URL to each POST form in page, so that no template can omit them.
func (r *Request) addHiddenFields(page []byte) []byte {
	if !bytes.Contains(page, []byte(`method="post"`)) {
		return page
	}

	pageURL := r.URL.RequestURI()
	if r.Method == http.MethodPost {
		pageURL = r.getFormPage()
	}

	fields := formatHiddenField(keyField, rand.Text()) + formatHiddenField(pageField, pageURL)

	return postFormPattern.ReplaceAllFunc(page, func(startTag []byte) []byte { return []byte(string(startTag) + fields) })
}

func formatHiddenField(name, value string) string {
	if value == "" {
		return ""
	}

	return `<input type="hidden" name="` + name + `" value="` + template.HTMLEscapeString(value) + `">`
}

func computeFormVersion(values any) (string, error) {
	hash := sha256.New()
	if err := json.MarshalWrite(hash, values, lenientJSONOptions); err != nil {
		return "", fmt.Errorf("compute the version of %T: %w", values, err)
	}

	return hex.EncodeToString(hash.Sum(nil)[:16]), nil
}

func renderVersionField(values any) (template.HTML, error) {
	version, err := computeFormVersion(values)
	return template.HTML(formatHiddenField(versionField, version)), err
}

// CheckFormVersion returns apperr.Conflict if storedValues differ from those that the form's template passed to
// "formversion". Submissions of one version to one path run one at a time, so a write that follows the check is safe.
func (r *Request) CheckFormVersion(storedValues any) error {
	if !r.PostForm.Has(versionField) {
		return nil
	}

	version, err := computeFormVersion(storedValues)
	if err == nil && version != r.PostForm.Get(versionField) {
		return errStaleForm
	}

	return err
}
