package domains

import (
	"net/url"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type domainRecordView struct {
	*reportView
	History        historyView
	Previous, Next string // the neighbors in the filtered review list; may be empty
	FormValues     reviewFormValues
	Collections    []config.Collection
	CatalogShop    *model.Shop // nil if the domain is not in the catalog
	MaxTextLength  int
}

// reviewFormValues are the values that the note form overwrites.
type reviewFormValues struct {
	Note     string
	Reviewed bool
}

// parseDomainPathValue also takes the Unicode form of a name.
func parseDomainPathValue(r *httpx.Request) (string, error) {
	shopURL, err := model.ParseShopURL(r.PathValue("domain"))
	if err != nil {
		return "", apperr.NotFound
	}

	return shopURL.Name, nil
}

func (h *handler) loadOperatorRecord(r *httpx.Request) (*assess.DomainRecord, error) {
	name, err := parseDomainPathValue(r)
	if err != nil {
		return nil, err
	}

	return h.assessor.GetOperatorRecord(r.Context(), name)
}

func (h *handler) showDomainRecord(r *httpx.Request) error {
	record, err := h.loadOperatorRecord(r)
	if err != nil {
		return err
	}

	view := domainRecordView{
		reportView:    newReportView(r, record, recordPathPrefix),
		History:       historyView{language: r.Locale},
		FormValues:    reviewFormValues{Note: record.Note, Reviewed: record.Reviewed},
		Collections:   h.server.Config.Collections,
		MaxTextLength: assess.MaxTextLength,
	}

	view.FilterQuery = encodeFilterQuery(r)

	view.CatalogShop, err = h.assessor.FindCatalogShop(r.Context(), record.Name)
	if err != nil {
		return err
	}

	view.History.Observations, err = h.assessor.ListObservations(r.Context(), record, r.Locale)
	if err != nil {
		return err
	}

	view.Previous, view.Next, err = h.assessor.FindReviewNeighbors(r.Context(), parseReviewFilter(r.URL.Query()), record.Name)
	if err != nil {
		return err
	}

	return r.Render("domain_record", view)
}

func (h *handler) saveReviewNote(r *httpx.Request) error {
	record, err := h.loadOperatorRecord(r)
	if err != nil {
		return err
	}

	if err := r.CheckFormVersion(reviewFormValues{Note: record.Note, Reviewed: record.Reviewed}); err != nil {
		return err
	}

	// The button "Done, and next" has the next domain as its value, which is empty at the end of the list.
	movesOn := r.PostForm.Has("next")
	if err := h.assessor.SetReview(r.Context(), record.Name, r.PostFormValue("note"), movesOn || r.PostForm.Has("done")); err != nil {
		return err
	}

	path := buildRecordPath(record.Name)
	if next := r.PostFormValue("next"); next != "" {
		path = buildRecordPath(next)
	} else if movesOn {
		path = reviewPath
	}

	return r.Redirect(path + encodeFilterQuery(r))
}

func (h *handler) addToCollection(r *httpx.Request) error {
	name, err := parseDomainPathValue(r)
	if err != nil {
		return err
	}

	if err := h.assessor.AddToCollection(r.Context(), name, r.PostFormValue("collection")); err != nil {
		return err
	}

	return r.RedirectToFormPage(buildRecordPath(name))
}

func buildRecordPath(domain string) string { return recordPathPrefix + url.PathEscape(domain) }
