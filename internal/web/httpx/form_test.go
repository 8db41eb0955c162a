package httpx_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

var noteFiles = fstest.MapFS{
	"pages/note.html": {Data: []byte(`{{define "main"}}
		<form method="post" action="/note"><input type="hidden" name="row" value="1"><textarea name="text">other row</textarea></form>
		<details><summary>Edit</summary>
		<form id="note" method="post" action="/note"><input type="hidden" name="row" value="2">{{formversion .}}
			<label>Text <textarea name="text">{{.}}</textarea></label>
			<label>Public <input type="checkbox" name="public" checked></label>
			<label>Color <select name="color"><option selected>red</option><option value="b">blue</option></select></label>
			<button>Save</button>
		</form></details>
		<label>Tag <input name="tag" form="note"></label>{{end}}`)},
	"pages/sign-in.html": {Data: []byte(`{{define "main"}}
		<form id="sign-in" method="post" action="/sign-in">{{.}}<input type="password" name="password"><button>Sign in</button></form>{{end}}`)},
	"messages/en.toml": {Data: []byte(`unused = "x"`)},
}

// noteSite serves a note that a signed-in visitor can edit.
type noteSite struct {
	*httptest.Server
	t            *testing.T
	repositories *storage.Repositories
	client       *http.Client

	mutex     sync.Mutex
	text      string
	saveCount int
	session   string
	onSave    func(*httpx.Request)
}

func newNoteSite(t *testing.T, database storetest.Database) *noteSite {
	site := &noteSite{t: t, repositories: database.Open(t), text: "first", session: "1", onSave: func(*httpx.Request) {}}
	site.Server = httptest.NewServer(site.newHandler())
	t.Cleanup(site.Close)

	jar, err := cookiejar.New(nil)
	storetest.RequireNoError(t, err)

	site.client = &http.Client{Jar: jar}

	return site
}

func (s *noteSite) newHandler() http.Handler {
	settings := config.Default()
	settings.RateLimit = 0
	server := httpx.New(httpx.Options{Config: &settings, Submissions: s.repositories.Form})
	feature := server.NewFeature(noteFiles, locale.NewMessages("note", noteFiles))

	requireSession := func(handle httpx.Handler) httpx.Handler {
		return func(r *httpx.Request) error {
			if r.CookieValue("session") != s.getSession() {
				return r.RedirectToSignIn("/sign-in")
			}

			return handle(r)
		}
	}

	feature.HandlePage("GET /note", httpx.ReadLimits, requireSession(func(r *httpx.Request) error { return r.Render("note", s.getText()) }))
	feature.HandlePage("POST /note", httpx.FormLimits, requireSession(s.saveNote))
	feature.HandlePage("GET /sign-in", httpx.ReadLimits, func(r *httpx.Request) error { return r.Render("sign-in", r.RenderReturnFields()) })

	feature.HandlePage("POST /sign-in", httpx.FormLimits, func(r *httpx.Request) error {
		if r.PostFormValue("password") != "right" {
			r.Status = http.StatusForbidden
			return r.Render("sign-in", r.RenderReturnFields())
		}

		r.SetCookie("session", s.getSession(), time.Hour)

		return r.ReturnAfterSignIn("/note")
	})

	feature.HandlePage("GET /sign-out", httpx.ReadLimits, func(r *httpx.Request) error {
		r.SetCookie("session", "", 0)
		r.ForgetSubmissions()

		return nil
	})

	return server
}

func (s *noteSite) getText() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return s.text
}

func (s *noteSite) getSession() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return s.session
}

func (s *noteSite) setState(text, session string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.text = text
	s.session = session
}

func (s *noteSite) saveNote(r *httpx.Request) error {
	if err := r.CheckFormVersion(s.getText()); err != nil {
		return err
	}

	text := r.PostFormValue("text")
	if strings.HasPrefix(text, "invalid") {
		return apperr.Invalid.Errorf("the text is invalid")
	}

	if text == "deleted" {
		return apperr.NotFound.Errorf("the note is deleted")
	}

	if strings.HasPrefix(text, "crash") {
		return errors.New("the disk is full")
	}

	s.onSave(r)

	if err := r.Context().Err(); err != nil {
		return err
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.text = text
	s.saveCount++

	return r.SendBody("text/plain", []byte("secret-"+strconv.Itoa(s.saveCount)))
}

type notePage struct {
	status    int
	url, body string
}

// send makes a GET request, or a POST request if form is not nil.
func (s *noteSite) send(ctx context.Context, path string, form url.Values) notePage {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, strings.NewReader(form.Encode()))
	if form != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}

	response, err := s.client.Do(request)
	if err != nil {
		return notePage{body: err.Error()}
	}

	defer func() { _ = response.Body.Close() }()

	body, _ := io.ReadAll(response.Body)

	return notePage{status: response.StatusCode, url: response.Request.URL.RequestURI(), body: string(body)}
}

