package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/cputime"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// maxBatchMessages bounds the cost of decoding and refusing a batch, which precedes every rate limit.
const maxBatchMessages = 100

// messageCountKey is the context key for the number of MCP messages that one HTTP request has delivered.
type messageCountKey struct{}

// checkBatchSize refuses a JSON-RPC batch of more than maxBatchMessages. It leaves the body readable.
func checkBatchSize(r *httpx.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}

	r.Body = io.NopCloser(bytes.NewReader(body))

	// A body that is not an array is a single message, or is refused by the SDK.
	var messages []json.RawMessage
	_ = json.Unmarshal(body, &messages)

	if len(messages) > maxBatchMessages {
		detail := fmt.Sprintf("the batch has %d messages; the limit is %d", len(messages), maxBatchMessages)
		return &httpx.Problem{Status: http.StatusRequestEntityTooLarge, Detail: detail}
	}

	return nil
}

// limitMessages counts each message of an HTTP request as a read, and charges its CPU time to the client.
func limitMessages(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		messageCount, isHTTPRequest := ctx.Value(messageCountKey{}).(*atomic.Int32)

		// The HTTP request itself was counted for the first message.
		if isHTTPRequest && messageCount.Add(1) > 1 {
			if err := httpx.RequestFromContext(ctx).ConsumeRateLimit(httpx.ReadLimits); err != nil {
				return nil, err
			}
		}

		var result mcp.Result
		var err error

		// The SDK handles each message in a goroutine of its own.
		cputime.GetRecorder(ctx).Measure(func() { result, err = next(ctx, method, request) })

		return result, err
	}
}

// consumeToolRateLimit counts a tool call against limits, unless limitMessages has done so.
func consumeToolRateLimit(ctx context.Context, limits httpx.Limits) error {
	isHTTPRequest := ctx.Value(messageCountKey{}) != nil
	if !isHTTPRequest || limits == httpx.ReadLimits {
		return nil
	}

	return httpx.RequestFromContext(ctx).ConsumeRateLimit(limits)
}
