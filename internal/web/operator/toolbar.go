package operator

import (
	"cmp"
	"context"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/web/httpx"
)

// recentChangeAge is how long the toolbar offers to undo the last change.
const recentChangeAge = 2 * time.Minute

// Section is an entry of the operator's menu.
type Section struct {
	Path  string
	Order int // the menu is sorted by it
	Title func(*httpx.Request) string
	// CountPending, if set, returns the number of things that wait for the operator. Only the overview calls it.
	CountPending func(context.Context) (int, error)
	PendingPath  string // the page that lists them; defaults to Path
}

// AddSection adds a section to the menu.
func (h *AdminHandler) AddSection(section Section) {
	h.sections = append(h.sections, section)
	slices.SortStableFunc(h.sections, func(a, b Section) int { return cmp.Compare(a.Order, b.Order) })
}

// ListSections returns the sections in the order of the menu.
func (h *AdminHandler) ListSections() []Section { return h.sections }

type toolbarView struct {
	Links        []httpx.Link
	CurrentPath  string
	RecentChange *changeRow
}

// ShowToolbar adds the operator's menu to the page that r renders, and makes it private. r must be signed in.
func (h *AdminHandler) ShowToolbar(r *httpx.Request) {
	r.IsPrivate = true
	r.RenderToolbar = func() (template.HTML, error) { return h.renderToolbar(r) }
}

func (h *AdminHandler) renderToolbar(r *httpx.Request) (template.HTML, error) {
	var view toolbarView

	for _, section := range h.sections {
		view.Links = append(view.Links, httpx.Link{Page: section.Path, Text: section.Title(r)})

		isInside := section.Path != OverviewPath && strings.HasPrefix(r.PagePath(), section.Path+"/")
		if isInside || r.PagePath() == section.Path {
			view.CurrentPath = section.Path
		}
	}

	entries, err := h.dependencies.Audit.List(r.Context(), 0, 1)
	if err != nil {
		return "", err
	}

	if len(entries) > 0 && view.CurrentPath != changesPath && r.Now().Sub(entries[0].CreatedAt) < recentChangeAge {
		view.RecentChange = new(newChangeRow(r, entries[0]))
	}

	return h.feature.RenderPartial(r, "changes", "operator-toolbar", view)
}
