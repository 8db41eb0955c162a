package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type ownershipHandler struct{ service *ownership.Service }

// RegisterOwnership registers the routes for opting out, claiming a domain and managing its organization.
func RegisterOwnership(a *API, service *ownership.Service) {
	h := ownershipHandler{service: service}
	h.registerProofRoutes(a)
	h.registerOrganizationRoutes(a)
	h.registerMemberRoutes(a)
}

func newOwnershipOperation(id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, Tags: []string{"Owners"}}
}

func (h ownershipHandler) registerProofRoutes(a *API) {
	RegisterRoute(a, httpx.FormLimits,
		newOwnershipOperation("begin-optout", http.MethodPost, "/catalog/optout", "Get a code for opting out"),
		h.newChallengeHandler(ownership.PurposeOptOut))

	RegisterRoute(a, httpx.ExpensiveLimits,
		newOwnershipOperation("finish-optout", http.MethodPost, "/catalog/optout/finish", "Verify the published code and opt out"),
		h.completeOptOut)

	RegisterRoute(a, httpx.FormLimits,
		newOwnershipOperation("begin-claim", http.MethodPost, "/catalog/claim", "Get a code and a secret for claiming a domain"),
		h.newChallengeHandler(ownership.PurposeClaim))

	RegisterRoute(a, httpx.ExpensiveLimits,
		newOwnershipOperation("finish-claim", http.MethodPost, "/catalog/claim/finish", "Verify the published code and claim the domain"),
		h.completeClaim)
}

// ProofOrigin identifies the site of a proof.
type ProofOrigin struct {
	Origin string `json:"origin" maxLength:"2000" doc:"A host name or any URL on the site." example:"shop.example"`
}

// ProofAttempt identifies the site of a proof and the method by which its code was published.
type ProofAttempt struct {
	ProofOrigin
	Method ownership.Method `json:"method" enum:"file,dns,meta"`
}

type claimAttempt struct {
	ProofAttempt
	Secret string `json:"secret"`
	Name   string `json:"name,omitempty" doc:"Your display name, visible to the other members."`
}

type proofChallenge struct {
	Shop      string    `json:"shop"`
	Code      string    `json:"code" doc:"The entire content of the file, or the value of the TXT record."`
	FileURL   string    `json:"file_url"`
	DNSName   *string   `json:"dns_name" doc:"Name of the TXT record. Null for an IP address."`
	MetaTag   string    `json:"meta_tag" doc:"The whole element for the head of the home page."`
	ExpiresAt time.Time `json:"expires_at"`
	Secret    string    `json:"secret,omitempty" doc:"Present for a claim only. Keep it private, and send it to finish the claim."`
}

func (h ownershipHandler) newChallengeHandler(
	purpose ownership.Purpose,
) func(context.Context, *Body[ProofOrigin]) (*Body[proofChallenge], error) {
	return func(ctx context.Context, input *Body[ProofOrigin]) (*Body[proofChallenge], error) {
		target, err := h.service.ResolveTarget(ctx, input.Body.Origin)
		if err != nil {
			return nil, err
		}

		challenge, err := h.service.CreateChallenge(ctx, purpose, target)
		if err != nil {
			return nil, err
		}

		record := proofChallenge{
			Shop:      challenge.Shop,
			Code:      challenge.Code,
			FileURL:   challenge.FileURL(),
			MetaTag:   challenge.MetaTag(),
			DNSName:   model.NilIfZero(challenge.DNSName),
			ExpiresAt: challenge.ExpiresAt,
			Secret:    challenge.Secret,
		}

		return &Body[proofChallenge]{Body: record}, nil
	}
}

type finishedOptOut struct {
	Shop             string `json:"shop"`
	OptedOut         bool   `json:"opted_out"`
	CoversSubdomains bool   `json:"subdomains" doc:"Whether this proof also covers the subdomains."`
}

func (h ownershipHandler) completeOptOut(ctx context.Context, input *Body[ProofAttempt]) (*Body[finishedOptOut], error) {
	target, err := h.service.ResolveTarget(ctx, input.Body.Origin)
	if err != nil {
		return nil, err
	}

	proof, err := h.service.CompleteOptOut(ctx, ownership.VerificationAttempt{Target: target, Method: input.Body.Method})
	if err != nil {
		return nil, err
	}

	record := finishedOptOut{Shop: proof.Shop, OptedOut: true, CoversSubdomains: proof.CoversSubdomains}
	return &Body[finishedOptOut]{Body: record}, nil
}

type memberCredentials struct {
	Shop  string `json:"shop"`
	Token string `json:"token" doc:"The member's bearer token. It is returned only once."`
}

func newCredentialsResponse(credentials ownership.MemberCredentials) *Body[memberCredentials] {
	return &Body[memberCredentials]{Body: memberCredentials{Shop: credentials.Member.Domain, Token: credentials.Token}}
}

func (h ownershipHandler) completeClaim(ctx context.Context, input *Body[claimAttempt]) (*Body[memberCredentials], error) {
	target, err := h.service.ResolveTarget(ctx, input.Body.Origin)
	if err != nil {
		return nil, err
	}

	attempt := ownership.VerificationAttempt{Target: target, Method: input.Body.Method, Secret: input.Body.Secret}

	credentials, err := h.service.CompleteClaim(ctx, attempt, input.Body.Name)
	if err != nil {
		return nil, err
	}

	return newCredentialsResponse(credentials), nil
}
