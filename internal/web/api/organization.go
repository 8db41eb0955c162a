package api

import (
	"context"
	"net/http"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const shopPath = "/api/v1/shops/{shop}"

func (h ownershipHandler) registerOrganizationRoutes(a *API) {
	RegisterMemberRoute(a, h.service, httpx.ReadLimits,
		newOwnershipOperation("get-organisation", http.MethodGet, shopPath+"/organisation", "Get the organisation's settings"),
		h.getOrganization)

	RegisterMemberRoute(a, h.service, httpx.FormLimits,
		newOwnershipOperation("change-organisation", http.MethodPatch, shopPath+"/organisation", "Update the description, request delay or feed URL"),
		h.updateOrganization)

	RegisterMemberRoute(a, h.service, httpx.ReadLimits,
		newOwnershipOperation("list-requests", http.MethodGet, shopPath+"/requests", "List the crawler's requests to the site, newest first"),
		h.listRequests)
}

type shopResourceInput struct {
	ShopInput
	ID int64 `path:"id"`
}

type shopBodyInput[Value any] struct {
	ShopInput
	Body Value
}

// mapRecords applies convert to each value. The result is never nil, so that an empty list is not encoded as null.
func mapRecords[Value, Record any](values []Value, convert func(Value) Record) []Record {
	records := make([]Record, len(values))
	for i, value := range values {
		records[i] = convert(value)
	}

	return records
}

type organizationRecord struct {
	Shop                string    `json:"shop"`
	ClaimedAt           time.Time `json:"claimed_at"`
	IsInCatalog         bool      `json:"followed" doc:"Whether the domain is crawled as a shop."`
	Description         *string   `json:"description"`
	RequestDelaySeconds *int      `json:"pace_seconds"`
	FeedURL             *string   `json:"feed"`
}

func (h ownershipHandler) getOrganization(ctx context.Context, member ownership.Member, _ *ShopInput) (*Body[organizationRecord], error) {
	settings, err := h.service.GetSettings(ctx, member)
	if err != nil {
		return nil, err
	}

	record := organizationRecord{
		Shop:                settings.Domain,
		ClaimedAt:           settings.ClaimedAt,
		IsInCatalog:         settings.Shop != nil,
		Description:         model.NilIfZero(settings.Description),
		RequestDelaySeconds: model.NilIfZero(int(settings.RequestDelay.Seconds())),
		FeedURL:             model.NilIfZero(settings.FeedURL()),
	}

	return &Body[organizationRecord]{Body: record}, nil
}

// organizationChange is converted to ownership.SettingsUpdate, so both must have the same fields.
type organizationChange struct {
	Description         *string `json:"description,omitempty" doc:"Plain text. An empty value restores the shop's own description."`
	RequestDelaySeconds *int    `json:"pace_seconds,omitempty" doc:"Minimum delay before each request. 0 restores the default."`
	FeedURL             *string `json:"feed,omitempty" doc:"URL of a Google Merchant feed. An empty value restores crawling the site."`
}

func (h ownershipHandler) updateOrganization(
	ctx context.Context, member ownership.Member, input *shopBodyInput[organizationChange],
) (*Body[organizationRecord], error) {
	if err := h.service.UpdateSettings(ctx, member, ownership.SettingsUpdate(input.Body)); err != nil {
		return nil, err
	}

	return h.getOrganization(ctx, member, nil)
}

type listRequestsInput struct {
	ShopInput
	Before time.Time `query:"before" doc:"The value of next from the previous response."`
	Limit  int       `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

type requestRecord struct {
	RequestedAt time.Time `json:"at"`
	Job         string    `json:"job"`
	URL         string    `json:"url"`
	Path        string    `json:"path"`
	Status      *int      `json:"status" doc:"HTTP status code. Null if no response was received."`
}

func newRequestRecord(request crawlerstore.LoggedRequest) requestRecord {
	return requestRecord{
		RequestedAt: request.SentAt,
		Job:         request.Job,
		URL:         request.URL,
		Path:        request.Path(),
		Status:      model.NilIfZero(request.Status),
	}
}

type requestList struct {
	Requests   []requestRecord `json:"requests"`
	NextCursor *time.Time      `json:"next" doc:"Cursor for older requests. Null on the last page."`
}

func (h ownershipHandler) listRequests(ctx context.Context, member ownership.Member, input *listRequestsInput) (*Body[requestList], error) {
	requests, nextCursor, err := h.service.ListRequests(ctx, member, input.Before, input.Limit)
	if err != nil {
		return nil, err
	}

	list := requestList{Requests: mapRecords(requests, newRequestRecord), NextCursor: model.NilIfZero(nextCursor)}
	return &Body[requestList]{Body: list}, nil
}
