package api_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/web/api"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type echoMessage struct {
	Word string `json:"word" maxLength:"8"`
}

func startEchoServer(t *testing.T) string {
	settings := config.Default()
	settings.RateLimit = 200
	a := api.New(httpx.New(httpx.Options{Config: &settings}), "1")

	echo := func(ctx context.Context, input echoMessage) (echoMessage, error) {
		switch input.Word {
		case "missing":
			return input, apperr.NotFound.Errorf("there is no such word")
		case "broken":
			return input, errors.New("s3cret")
		case "panic":
			panic("s3cret")
		}

		return echoMessage{Word: input.Word + " at " + a.ResolveSite(ctx).Title}, nil
	}

	api.RegisterRoute(a, httpx.ReadLimits, huma.Operation{OperationID: "echo", Method: http.MethodPost, Path: "/api/v1/echo"},
		func(ctx context.Context, input *api.Body[echoMessage]) (*api.Body[echoMessage], error) {
			output, err := echo(ctx, input.Body)
			return &api.Body[echoMessage]{Body: output}, err
		})

	api.RegisterTool(a, httpx.ExpensiveLimits, &mcp.Tool{Name: "echo"}, echo)
	server := httptest.NewServer(a.Server)
	t.Cleanup(server.Close)

	return server.URL
}

// connectMCP opens a client session with the MCP endpoint of the test server at baseURL.
func connectMCP(t *testing.T, baseURL string) *mcp.ClientSession {
	t.Helper()

	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)

	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: baseURL + "/mcp"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })

	return session
}

func TestRouteErrorsUseProblemJSONWithoutSecrets(t *testing.T) {
	baseURL := startEchoServer(t)

	for word, expectedStatus := range map[string]int{
		"hello":                     200,
		"missing":                   404,
		"broken":                    500,
		"panic":                     500,
		"a long s3cret":             422,
		strings.Repeat("a", 70_000): 413,
	} {
		response, err := http.Post(baseURL+"/api/v1/echo", "application/json", strings.NewReader(`{"word":"`+word+`"}`))
		if err != nil {
			t.Fatal(err)
		}

		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()

		isProblem := response.Header.Get("Content-Type") == "application/problem+json"
		if response.StatusCode != expectedStatus || isProblem == (expectedStatus == 200) || strings.Contains(string(body), "s3cret") {
			t.Errorf("%.20s: got %d %v %s, expected status %d without the secret", word, response.StatusCode, response.Header, body, expectedStatus)
		}
	}
}

func TestToolsHideInternalErrorsAndAreRateLimited(t *testing.T) {
	session := connectMCP(t, startEchoServer(t))

	callEcho := func(word string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Arguments: echoMessage{Word: word}})
		if err != nil {
			t.Fatal(err)
		}

		return result.Content[0].(*mcp.TextContent).Text
	}

	for word, expected := range map[string]string{
		"hello":   "hello at Shopwren",
		"missing": "no such word",
		"broken":  "operator's log",
		"panic":   "operator's log",
	} {
		if got := callEcho(word); !strings.Contains(got, expected) {
			t.Errorf("%s: got %q, expected it to contain %q", word, got, expected)
		}
	}

	for range 50 {
		if strings.Contains(callEcho("hello"), "6 such requests a minute") {
			return
		}
	}

	t.Error("a tool with ExpensiveLimits was not rate limited after 50 calls")
}
