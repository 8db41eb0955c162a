package profiles

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/ownership/profile"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/owners"
)

// refreshSeconds is the interval at which the review page reloads during a discovery.
const refreshSeconds = "2"

type reviewView struct {
	owners.MemberSession
	profile.Review
	JobPolicy     policy.Job
	SuggestedRows []entryRow
	PublishedRows []entryRow
	AddableFields []extract.Field
	HasLogo       bool // suggested or published

	Input           *unsavedInput
	HasUnsavedInput bool
}

type entryRow struct {
	profile.Entry
	EntriesPath   string
	FieldName     string // of the control for Value
	SourcePath    string // the path of SourceURL, for display
	MaxLength     int
	NextEntryID   int64  // the entry to scroll to after this one is reviewed
	ReplacedValue string // the published value that accepting this entry would replace
	IsUnsaved     bool   // Value is what the member typed
}

func (h handler) showReview(r *httpx.Request, session owners.MemberSession) error {
	view, err := h.buildReviewView(r, session, &unsavedInput{})
	if err != nil {
		return err
	}

	if view.Discovery.Running {
		r.Writer.Header().Set("Refresh", refreshSeconds)
	}

	return r.Render("review", view)
}

func (h handler) buildReviewView(r *httpx.Request, session owners.MemberSession, input *unsavedInput) (reviewView, error) {
	review, err := h.service.GetReview(r.Context(), session.Member)
	if err != nil {
		return reviewView{}, err
	}

	view := reviewView{
		MemberSession:   session,
		Review:          review,
		JobPolicy:       h.service.JobPolicy(),
		AddableFields:   slices.DeleteFunc(extract.ListFields(), func(field extract.Field) bool { return field == extract.FieldLogo }),
		Input:           input,
		HasUnsavedInput: strings.TrimSpace(input.NewValue) != "",
	}

	view.SuggestedRows = view.buildEntryRows(r, review.Suggested, review.Accepted)
	view.PublishedRows = view.buildEntryRows(r, review.Accepted, nil)

	for _, row := range slices.Concat(view.SuggestedRows, view.PublishedRows) {
		view.HasLogo = view.HasLogo || row.Field == string(extract.FieldLogo)
		view.HasUnsavedInput = view.HasUnsavedInput || row.IsUnsaved
	}

	return view, nil
}

func (v reviewView) buildEntryRows(r *httpx.Request, entries, published []profile.Entry) []entryRow {
	rows := make([]entryRow, len(entries))
	for i, entry := range entries {
		field := extract.Field(entry.Field)
		row := entryRow{
			Entry:       entry,
			EntriesPath: v.BuildPath(reviewPath + "/entries"),
			FieldName:   buildValueFieldName(entry),
			MaxLength:   field.MaxLength(),
			NextEntryID: entries[min(i+1, len(entries)-1)].ID,
		}

		if sourceURL, err := url.Parse(entry.SourceURL); err == nil {
			row.SourcePath = cmp.Or(strings.TrimSuffix(sourceURL.Path, "/"), r.T("entry.home"))
		}

		publishedIndex := slices.IndexFunc(published, func(other profile.Entry) bool { return other.Field == entry.Field })
		if publishedIndex >= 0 && !field.IsList() {
			row.ReplacedValue = published[publishedIndex].Value
		}

		if value, isUnsaved := v.Input.valuesByID[entry.ID]; isUnsaved {
			row.Value = value
			row.IsUnsaved = true
		}

		rows[i] = row
	}

	return rows
}
