package domains

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type importView struct {
	formatter
	MaxRowCount int
	Counts      []importCount
	Rows        []importRowView
}

type importCount struct {
	Status assess.ImportStatus
	Count  int
}

type importRowView struct {
	assess.ImportRow
	Text          string // of a row without a domain
	Reason        string
	HasAssessment bool
}

func showImportForm(r *httpx.Request) error {
	return r.Render("import", importView{MaxRowCount: assess.MaxImportRows})
}

func (h *handler) importDomains(r *httpx.Request) error {
	var list io.Reader = strings.NewReader(assess.SplitPastedList(r.PostFormValue("domains")))

	file, _, err := r.FormFile("file")
	if err == nil {
		defer file.Close()

		list = file
	} else if !errors.Is(err, http.ErrMissingFile) && !errors.Is(err, http.ErrNotMultipart) {
		return err
	}

	rows, err := h.assessor.ImportDomains(r.Context(), list)
	if err != nil {
		return err
	}

	view := importView{language: r.Locale, MaxRowCount: assess.MaxImportRows}
	countByStatus := map[assess.ImportStatus]int{}

	for _, row := range rows {
		countByStatus[row.Status]++
		view.Rows = append(view.Rows, newImportRowView(r, row))
	}

	for status, count := range countByStatus {
		view.Counts = append(view.Counts, importCount{Status: status, Count: count})
	}

	slices.SortFunc(view.Counts, func(a, b importCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Status, b.Status)) })

	return r.Render("import", view)
}

func newImportRowView(r *httpx.Request, row assess.ImportRow) importRowView {
	const maxTextLength = 200

	view := importRowView{ImportRow: row, HasAssessment: row.Status == assess.ImportFresh || row.Status == assess.ImportRequeued}
	if row.Domain == "" {
		text := []rune(model.SanitizeLine(strings.Join(row.Cells, " ")))
		view.Text = string(text[:min(len(text), maxTextLength)])

		if len(text) > maxTextLength {
			view.Text += "…"
		}
	}

	if row.Err != nil {
		view.Reason = r.LocalizeError(row.Err)
	}

	return view
}
