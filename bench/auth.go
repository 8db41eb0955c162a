package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os/exec"
	"strings"
)

// operatorSecret is both the operator password and the metrics token.
const operatorSecret = "only-for-the-benchmark"

func configureSecrets(command *exec.Cmd) {
	command.Env = append(command.Env, "SHOPWREN_OPERATOR_PASSWORD="+operatorSecret, "SHOPWREN_METRICS_TOKEN="+operatorSecret)
}

// operatorTransport adds the headers that /metrics and /mcp require.
type operatorTransport struct {
	base http.RoundTripper
}

func (t operatorTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())

	switch request.URL.Path {
	case "/metrics":
		request.Header.Set("Authorization", "Bearer "+operatorSecret)
	case "/mcp":
		request.Header.Set("Accept", "application/json, text/event-stream")
	}

	return t.base.RoundTrip(request)
}

// memberTransport authenticates each request with a member's token.
type memberTransport struct {
	token string
}

func (t memberTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+t.token)

	return http.DefaultTransport.RoundTrip(request)
}

// signInAsOperator also stops the client from following redirects, so that no sign-in form is measured as a page.
func (s *server) signInAsOperator(ctx context.Context) error {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return err
	}

	s.client.Jar = jar
	s.client.Transport = operatorTransport{base: s.client.Transport}
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

	return s.submitForm(ctx, "/operator/sign-in", "password="+operatorSecret)
}

// submitForm posts a URL-encoded form. It returns an error if the server rejects it or redirects to a sign-in page.
func (s *server) submitForm(ctx context.Context, path, form string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+s.hostPort+path, strings.NewReader(form))
	if err != nil {
		return err
	}

	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")

	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return fmt.Errorf("POST %s: read response: %w", path, err)
	}

	location, _, _ := strings.Cut(response.Header.Get("Location"), "?")
	requiresSignIn := location == "/operator/sign-in" || location == "/organisation"

	if response.StatusCode >= http.StatusBadRequest || requiresSignIn {
		return fmt.Errorf("POST %s: status %d, location %q", path, response.StatusCode, location)
	}

	return nil
}
