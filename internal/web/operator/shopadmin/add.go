package shopadmin

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/extract/tabular"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const maxRowTextLength = 200

var badgeClassByOutcome = map[shops.RowOutcome]string{shops.RowAdded: "good", shops.RowRestored: "good", shops.RowInvalid: "bad"}

type addedListView struct {
	Counts []outcomeCount
	Rows   []addedRow // the invalid ones first
}

type outcomeCount struct {
	Label, BadgeClass string
	Count             int
}

type addedRow struct {
	shops.RowResult
	Label, BadgeClass string
	Text              string // of a row without a shop
	Reason            string
}

// addShops adds the valid rows of the uploaded file and of the pasted text, and shows the result of each row.
func (h handler) addShops(r *httpx.Request) error {
	entries, err := readSubmittedLists(r)
	if err != nil {
		return err
	}

	if len(entries) == 0 {
		return apperr.Invalid.Errorf("paste a list of shops, or choose a file")
	}

	results, err := h.Shops.AddEntries(r.Context(), entries, strings.TrimSpace(r.PostFormValue("collection")))
	if err != nil {
		return err
	}

	return r.Render("added", newAddedListView(r, results))
}

func readSubmittedLists(r *httpx.Request) ([]tabular.Entry, error) {
	var lists []io.Reader

	file, _, err := r.FormFile("file")
	if err == nil {
		defer file.Close()

		lists = append(lists, file)
	} else if !errors.Is(err, http.ErrMissingFile) && !errors.Is(err, http.ErrNotMultipart) {
		return nil, err
	}

	if text := r.PostFormValue("shops"); strings.TrimSpace(text) != "" {
		lists = append(lists, strings.NewReader(text))
	}

	return shops.ReadLists(lists...)
}

func newAddedListView(r *httpx.Request, results []shops.RowResult) addedListView {
	var view addedListView
	var invalidRows []addedRow

	countsByOutcome := map[shops.RowOutcome]int{}

	for _, result := range results {
		countsByOutcome[result.Outcome]++

		row := addedRow{RowResult: result, Label: r.T("added." + string(result.Outcome)), BadgeClass: badgeClassByOutcome[result.Outcome]}
		if result.Name == "" {
			row.Text = model.TruncateWithEllipsis(strings.Join(result.Cells, " "), maxRowTextLength)
		}

		if result.Outcome == shops.RowInvalid {
			row.Reason = diagnostics.TranslateReasons(r.Locale, result.Err.Error())
			invalidRows = append(invalidRows, row)
		} else {
			view.Rows = append(view.Rows, row)
		}
	}

	view.Rows = slices.Concat(invalidRows, view.Rows)

	for _, outcome := range shops.ListRowOutcomes() {
		if count := countsByOutcome[outcome]; count > 0 {
			view.Counts = append(view.Counts, outcomeCount{Label: r.T("added." + string(outcome)), BadgeClass: badgeClassByOutcome[outcome], Count: count})
		}
	}

	return view
}
