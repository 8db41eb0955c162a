// Package queue serves the review queue to the operator.
package queue

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/review"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/operator"
)

//go:embed pages parts messages assets
var files embed.FS

var messageCatalog = locale.Register("queue", files)

const (
	queuePath      = "/operator/queue"
	menuOrder      = 10
	entriesPerPage = 20
	cursorFormat   = "%d-%d"
)

type handler struct {
	service *review.Service
}

// Register adds the review queue to server and to the operator's menu.
func Register(server *httpx.Server, admin *operator.AdminHandler, service *review.Service) {
	h := &handler{service: service}

	feature := server.NewFeature(files, messageCatalog)
	feature.HandlePage("GET "+queuePath, httpx.OperatorLimits, admin.RequireSession(h.showQueue))
	feature.HandlePage("POST "+queuePath, httpx.OperatorLimits, admin.RequireSession(h.applyDecision))

	admin.AddSection(operator.Section{
		Path:         queuePath,
		Order:        menuOrder,
		Title:        func(r *httpx.Request) string { return feature.T(r, "queue.menu") },
		CountPending: service.CountOpen,
	})
}

type queueView struct {
	Filter        review.Filter
	Collections   []string
	KindLinks     []kindLink
	Entries       []entryView
	SharedEntry   *entryView // set if all entries have one kind, so that a selection can get one value
	FirstPath     string     // empty on the first page
	NextPath      string     // empty on the last page
	IsUnfiltered  bool
	IsUnknownShop bool
	CanAccept     bool // any of the entries
}

type kindLink struct {
	Path, Text string
	Count      int
	IsCurrent  bool
}

func parseFilter(query url.Values) review.Filter {
	filter := review.Filter{
		Kind:       model.ReviewKind(query.Get("kind")),
		Collection: query.Get("collection"),
		Shop:       strings.TrimSpace(query.Get("shop")),
	}

	if shopURL, err := model.ParseShopURL(filter.Shop); err == nil {
		filter.Shop = shopURL.Name
	}

	return filter
}

// parseCursor returns the start of the queue for invalid text.
func parseCursor(text string) review.Cursor {
	var priority int32
	var id int64

	if _, err := fmt.Sscanf(text, cursorFormat, &priority, &id); err != nil {
		return review.Cursor{}
	}

	return review.Cursor{Priority: int(priority), ID: id}
}

func buildQueuePath(filter review.Filter, after review.Cursor) string {
	query := url.Values{}
	for name, value := range map[string]string{"kind": string(filter.Kind), "collection": filter.Collection, "shop": filter.Shop} {
		if value != "" {
			query.Set(name, value)
		}
	}

	if after != (review.Cursor{}) {
		query.Set("after", fmt.Sprintf(cursorFormat, after.Priority, after.ID))
	}

	return strings.TrimSuffix(queuePath+"?"+query.Encode(), "?")
}

func (h *handler) showQueue(r *httpx.Request) error {
	filter := parseFilter(r.URL.Query())
	after := parseCursor(r.URL.Query().Get("after"))

	page, err := h.service.GetPage(r.Context(), filter, after, entriesPerPage)

	isUnknownShop := errors.Is(err, db.ErrNotFound)
	if err != nil && !isUnknownShop {
		return err
	}

	if len(page.Entries) == 0 && after != (review.Cursor{}) {
		return r.Redirect(buildQueuePath(filter, review.Cursor{}))
	}

	view := queueView{Filter: filter, IsUnfiltered: filter == review.Filter{}, KindLinks: buildKindLinks(r, filter, page.CountsByKind)}
	view.IsUnknownShop = isUnknownShop

	view.Collections, err = h.service.ListCollections(r.Context())
	if err != nil {
		return err
	}

	if after != (review.Cursor{}) {
		view.FirstPath = buildQueuePath(filter, review.Cursor{})
	}

	if page.Next != (review.Cursor{}) {
		view.NextPath = buildQueuePath(filter, page.Next)
	}

	hasOneKind := len(page.Entries) > 0
	for i := range page.Entries {
		entry := &page.Entries[i]
		view.Entries = append(view.Entries, newEntryView(r, entry))
		view.CanAccept = view.CanAccept || entry.CanAccept()
		hasOneKind = hasOneKind && entry.Kind == page.Entries[0].Kind && entry.Field() == page.Entries[0].Field()
	}

	if hasOneKind {
		view.SharedEntry = &view.Entries[0]
	}

	return r.Render("queue", view)
}

// buildKindLinks returns the link to all kinds, followed by those that have entries or are selected.
func buildKindLinks(r *httpx.Request, filter review.Filter, countsByKind map[model.ReviewKind]int) []kindLink {
	newLink := func(kind model.ReviewKind, text string) kindLink {
		path := buildQueuePath(review.Filter{Kind: kind, Collection: filter.Collection, Shop: filter.Shop}, review.Cursor{})
		return kindLink{Path: path, Text: text, Count: countsByKind[kind], IsCurrent: kind == filter.Kind}
	}

	links := []kindLink{newLink("", r.T("queue.all"))}
	for _, kind := range review.Kinds {
		if countsByKind[kind] > 0 || kind == filter.Kind {
			links = append(links, newLink(kind, r.T("kind."+string(kind))))
			links[0].Count += countsByKind[kind]
		}
	}

	return links
}

// applyDecision reads a form whose button names an action, or else whose button or field holds a value.
func (h *handler) applyDecision(r *httpx.Request) error {
	if len(r.PostForm["entry"]) == 0 {
		return r.NewError(apperr.Invalid, "invalid.selection")
	}

	var field model.CorrectionField

	decision := review.Decision{
		Action: review.Action(cmp.Or(r.PostFormValue("decision"), string(review.SetValue))),
		CheckEntries: func(entries []review.Entry) error {
			field = entries[0].Field()
			return checkUnchanged(r, entries)
		},
	}

	if decision.Action == review.SetValue {
		decision.Value = cmp.Or(r.PostFormValue("choice"), r.PostFormValue("value"))
	}

	for _, text := range r.PostForm["entry"] {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return apperr.Invalid.Errorf("%q is not the number of a review entry", text)
		}

		decision.EntryIDs = append(decision.EntryIDs, id)
	}

	if _, err := h.service.Decide(r.Context(), decision); err != nil {
		return localizeDecisionError(r, err, field)
	}

	return r.RedirectToFormPage(queuePath)
}

// localizeDecisionError returns any error that the operator did not cause unchanged. field is that of the entries.
func localizeDecisionError(r *httpx.Request, err error, field model.CorrectionField) error {
	switch {
	case errors.Is(err, enrich.ErrInvalidCorrection):
		return r.NewError(apperr.Invalid, "invalid."+string(field))
	case errors.Is(err, review.ErrInapplicableAction):
		return r.NewError(apperr.Invalid, "invalid.action")
	case errors.Is(err, apperr.NotFound):
		return r.NewError(apperr.NotFound, "invalid.outdated")
	default:
		return err
	}
}

// checkUnchanged refuses to replace a decision or a quantity that the page did not show.
func checkUnchanged(r *httpx.Request, entries []review.Entry) error {
	for _, entry := range entries {
		if entry.Status != model.ReviewOpen {
			return r.NewError(apperr.Conflict, "invalid.outdated")
		}
	}

	return r.CheckFormVersion(entries[0].Subject.Facts.Quantity)
}
