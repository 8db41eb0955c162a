package api

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

func (a *API) registerMCPEndpoint(version string) {
	implementation := &mcp.Implementation{Name: "shopwren", Version: version}
	a.MCP = mcp.NewServer(implementation, &mcp.ServerOptions{Instructions: agentInstructions})
	a.MCP.AddReceivingMiddleware(limitMessages)

	// The SDK protects a server on loopback against DNS rebinding by rejecting other host names.
	// That would also reject requests to a public installation behind a reverse proxy on the same machine.
	localHandler := a.newMCPHandler(false)
	publicHandler := a.newMCPHandler(true)

	limits := httpx.ReadLimits
	limits.Timeout = httpx.ExpensiveLimits.Timeout // each tool applies its own timeout

	a.Server.Handle("POST /mcp", limits, func(r *httpx.Request) error {
		handler := localHandler
		if r.Site.URL != "" {
			handler = publicHandler
		}

		if err := checkBatchSize(r); err != nil {
			return err
		}

		ctx := context.WithValue(r.Context(), messageCountKey{}, new(atomic.Int32))
		handler.ServeHTTP(r.Writer, r.WithContext(ctx))

		return nil
	})
}

func (a *API) newMCPHandler(disableLocalhostProtection bool) http.Handler {
	getServer := func(*http.Request) *mcp.Server { return a.MCP }

	return mcp.NewStreamableHTTPHandler(getServer, &mcp.StreamableHTTPOptions{
		Stateless:                    true,
		JSONResponse:                 true,
		DisableLocalhostProtection:   disableLocalhostProtection,
		PropagateRequestCancellation: true,
	})
}

// RegisterTool registers an MCP tool whose schemas are derived from its Go types, like mcp.AddTool.
// It applies limits and recovers panics. A *jsonrpc.Error from handle is sent as a protocol error.
func RegisterTool[Input, Output any](a *API, limits httpx.Limits, tool *mcp.Tool, handle func(context.Context, Input) (Output, error)) {
	mcp.AddTool(a.MCP, tool, func(ctx context.Context, _ *mcp.CallToolRequest, input Input) (*mcp.CallToolResult, Output, error) {
		ctx, cancel := context.WithTimeout(ctx, limits.Timeout)
		defer cancel()

		var output Output

		err := apperr.RunWithRecover(func() error {
			err := consumeToolRateLimit(ctx, limits)
			if err != nil {
				return err
			}

			output, err = handle(ctx, input)
			return err
		})
		if protocolErr, ok := errors.AsType[*jsonrpc.Error](err); ok {
			return nil, output, protocolErr
		}

		if err != nil {
			return nil, output, a.Server.ResolveProblem(ctx, err)
		}

		return nil, output, nil
	})
}
