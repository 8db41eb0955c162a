// Package ucp serves the catalog through the MCP tools of the Universal Commerce Protocol (UCP),
// and publishes the UCP profile at /.well-known/ucp.
//
// Every agent has the same two read-only capabilities, so an agent's own profile is never fetched.
package ucp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/web/api"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const (
	protocolVersion  = "2026-08-25"
	specBaseURL      = "https://ucp.dev/" + protocolVersion
	searchCapability = "dev.ucp.shopping.catalog.search"
	lookupCapability = "dev.ucp.shopping.catalog.lookup"
)

// Register registers the three UCP tools and the profile route.
func Register(a *api.API, listings *listing.Service) {
	registerTool(a, listings, searchCapability, (*toolCall).searchCatalog, "search_catalog",
		"Search the products of all listed shops. Each result includes its best-matching variant. "+
			"Amounts are in minor currency units, such as cents.")

	registerTool(a, listings, lookupCapability, (*toolCall).lookupCatalog, "lookup_catalog",
		"Get the current price and stock of several products or variants by id.")
	registerTool(a, listings, lookupCapability, (*toolCall).getProduct, "get_product",
		"Get one product with all its variants, its nutrition facts, and offers of the same product in other shops.")

	a.Server.Handle("GET /.well-known/ucp", httpx.StaticLimits, serveProfile)
}

type protocolMetadata struct {
	Version      string                        `json:"version"`
	Status       string                        `json:"status,omitempty"`
	Capabilities map[string][]entityDescriptor `json:"capabilities"`

	// These fields are set only in the profile.
	Services        map[string][]entityDescriptor `json:"services,omitzero"`
	PaymentHandlers map[string][]entityDescriptor `json:"payment_handlers,omitzero"`
}

type entityDescriptor struct {
	Version   string `json:"version"`
	Spec      string `json:"spec,omitempty"`
	Schema    string `json:"schema,omitempty"`
	Transport string `json:"transport,omitempty"`
	Endpoint  string `json:"endpoint,omitempty"`
}

func serveProfile(r *httpx.Request) error {
	if r.Site.DisableAPI {
		return apperr.NotFound
	}

	shoppingService := entityDescriptor{
		Version:   protocolVersion,
		Spec:      specBaseURL + "/specification/overview",
		Schema:    specBaseURL + "/services/shopping/mcp.openrpc.json",
		Transport: "mcp",
		Endpoint:  r.BuildAbsoluteURL("/mcp"),
	}

	metadata := protocolMetadata{
		Version: protocolVersion,
		Capabilities: map[string][]entityDescriptor{
			searchCapability: {describeCatalogCapability("search")},
			lookupCapability: {describeCatalogCapability("lookup")},
		},
		Services:        map[string][]entityDescriptor{"dev.ucp.shopping": {shoppingService}},
		PaymentHandlers: map[string][]entityDescriptor{},
	}

	profile, err := json.Marshal(toolResponse{UCP: metadata})
	if err != nil {
		return fmt.Errorf("encode UCP profile: %w", err)
	}

	r.Writer.Header().Set("Cache-Control", "public, max-age=3600")
	return r.SendBody("application/json", profile)
}

func describeCatalogCapability(name string) entityDescriptor {
	return entityDescriptor{
		Version: protocolVersion,
		Spec:    specBaseURL + "/specification/shopping/catalog/" + name,
		Schema:  specBaseURL + "/schemas/shopping/catalog_" + name + ".json",
	}
}

type toolArguments[Request any] struct {
	Meta    any     `json:"meta,omitempty" jsonschema:"optional UCP metadata"`
	Catalog Request `json:"catalog"`
}

type toolResponse struct {
	UCP        protocolMetadata `json:"ucp"`
	Products   []*product       `json:"products,omitzero"`
	Product    *product         `json:"product,omitempty"`
	Pagination *pagination      `json:"pagination,omitempty"`
	Messages   []message        `json:"messages,omitempty"`
}

type message struct {
	Type         string `json:"type"`
	Code         string `json:"code"`
	Content      string `json:"content"`
	Severity     string `json:"severity,omitempty"`
	Path         string `json:"path,omitempty"`
	Presentation string `json:"presentation,omitempty"`
}

// toolCall holds the state of one tool invocation and accumulates its response.
type toolCall struct {
	toolResponse
	siteView         *listing.SiteView
	buildAbsoluteURL func(path string) string
}

func (c *toolCall) addMessage(messageType, code, content string) {
	c.Messages = append(c.Messages, message{Type: messageType, Code: code, Content: content})
}

func registerTool[Request any](
	a *api.API, listings *listing.Service, capability string,
	handle func(*toolCall, context.Context, *Request) error, name, description string,
) {
	tool := &mcp.Tool{
		Name:        name,
		Description: description,
		InputSchema: buildPermissiveSchema[toolArguments[Request]](),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}

	api.RegisterTool(a, httpx.ReadLimits, tool, func(ctx context.Context, arguments toolArguments[Request]) (any, error) {
		siteView, err := listings.NewAPIView(a.ResolveSite(ctx), "")
		if err != nil {
			return nil, err
		}

		call := &toolCall{
			siteView:         siteView,
			buildAbsoluteURL: func(path string) string { return a.BuildAbsoluteURL(ctx, path) },
		}

		call.UCP = protocolMetadata{
			Version:      protocolVersion,
			Capabilities: map[string][]entityDescriptor{capability: {{Version: protocolVersion}}},
		}

		err = handle(call, ctx, &arguments.Catalog)

		switch {
		case errors.Is(err, apperr.NotFound):
			call.setError("not_found", "unrecoverable", err)
		case errors.Is(err, apperr.Invalid):
			call.setError("invalid", "recoverable", err)
		case err != nil:
			return nil, err // reported by the MCP transport
		}

		return call.toolResponse, nil
	})
}

// setError replaces the response with a UCP error response. A non-nil product list is kept as an empty one.
func (c *toolCall) setError(code, severity string, err error) {
	c.UCP.Status = "error"
	c.toolResponse = toolResponse{
		UCP:      c.UCP,
		Products: c.Products[:0],
		Messages: []message{{Type: "error", Code: code, Content: err.Error(), Severity: severity}},
	}
}

// buildPermissiveSchema returns the schema of Value with additional properties allowed,
// because UCP defines many optional request fields that this server ignores.
func buildPermissiveSchema[Value any]() *jsonschema.Schema {
	schema, err := jsonschema.For[Value](nil)
	if err != nil {
		panic(err)
	}

	allowAdditionalProperties(schema)
	return schema
}

func allowAdditionalProperties(schema *jsonschema.Schema) {
	schema.AdditionalProperties = nil
	for _, property := range schema.Properties {
		allowAdditionalProperties(property)
	}
}
