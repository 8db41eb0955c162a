package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// ShopInput is the input of a route with {shop} in its path. Routes with further input embed it.
type ShopInput struct {
	Shop string `path:"shop" doc:"The domain, with or without the www. prefix."`
}

// MemberAuthorizer returns the member of the organization of domain who sent r.
type MemberAuthorizer interface {
	AuthorizeMember(ctx context.Context, r *http.Request, domain string) (ownership.Member, error)
}

type memberContextKey struct{}

// RegisterMemberRoute registers a route that is restricted to members of the organization of the path's {shop}.
// Other clients are rejected before their input is parsed.
func RegisterMemberRoute[Input, Output any](
	a *API, authorizer MemberAuthorizer, limits httpx.Limits, operation huma.Operation,
	handle func(context.Context, ownership.Member, *Input) (*Output, error),
) {
	operation.Security = NewBearerSecurity()
	operation.Middlewares = append(operation.Middlewares, func(humaCtx huma.Context, next func(huma.Context)) {
		humaCtx.SetHeader("Cache-Control", "no-store")

		ctx := humaCtx.Context()
		request := httpx.RequestFromContext(ctx).Request

		member, err := authorizer.AuthorizeMember(ctx, request, humaCtx.Param("shop"))
		if err != nil {
			a.writeProblem(humaCtx, err)
			return
		}

		next(huma.WithValue(humaCtx, memberContextKey{}, member))
	})

	RegisterRoute(a, limits, operation, func(ctx context.Context, input *Input) (*Output, error) {
		member := ctx.Value(memberContextKey{}).(ownership.Member)
		return handle(ctx, member, input)
	})
}

func (a *API) writeProblem(humaCtx huma.Context, err error) {
	problem := a.Server.ResolveProblem(humaCtx.Context(), err)
	for name, values := range problem.Header() {
		humaCtx.SetHeader(name, values[0])
	}

	_ = huma.WriteErr(a.Huma, humaCtx, problem.Status, problem.Error()) // a write error means that the client disconnected
}
