//go:build long

package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// sendRawRequest writes request to a new connection, and reads until the server closes it.
// It returns the response's status, or 0 if there is no response.
func sendRawRequest(t *testing.T, baseURL, request string) int {
	connection, err := net.Dial("tcp", strings.TrimPrefix(baseURL, "http://"))
	if err != nil {
		t.Error(err)
		return 0
	}
	defer connection.Close()

	_ = connection.SetDeadline(time.Now().Add(waitTimeout))
	_, _ = io.WriteString(connection, request)

	rawResponse, err := io.ReadAll(connection)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the connection is still open %s after %.100q", waitTimeout, request)
	}

	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(rawResponse)), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()

	return response.StatusCode
}

// formatRequestHeader returns a request that declares a body of contentLength bytes, without the body.
func formatRequestHeader(route httpRoute, clientIP string, contentLength int) string {
	const format = "%s %s HTTP/1.1\r\n" +
		"Host: bot.example\r\n" +
		"X-Forwarded-For: %s\r\n" +
		"Content-Type: application/x-www-form-urlencoded\r\n" +
		"Content-Length: %d\r\n\r\n"

	return fmt.Sprintf(format, route.method, route.path, clientIP, contentLength)
}

// isRateLimited reports whether repeated requests from clientIP lead to status 429 with a Retry-After header.
func (f *fixture) isRateLimited(method, requestURL, clientIP string) bool {
	const maxRequestCount = 100

	for range maxRequestCount {
		response, _ := f.sendRequest(method, requestURL, "", "X-Forwarded-For", clientIP)
		if response.StatusCode == http.StatusTooManyRequests {
			return response.Header.Get("Retry-After") != ""
		}
	}

	return false
}

func TestEveryRouteEnforcesLimitsAndRejectsCrossSiteRequests(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	configPath := f.writeFile("server.toml", "rate_limit = 1\noperator_password = 'a long password'\n[web]\ntrusted_proxies = ['127.0.0.1']\n")
	server, baseURL := f.startServer("--config", configPath)

	// Each check uses a new client IP, so that it does not consume another check's rate limit.
	clientCount := 0
	newClientIP := func() string {
		clientCount++
		return fmt.Sprintf("2001:db8:%x::1", clientCount)
	}

	// These take a list, a robots.txt, or a form that lacked a session.
	largeBodyPaths := []string{"/bot/robots", "/operator/sign-in", "/operator/shops", "/operator/review/import"}

	var rawRequests sync.WaitGroup

	for _, route := range listRoutes(t, "1") {
		assertStatus := func(expectedStatus int, query string, headers ...string) {
			t.Helper()

			headers = append(headers, "X-Forwarded-For", newClientIP())

			response, _ := f.sendRequest(route.method, baseURL+route.path+query, "", headers...)
			if response.StatusCode != expectedStatus {
				t.Errorf("%v with headers %q: got %s, expected %d", route, headers, response.Status, expectedStatus)
			}
		}

		assertStatus(http.StatusRequestURITooLong, "?q="+strings.Repeat("a", 8<<10))

		if route.method != http.MethodGet {
			assertStatus(http.StatusForbidden, "", "Sec-Fetch-Site", "cross-site")
			assertStatus(http.StatusForbidden, "", "Origin", "https://other.example")
		}

		if !f.isRateLimited(route.method, baseURL+route.path, newClientIP()) {
			t.Errorf("%v has no rate limit", route)
		}

		oversizedMiB := 2
		if slices.Contains(largeBodyPaths, route.path) {
			oversizedMiB = 9
		}

		oversizedRequest := formatRequestHeader(route, newClientIP(), oversizedMiB<<20)
		stalledRequest := formatRequestHeader(route, newClientIP(), 10)

		rawRequests.Go(func() {
			status := sendRawRequest(t, baseURL, oversizedRequest)
			if status != http.StatusRequestEntityTooLarge {
				t.Errorf("%v with a body of %d MiB: got %d, expected 413", route, oversizedMiB, status)
			}

			sendRawRequest(t, baseURL, stalledRequest)
		})
	}

	oversizedHeader := "GET / HTTP/1.1\r\nHost: bot.example\r\nCookie: " + strings.Repeat("a", 70<<10) + "\r\n\r\n"

	status := sendRawRequest(t, baseURL, oversizedHeader)
	if status != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("headers of 70 KiB: got %d, expected 431", status)
	}

	sendRawRequest(t, baseURL, "GET / HTTP/1.1\r\n") // an incomplete header must time out

	rawRequests.Wait()
	f.stop(server)

	log := server.stderr.String()
	if strings.Contains(log, "level=ERROR") {
		t.Errorf("the server logged an error:\n%s", log)
	}
}