func (s *noteSite) expectPage(path string, form url.Values, status int, patterns ...string) notePage {
	s.t.Helper()

	page := s.send(s.t.Context(), path, form)
	if page.status != status {
		s.t.Fatalf("%s: got status %d with %s, expected %d", path, page.status, page.body, status)
	}

	for _, pattern := range patterns {
		if !regexp.MustCompile("(?s)" + pattern).MatchString(page.body) {
			s.t.Errorf("%s: got %s, expected it to match %s", path, page.body, pattern)
		}
	}

	return page
}

var hiddenInputPattern = regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="([^"]*)"`)

// fillForm returns the hidden fields of the form with this id, and the values of query.
func (p notePage) fillForm(id, query string) url.Values {
	_, form, _ := strings.Cut(p.body, `<form id="`+id+`"`)
	form, _, _ = strings.Cut(form, "</form>")
	values, _ := url.ParseQuery(query)

	for _, match := range hiddenInputPattern.FindAllStringSubmatch(form, -1) {
		values.Set(match[1], html.UnescapeString(match[2]))
	}

	return values
}

func (s *noteSite) openNote() notePage {
	s.t.Helper()
	return s.expectPage("/sign-in", url.Values{"password": {"right"}}, http.StatusOK, "<textarea")
}

func TestSecondClickGetsResponseOfCanceledFirstClick(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		site := newNoteSite(t, database)
		form := site.openNote().fillForm("note", "text=second")

		firstCtx, cancelFirst := context.WithCancel(t.Context())
		firstEnded := make(chan struct{})
		secondPages := make(chan notePage)

		site.onSave = func(*httpx.Request) {
			cancelFirst()
			<-firstEnded

			go func() { secondPages <- site.send(t.Context(), "/note", form) }()
		}

		site.send(firstCtx, "/note", form)
		close(firstEnded)

		if page := <-secondPages; page.body != "secret-1" {
			t.Errorf("got %q for the second click, expected the first response", page.body)
		}
	})
}

func TestStoredResponseIsEncryptedAndExpires(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	database := storetest.NewSQLite(t)
	database.Clock = func() time.Time { return now }
	site := newNoteSite(t, database)

	form := site.openNote().fillForm("note", "text=first")
	site.expectPage("/note", form, http.StatusOK, "secret-1")
	site.expectPage("/note", form, http.StatusOK, "secret-1")

	stored, err := db.QueryValue[[]byte](t.Context(), site.repositories.DB.Session, `SELECT response FROM form_submissions`)
	if err != nil || strings.Contains(string(stored), "text/plain") {
		t.Errorf("got the stored response %q and error %v, expected it encrypted", stored, err)
	}

	now = now.Add(2 * time.Hour)
	storetest.RequireNoError(t, site.repositories.Form.PruneSubmissions(t.Context()))
	site.expectPage("/note", form, http.StatusOK, ">first</textarea>")

	form.Set("text", "other values from the same page")
	site.expectPage("/note", form, http.StatusOK, "secret-2")
}

func TestSignOutHidesStoredResponse(t *testing.T) {
	site := newNoteSite(t, storetest.NewSQLite(t))
	form := site.openNote().fillForm("note", "text=second")

	site.expectPage("/note", form, http.StatusOK, "secret-1")
	site.expectPage("/sign-out", nil, http.StatusOK)
	site.expectPage("/note", form, http.StatusForbidden, "session has ended")
}

