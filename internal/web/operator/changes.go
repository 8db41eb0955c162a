package operator

import (
	"strconv"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const (
	changesPath    = "/operator/changes"
	changesPerPage = 50
)

type changeListView struct {
	Rows          []changeRow
	OlderPath     string // empty on the last page
	RetentionDays int
}

type changeRow struct {
	audit.Entry
	Title string
}

func newChangeRow(r *httpx.Request, entry audit.Entry) changeRow {
	return changeRow{Entry: entry, Title: audit.DescribeAction(r.Locale, entry.Action)}
}

func (h *AdminHandler) registerChangeLog() {
	h.AddSection(Section{Path: changesPath, Order: 90, Title: func(r *httpx.Request) string { return h.feature.T(r, "changes.title") }})
	h.feature.HandlePage("GET "+changesPath, httpx.OperatorLimits, h.RequireSession(h.showChanges))
	h.feature.HandlePage("POST "+changesPath+"/{id}/undo", httpx.OperatorLimits, h.RequireSession(h.undoChange))
}

func (h *AdminHandler) showChanges(r *httpx.Request) error {
	beforeID, _ := strconv.ParseInt(r.URL.Query().Get("before"), 10, 64)

	entries, err := h.dependencies.Audit.List(r.Context(), beforeID, changesPerPage+1)
	if err != nil {
		return err
	}

	view := changeListView{RetentionDays: audit.RetentionDays}
	if len(entries) > changesPerPage {
		entries = entries[:changesPerPage]
		view.OlderPath = changesPath + "?before=" + strconv.FormatInt(entries[changesPerPage-1].ID, 10)
	}

	for _, entry := range entries {
		view.Rows = append(view.Rows, newChangeRow(r, entry))
	}

	return r.Render("changes", view)
}

func (h *AdminHandler) undoChange(r *httpx.Request) error {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return apperr.NotFound
	}

	if _, err := h.dependencies.Audit.Undo(r.Context(), id); err != nil {
		return err
	}

	return r.RedirectToFormPage(changesPath)
}
