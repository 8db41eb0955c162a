package server

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestGracefulShutdownCompletesActiveRequest(t *testing.T) {
	listener, err := Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}

	if _, err := Listen(t.Context(), listener.Addr().String()); err == nil || !strings.Contains(err.Error(), "another program") {
		t.Errorf("listening on a port in use returned %v, expected an error that names the cause", err)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stop()
		if r.Context().Err() == nil {
			_, _ = io.WriteString(w, "complete")
		}
	})

	serveResult := make(chan error)
	go func() {
		serveResult <- NewServeFunc(nil)(ctx, listener, handler, slog.New(slog.DiscardHandler))
	}()

	response, err := http.Get("http://" + listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()

	body, _ := io.ReadAll(response.Body)
	if string(body) != "complete" {
		t.Errorf("got body %q, expected %q", body, "complete")
	}

	if err := <-serveResult; err != nil {
		t.Error(err)
	}
}

func TestHTTPSRedirectTargetsOnlyConfiguredHosts(t *testing.T) {
	for requestURL, expected := range map[string]string{
		"http://TEA.example:80/a%2Fb?q=1": "https://tea.example/a%2Fb?q=1",
		"http://other.example/":           "https://all.example/",
	} {
		response := httptest.NewRecorder()
		handler := newHTTPSRedirectHandler([]string{"all.example", "tea.example"})
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, requestURL, nil))

		if got := response.Header().Get("Location"); got != expected {
			t.Errorf("%s redirects to %s, expected %s", requestURL, got, expected)
		}
	}
}