func TestErrorShowsFormWithTypedValues(t *testing.T) {
	site := newNoteSite(t, storetest.NewSQLite(t))
	page := site.openNote()

	page = site.expectPage("/note", page.fillForm("note", "text=invalid</textarea><b>&color=b&tag=%22x"), http.StatusBadRequest,
		`>other row</textarea>.*<details open.*role="alert"[^>]*>the text is invalid\.<`, `>invalid&lt;/textarea&gt;&lt;b&gt;</textarea>`,
		`name="public"/>`, `<option>red</option><option value="b" selected`, `form="note" value="&#34;x"`)

	page = site.expectPage("/note", page.fillForm("note", "text=crash"), http.StatusInternalServerError, "Something broke.*>crash</textarea>")
	site.expectPage("/note", page.fillForm("note", "text=valid"), http.StatusOK, "secret-1")
}

func TestErrorPageShowsTypedValuesIfFormIsGone(t *testing.T) {
	site := newNoteSite(t, storetest.NewSQLite(t))
	form := site.openNote().fillForm("note", "text=invalid<b>&password=hidden")
	form.Set("row", "3")

	page := site.expectPage("/note", form, http.StatusBadRequest, `<pre class="copy">invalid&lt;b&gt;</pre>`)
	if strings.Contains(page.body, ">hidden<") {
		t.Error("the error page shows the password")
	}
}

func TestStaleFormNeverOverwritesUnseenChange(t *testing.T) {
	site := newNoteSite(t, storetest.NewSQLite(t))
	stalePage := site.openNote()

	site.expectPage("/note", site.openNote().fillForm("note", "text=newer"), http.StatusOK)
	page := site.expectPage("/note", stalePage.fillForm("note", "text=mine&public=on&color=red"), http.StatusConflict,
		`nothing was saved.*>mine</textarea><span class="stored-value">Saved now: newer<`)

	if site.getText() != "newer" {
		t.Errorf("got the text %q after a stale form, expected newer", site.getText())
	}

	site.expectPage("/note", page.fillForm("note", "text=mine"), http.StatusOK, "secret-2")
}

func TestOneOfConcurrentEditsSucceeds(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		site := newNoteSite(t, database)

		var forms []url.Values
		for i := range 4 {
			forms = append(forms, site.openNote().fillForm("note", "text="+strconv.Itoa(i)))
		}

		// This write lets the other requests reach the version check, unless they wait for the lock.
		site.onSave = func(r *httpx.Request) { _ = site.repositories.DB.ProbeWrite(r.Context()) }

		var group sync.WaitGroup
		for _, form := range forms {
			group.Go(func() { site.send(t.Context(), "/note", form) })
		}

		group.Wait()

		if site.saveCount != 1 {
			t.Errorf("got %d saves of one version, expected 1", site.saveCount)
		}
	})
}

func TestTypedTextSurvivesEndedSession(t *testing.T) {
	site := newNoteSite(t, storetest.NewSQLite(t))
	form := site.openNote().fillForm("note", "text=long+text+%26+more")
	site.setState("changed meanwhile", "2")

	page := site.expectPage("/note", form, http.StatusForbidden, "session has ended")
	page = site.expectPage("/sign-in", page.fillForm("sign-in", "password=wrong"), http.StatusForbidden, "session has ended")
	page = site.expectPage("/sign-in", page.fillForm("sign-in", "password=right"), http.StatusOK, "not saved yet.*>long text &amp; more</textarea>")
	site.expectPage("/note", page.fillForm("note", "text=mine"), http.StatusConflict, "Saved now: changed meanwhile")
}

func TestSignInReturnsOnlyToLocalPage(t *testing.T) {
	for path, expected := range map[string]string{
		"/de/note?filter=a+b":             "/de/note?filter=a+b",
		"/sign-in?next=//other.example":   "/en/note",
		`/sign-in?next=/./\other.example`: "/en/note",
	} {
		site := newNoteSite(t, storetest.NewSQLite(t))
		form := site.expectPage(path, nil, http.StatusOK).fillForm("sign-in", "password=right")

		if page := site.expectPage("/sign-in", form, http.StatusOK); page.url != expected {
			t.Errorf("%s: got %s after the sign-in, expected %s", path, page.url, expected)
		}
	}
}

func TestErrorPageLinksToPageOfFormThatIsGone(t *testing.T) {
	site := newNoteSite(t, storetest.NewSQLite(t))
	form := site.openNote().fillForm("note", "text=deleted")
	form.Set("row", "3")

	site.expectPage("/note", form, http.StatusNotFound, "<h1>That did not work.*has changed since", "the note is deleted", `href="/en/note">Back to the page`)

	form.Set("_page", "//other.example")
	site.expectPage("/note", form, http.StatusNotFound, "Go to the home page")
}
