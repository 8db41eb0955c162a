package cli_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/cli"
)

func TestMCPOverStandardStreams(t *testing.T) {
	f := newFixture(t)
	seedPriceHistory(t, f.openStore())

	requestReader, requestWriter := io.Pipe()
	responseReader, responseWriter := io.Pipe()

	process := f.newProcess(responseWriter, t.Output())
	process.Stdin = requestReader
	exitStatus := make(chan int, 1)

	go func() {
		defer responseWriter.Close()

		exitStatus <- cli.Run(t.Context(), []string{"mcp"}, process)
	}()

	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: responseReader, Writer: requestWriter}, nil)
	requireNoError(t, err)

	for _, test := range []struct{ tool, arguments, expected string }{
		{"search_catalog", `{"catalog":{"query":"beans"}}`, `"id":"shop.test/guji/guji"`},
		{"get_price_history", `{"id":"shop.test/guji/guji"}`, `"prior_low":"20.00"`},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: test.tool, Arguments: json.RawMessage(test.arguments)})
		if err != nil {
			t.Errorf("call %s: %v", test.tool, err)
			continue
		}

		content, ok := result.Content[0].(*mcp.TextContent)
		if !ok || !strings.Contains(content.Text, test.expected) {
			t.Errorf("call %s: got %+v, expected it to contain %s", test.tool, result.Content[0], test.expected)
		}
	}

	session.Close()

	status := <-exitStatus
	if status != 0 {
		t.Errorf("got status %d after the input ended, expected 0", status)
	}
}
