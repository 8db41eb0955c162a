package operator

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"html/template"
	"net/http"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// IsSignedIn reports whether r has a valid operator session. It makes no query for a request without the cookie.
func (h *AdminHandler) IsSignedIn(r *httpx.Request) (bool, error) {
	if h.settings.OperatorPassword == "" || r.CookieValue(sessionCookieName) == "" {
		return false, nil
	}

	return h.dependencies.Sessions.HasOperatorSession(r.Context(), h.hashSessionToken(r))
}

// RequireSession wraps handle so that requests without a valid operator session get the sign-in page.
func (h *AdminHandler) RequireSession(handle httpx.Handler) httpx.Handler {
	return h.requireEnabled(func(r *httpx.Request) error {
		isSignedIn, err := h.IsSignedIn(r)
		if err != nil {
			return err
		}

		if !isSignedIn {
			return r.RedirectToSignIn(signInPath)
		}

		h.ShowToolbar(r)

		return handle(r)
	})
}

func (h *AdminHandler) requireEnabled(handle httpx.Handler) httpx.Handler {
	return func(r *httpx.Request) error {
		if h.settings.OperatorPassword == "" {
			return apperr.NotFound
		}

		r.IsPrivate = true
		return handle(r)
	}
}

func (h *AdminHandler) hashSessionToken(r *httpx.Request) string {
	return h.computeHMAC(r.CookieValue(sessionCookieName))
}

// computeHMAC returns the HMAC-SHA256 of text, keyed with the password. All results have the same length.
func (h *AdminHandler) computeHMAC(text string) string {
	hash := hmac.New(sha256.New, []byte(h.settings.OperatorPassword))
	hash.Write([]byte(text))

	return hex.EncodeToString(hash.Sum(nil))
}

type signInView struct {
	IsPasswordWrong bool
	ReturnFields    template.HTML
}

func showSignInForm(r *httpx.Request) error {
	return r.Render("sign-in", signInView{ReturnFields: r.RenderReturnFields()})
}

func (h *AdminHandler) signIn(r *httpx.Request) error {
	submittedMAC := h.computeHMAC(r.PostFormValue("password"))
	expectedMAC := h.computeHMAC(h.settings.OperatorPassword)

	if !hmac.Equal([]byte(submittedMAC), []byte(expectedMAC)) {
		h.server.Log.Warn("sign-in with a wrong operator password", "client_ip", r.ClientIP().String())
		r.Status = http.StatusForbidden

		return r.Render("sign-in", signInView{IsPasswordWrong: true, ReturnFields: r.RenderReturnFields()})
	}

	token := rand.Text()
	if err := h.dependencies.Sessions.CreateOperatorSession(r.Context(), h.computeHMAC(token), sessionTTL); err != nil {
		return err
	}

	r.SetCookie(sessionCookieName, token, sessionTTL)
	return r.ReturnAfterSignIn(OverviewPath)
}

func (h *AdminHandler) signOut(r *httpx.Request) error {
	if err := h.dependencies.Sessions.DeleteOperatorSession(r.Context(), h.hashSessionToken(r)); err != nil {
		return err
	}

	r.SetCookie(sessionCookieName, "", 0)
	r.ForgetSubmissions()

	return r.Redirect(signInPath)
}
