// Package api serves the JSON API, which /openapi.json describes, and the MCP tools at /mcp.
//
// Each feature has a file with one function that calls [RegisterRoute] and [RegisterTool]. Handlers return errors of
// package apperr, which are sent as problem+json or as a tool error. The text of any other error is only logged.
package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// API holds the routes and tools of one server.
type API struct {
	Server *httpx.Server
	Huma   huma.API
	MCP    *mcp.Server
}

// NewBearerSecurity returns the OpenAPI security requirement of an operation that needs a member's token.
func NewBearerSecurity() []map[string][]string { return []map[string][]string{{"bearer": {}}} }

// New registers /openapi.json and /mcp on server.
func New(server *httpx.Server, version string) *API {
	settings := huma.DefaultConfig("Shopwren", version)

	// huma's documentation page loads resources from other hosts, and its schema links trust the Host header.
	settings.DocsPath = ""
	settings.SchemasPath = ""
	settings.CreateHooks = nil

	settings.Transformers = []huma.Transformer{redactErrorValues}
	settings.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"bearer": {Type: "http", Scheme: "bearer"}}
	configureSchemas(&settings)
	configureJSONFormat(&settings)

	a := &API{Server: server, Huma: huma.NewAPI(settings, humaAdapter{server: server})}
	a.registerMCPEndpoint(version)

	return a
}

// ResolveSite returns the site of the request in ctx. Without a request, as for MCP over stdio, it returns the main site.
func (a *API) ResolveSite(ctx context.Context) config.Site {
	if r := httpx.RequestFromContext(ctx); r != nil {
		return r.Site
	}

	return a.Server.Config.MainSite()
}

// BuildAbsoluteURL returns the URL of path on the site of ctx. It returns "" if path is empty or the site's URL is unknown.
func (a *API) BuildAbsoluteURL(ctx context.Context, path string) string {
	if path == "" {
		return ""
	}

	if r := httpx.RequestFromContext(ctx); r != nil {
		return r.BuildAbsoluteURL(path)
	}

	siteURL := a.Server.Config.MainSite().URL
	if siteURL == "" {
		return ""
	}

	return siteURL + path
}

// RegisterRoute registers a JSON route like huma.Register. It applies limits and maps the errors of handle to problem+json.
func RegisterRoute[Input, Output any](
	a *API, limits httpx.Limits, operation huma.Operation, handle func(context.Context, *Input) (*Output, error),
) {
	operation.Metadata = map[string]any{limitsMetadataKey: limits}
	operation.MaxBodyBytes = limits.MaxBodyBytes

	huma.Register(a.Huma, operation, func(ctx context.Context, input *Input) (*Output, error) {
		output, err := handle(ctx, input)
		if err != nil {
			problem := a.Server.ResolveProblem(ctx, err)
			return nil, huma.ErrorWithHeaders(huma.NewError(problem.Status, problem.Error()), problem.Header())
		}

		return output, nil
	})

	markPointersNullable(a.Huma.OpenAPI().Components.Schemas, reflect.TypeFor[Output](), map[reflect.Type]bool{})
}

// Body is the input or output of a route that has only a JSON body.
type Body[Value any] struct{ Body Value }

// redactErrorValues prevents huma from echoing an invalid request body, which may contain a secret.
func redactErrorValues(_ huma.Context, _ string, body any) (any, error) {
	if problem, ok := body.(*huma.ErrorModel); ok {
		for _, detail := range problem.Errors {
			if detail != nil {
				detail.Value = nil
			}
		}
	}

	return body, nil
}

const limitsMetadataKey = "limits"

// humaAdapter registers huma's operations on an httpx.Server.
type humaAdapter struct{ server *httpx.Server }

func (a humaAdapter) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.server.ServeHTTP(w, r) }

func (a humaAdapter) Handle(operation *huma.Operation, handle func(huma.Context)) {
	limits, ok := operation.Metadata[limitsMetadataKey].(httpx.Limits)
	if !ok {
		limits = httpx.ReadLimits
	}

	a.server.Handle(operation.Method+" "+operation.Path, limits, func(r *httpx.Request) error {
		handle(humago.NewContext(operation, r.Request, r.Writer))
		return nil
	})
}
