package operator

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const operatorPassword = "correct horse battery"

func TestTemplatesAndTranslations(t *testing.T) {
	if err := httpx.ValidateFiles(files); err != nil {
		t.Error(err)
	}
}

func newTestServer(database *storage.Repositories, password string) *httpx.Server {
	settings := config.Default()
	settings.OperatorPassword = password
	server := httpx.New(httpx.Options{Config: &settings, Now: database.DB.Now})

	auditLog := audit.New(database.Audit, nil)
	Register(server, Dependencies{Sessions: database.Ownership, Installation: database.DB, Audit: auditLog})

	return server
}

type testClient struct {
	*testing.T
	server  http.Handler
	cookies []*http.Cookie
}

// expectResponse sends a GET, or a POST if form is not nil. It checks the status, and that the
// Location header or the body contains substring.
func (client *testClient) expectResponse(path string, form url.Values, status int, substring string) string {
	client.Helper()
	request := httptest.NewRequest(http.MethodGet, path, strings.NewReader(form.Encode()))
	response := httptest.NewRecorder()

	if form != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}

	for _, cookie := range client.cookies {
		request.AddCookie(cookie)
	}

	client.server.ServeHTTP(response, request)
	if cookies := response.Result().Cookies(); len(cookies) > 0 && cookies[0].MaxAge > 0 {
		client.cookies = cookies
	}

	got := response.Header().Get("Location") + response.Body.String()
	if response.Code != status || !strings.Contains(got, substring) {
		client.Fatalf("%s: got %d %s, expected %d with %q", path, response.Code, got, status, substring)
	}

	return got
}

func (client *testClient) signIn() {
	client.expectResponse(signInPath, url.Values{"password": {operatorPassword}}, http.StatusSeeOther, OverviewPath)
}

func TestPagesAreDisabledWithoutPassword(t *testing.T) {
	client := &testClient{T: t, server: newTestServer(storetest.NewSQLite(t).Open(t), "")}
	client.expectResponse(changesPath, nil, http.StatusNotFound, "")
	client.expectResponse(signInPath, url.Values{"password": {""}}, http.StatusNotFound, "")
}

func TestSessionIsSharedAcrossProcessesUntilInvalidated(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		now := time.Unix(1_800_000_000, 0)
		database.Clock = func() time.Time { return now }
		repositories := database.Open(t)
		client := &testClient{T: t, server: newTestServer(repositories, operatorPassword)}

		for _, invalidateSession := range []func(){
			func() { client.expectResponse("/operator/sign-out", url.Values{}, http.StatusSeeOther, signInPath) },
			func() { now = now.Add(sessionTTL) },
			func() { client.server = newTestServer(repositories, "another long password") },
		} {
			client.signIn()
			client.server = newTestServer(repositories, operatorPassword)
			client.expectResponse(changesPath, nil, http.StatusOK, "Sign out")
			invalidateSession()
			client.expectResponse(changesPath, nil, http.StatusSeeOther, signInPath)
		}
	})
}

func TestSignInIsRateLimited(t *testing.T) {
	database := storetest.NewSQLite(t)
	database.Clock = func() time.Time { return time.Unix(1_800_000_000, 0) }
	client := &testClient{T: t, server: newTestServer(database.Open(t), operatorPassword)}

	for range 10 {
		client.expectResponse(signInPath, url.Values{"password": {"a wrong guess"}}, http.StatusForbidden, "not the password")
	}

	client.expectResponse(signInPath, url.Values{"password": {operatorPassword}}, http.StatusTooManyRequests, "")
}
