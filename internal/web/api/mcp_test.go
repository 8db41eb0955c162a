package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestCatalogToolsOverHTTP(t *testing.T) {
	server := httptest.NewServer(newCatalogFixture(t, 0).handler)
	t.Cleanup(server.Close)

	session := connectMCP(t, server.URL)

	for tool, err := range session.Tools(t.Context(), nil) {
		// Without this hint, clients assume that a tool is destructive.
		if err != nil || tool.Annotations == nil || !tool.Annotations.ReadOnlyHint {
			t.Errorf("%+v is not marked as read-only: %v", tool, err)
		}
	}

	expectToolResult := func(tool, arguments string, patterns ...string) {
		t.Helper()

		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		requireNoError(t, err)

		if result.IsError {
			t.Fatalf("%s %s: got tool error %+v", tool, arguments, result.Content[0])
		}

		content, err := json.Marshal(result.StructuredContent) // sorts the keys
		requireNoError(t, err)
		expectPatterns(t, tool+" "+arguments, string(content), append(patterns, `!Last sentence`)...)
	}

	expectToolResult("search_catalog", `{"meta":{"ucp-agent":{"profile":"https://agent.example/p.json"}},
		"catalog":{"query":"vanila","signals":{},"context":{"address_country":"DE","intent":"gift"},"filters":{"categories":["whey"],"price":{"max":2400}}}}`,
		`"pagination":\{"has_next_page":false,"total_count":1\}`, `"id":"a.test/tub/s"`, `"claimed":false`, `ref=wren`, `"code":"corrected"`,
		`"price_range":\{"max":\{"amount":11000,"currency":"EUR"\},"min":\{"amount":2400,`, `"availability":\{"available":true,"status":"in_stock"\}`,
		`"unit_price":\{"amount":2400,"currency":"EUR","measure":\{"display_text":"kg","scale":6,"unit":"KGM","value":1000000\},`+
			`"reference":\{"display_text":"kg","unit":"KGM","value":1\}`,
		`"code":"affiliate_link"[^}]*"path":"\$.products\[0\]"`, `"capabilities":\{"dev.ucp.shopping.catalog.search":\[\{"version":"2026-08-25"`)

	expectToolResult("search_catalog", `{"catalog":{"sort":"price","context":{"currency":"EUR"},"pagination":{"limit":1}}}`,
		`"cursor":"1","has_next_page":true,"total_count":3`, `Shaker`)
	expectToolResult("search_catalog", `{"catalog":{"sort":"price","context":{"currency":"EUR"},"pagination":{"cursor":"2"}}}`,
		`"has_next_page":false`, `Cocoa`, `!Shaker|unit_price|Ironbark|closed.test`)
	expectToolResult("search_catalog", `{"catalog":{"query":"vanilla 5kg"}}`, `"id":"a.test/tub/l%2F5"`, `/tub\?variant=l%2F5"`, `!a.test/tub/s`)
	expectToolResult("search_catalog", `{"catalog":{"attributes":{"flavor":["vanilla"]},"collapse":true}}`, `"total_count":1\b`)
	expectToolResult("search_catalog", `{"catalog":{"query":"zebra"}}`, `"products":\[\]`)

	for _, test := range []struct{ request, expectedError string }{
		{`{}`, "a query, a filter or a sort"},
		{`{"sort":"price"}`, "EUR, USD"},
		{`{"filters":{"price":{"min":1}}}`, "context.currency"},
		{`{"query":"a","pagination":{"cursor":"x"}}`, "cursor"},
		{`{"context":{"currency":"EUR"},"filters":{"price":{"min":-1}}}`, "negative"},
	} {
		expectToolResult("search_catalog", `{"catalog":`+test.request+`}`, `"status":"error"`, `"severity":"recoverable"`, `"products":\[\]`, test.expectedError)
	}

	expectToolResult("lookup_catalog", `{"catalog":{"ids":["a.test/tub","a.test/tub/s","a.test/tub/l%2F5","a.test/tub","closed.test/1","nonsense"]}}`,
		`"inputs":\[\{"id":"a.test/tub","match":"featured"\},\{"id":"a.test/tub/s","match":"exact"\}\]`, `"list_price":\{"amount":22000`,
		`!price_range.*price_range`, `"code":"not_found","content":"closed.test/1".*"content":"nonsense"`)

	expectToolResult("lookup_catalog", `{"catalog":{"ids":["a.test/tub","us.test/7"],"context":{"currency":"EUR"},"filters":{"price":{"min":10000}}}}`,
		`"title":"5 kg"`, `!"title":"1 kg"|USD`)
	expectToolResult("lookup_catalog", `{"catalog":{"ids":["a.test/tub"],"filters":{"categories":["tea"]}}}`, `"products":\[\]`)
	expectToolResult("lookup_catalog", `{"catalog":{"ids":["a.test/tub"],"context":{"currency":"euro"}}}`, `"status":"error"`, `"products":\[\]`)

	tooManyIDs := json.RawMessage(`{"catalog":{"ids":[` + strings.Repeat(`"a",`, 50) + `"a"]}}`)

	_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "lookup_catalog", Arguments: tooManyIDs})
	if protocolErr, ok := errors.AsType[*jsonrpc.Error](err); !ok || protocolErr.Code != jsonrpc.CodeInvalidParams {
		t.Errorf("51 ids: got %v, expected an invalid params error", err)
	}

	expectToolResult("get_product", `{"catalog":{"id":"a.test/tub"}}`,
		`"other_shops":\[.*"id":"us.test/7/7"`, `"real_discount_percent":20`, `"title":"1 kg".*"title":"5 kg"`)
	expectToolResult("get_product", `{"catalog":{"id":"a.test/tub/l%2F5"}}`, `"title":"5 kg".*"title":"1 kg"`)
	expectToolResult("get_product", `{"catalog":{"id":"a.test/tub","selected":[{"name":"Size","label":"5 kg"}]}}`,
		`"selected":\[\{"label":"5 kg","name":"Size"\}\]`, `"options":\[\{"label":"5 kg","name":"Size"\}\]`, `!"id":"a.test/tub/s"`)
	expectToolResult("get_product", `{"catalog":{"id":"a.test/tub/s","selected":[{"name":"Size","label":"5 kg"}]}}`,
		`"selected":\[\{"label":"1 kg","name":"Size"\}\]`)
	expectToolResult("get_product", `{"catalog":{"id":"a.test/tub","selected":[{"name":"Size","label":"1 kg"},{"name":"Size","label":"5 kg"}]}}`,
		`"code":"invalid"`, `more than once`)
	expectToolResult("get_product", `{"catalog":{"id":"a.test/gone"}}`, `"status":"error"`, `"code":"not_found"`, `!"product`)
	expectToolResult("get_product_group", `{"id":"g1"}`, `"shop":"a.test".*"shop":"us.test"`, `"page_url":"https://all.example/p/`)
	expectToolResult("get_product_group", `{"id":"us.test/7","market":"US"}`, `"price":"19.00"`, `!"shop":"a.test"`)
	expectToolResult("get_price_history", `{"id":"a.test/tub/s"}`, `"price":"30.00".*"price":"24.00"`, `"verdict":"reduced"`)
}

// The specification of the streamable HTTP transport requires these statuses.
func TestMCPRejectsStreamsAndCrossOriginRequests(t *testing.T) {
	f := newCatalogFixture(t, 0)

	for _, test := range []struct {
		method, origin string
		expectedStatus int
	}{
		{http.MethodGet, "", 405},
		{http.MethodDelete, "", 405},
		{http.MethodPost, "https://other.example", 403},
		{http.MethodPost, "", 200},
	} {
		request := newMCPRequest(t, test.method, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
		request.Header.Set("Origin", test.origin)

		response := httptest.NewRecorder()
		f.handler.ServeHTTP(response, request)

		if response.Code != test.expectedStatus {
			t.Errorf("%s from origin %q: got status %d, expected %d: %.200s", test.method, test.origin, response.Code, test.expectedStatus, response.Body)
		}
	}
}

func newMCPRequest(t *testing.T, method, body string) *http.Request {
	request := httptest.NewRequestWithContext(t.Context(), method, "/mcp", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")

	return request
}

func TestBatchedToolCallsCountAgainstRateLimit(t *testing.T) {
	const (
		rateLimit    = 10
		batchSize    = 100
		callTemplate = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"get_price_history","arguments":{"id":"a.test/tub/s"}}}`
	)

	calls := make([]string, batchSize)
	for i := range calls {
		calls[i] = fmt.Sprintf(callTemplate, i+1)
	}

	f := newCatalogFixture(t, rateLimit)
	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, newMCPRequest(t, http.MethodPost, "["+strings.Join(calls, ",")+"]"))

	successCount := strings.Count(response.Body.String(), "structuredContent")
	if successCount < rateLimit || successCount > batchSize/2 {
		t.Errorf("got %d successful calls, expected %d to %d: %.300s", successCount, rateLimit, batchSize/2, response.Body)
	}
}

func sendToolListBatch(t *testing.T, rateLimit, batchSize int) *httptest.ResponseRecorder {
	calls := make([]string, batchSize)
	for i := range calls {
		calls[i] = fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/list"}`, i+1)
	}

	response := httptest.NewRecorder()
	request := newMCPRequest(t, http.MethodPost, "["+strings.Join(calls, ",")+"]")
	newCatalogFixture(t, rateLimit).handler.ServeHTTP(response, request)

	return response
}

func TestEveryBatchedMethodCountsAgainstRateLimit(t *testing.T) {
	const (
		rateLimit = 10
		batchSize = 100
	)

	response := sendToolListBatch(t, rateLimit, batchSize)

	successCount := strings.Count(response.Body.String(), `"tools":`)
	if successCount < rateLimit || successCount > batchSize/2 {
		t.Errorf("got %d successful calls, expected %d to %d", successCount, rateLimit, batchSize/2)
	}
}

func TestOversizedBatchIsRefused(t *testing.T) {
	response := sendToolListBatch(t, 300, 1200)
	if response.Code != http.StatusRequestEntityTooLarge || !strings.Contains(response.Body.String(), "1200 messages") {
		t.Errorf("got status %d, expected 413: %.200s", response.Code, response.Body)
	}
}
