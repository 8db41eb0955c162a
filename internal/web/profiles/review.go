package profiles

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/ownership/profile"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/owners"
)

const reviewPath = "/profile"

// The review page is one form, so that each button also submits what was typed into the other rows.
func (h handler) registerReviewRoutes(feature *httpx.Feature, memberArea *owners.MemberArea) {
	memberArea.AddTab(feature, reviewPath, "review.title")
	memberArea.HandlePage(feature, "GET /profile", httpx.ReadLimits, h.showReview)
	memberArea.HandlePage(feature, "GET /profile/entries/{id}/image", httpx.ReadLimits, h.serveEntryImage)
	memberArea.HandlePage(feature, "POST /profile/discover", allowWholeForm(httpx.ExpensiveLimits), h.withReviewForm(h.startDiscovery))

	// This route uses ReadLimits, because one review needs more requests than FormLimits allows.
	memberArea.HandlePage(feature, "POST /profile/entries", allowWholeForm(httpx.ReadLimits), h.withReviewForm(h.changeEntries))
}

// allowWholeForm makes room for a full profile with every byte percent-encoded.
func allowWholeForm(limits httpx.Limits) httpx.Limits {
	limits.MaxBodyBytes = 512 << 10
	return limits
}

// parseEntryID returns 0, which is no entry's ID, if text is not a number.
func parseEntryID(text string) int64 {
	id, _ := strconv.ParseInt(text, 10, 64)
	return id
}

func buildValueFieldName(entry profile.Entry) string {
	return "value-" + strconv.FormatInt(entry.ID, 10)
}

// unsavedInput is what a member typed into the review form and has not published.
type unsavedInput struct {
	valuesByID         map[int64]string
	NewField, NewValue string
}

func readUnsavedInput(r *httpx.Request, review profile.Review) *unsavedInput {
	input := &unsavedInput{valuesByID: map[int64]string{}, NewField: r.PostFormValue("field"), NewValue: r.PostFormValue("value")}

	for _, entry := range slices.Concat(review.Suggested, review.Accepted) {
		name := buildValueFieldName(entry)
		if r.PostForm.Has(name) && profile.IsEdit(entry, r.PostFormValue(name)) {
			input.valuesByID[entry.ID] = r.PostFormValue(name)
		}
	}

	return input
}

// reviewAction performs the action of one button, and removes from input what it has used.
type reviewAction func(r *httpx.Request, session owners.MemberSession, input *unsavedInput) error

// withReviewForm returns a handler that performs action, and then shows the page with the input that is left.
func (h handler) withReviewForm(action reviewAction) func(*httpx.Request, owners.MemberSession) error {
	return func(r *httpx.Request, session owners.MemberSession) error {
		review, err := h.service.GetReview(r.Context(), session.Member)
		if err != nil {
			return err
		}

		if err := r.CheckFormVersion(review.Accepted); err != nil {
			return err
		}

		input := readUnsavedInput(r, review)
		if err := action(r, session, input); err != nil {
			return err
		}

		view, err := h.buildReviewView(r, session, input)
		if err != nil {
			return err
		}

		// The browser keeps the fragment of the button's URL, which scrolls to the next row.
		if !view.HasUnsavedInput {
			return r.Redirect(session.BuildPath(reviewPath))
		}

		r.CanonicalPath = session.BuildPath(reviewPath)

		return r.Render("review", view)
	}
}

func (h handler) startDiscovery(r *httpx.Request, session owners.MemberSession, _ *unsavedInput) error {
	if r.PostForm.Has("logo") {
		if err := h.service.ForgetRejectedLogos(r.Context(), session.Member); err != nil {
			return err
		}
	}

	return h.service.StartDiscovery(r.Context(), session.Member)
}

func (h handler) changeEntries(r *httpx.Request, session owners.MemberSession, input *unsavedInput) error {
	switch {
	case r.PostForm.Has("accept"):
		id := parseEntryID(r.PostFormValue("accept"))

		var editedValue *string
		if value, isEdited := input.valuesByID[id]; isEdited {
			editedValue = &value
		}

		delete(input.valuesByID, id)

		return h.service.AcceptEntry(r.Context(), session.Member, id, editedValue)
	case r.PostForm.Has("reject"):
		return h.service.RejectEntry(r.Context(), session.Member, parseEntryID(r.PostFormValue("reject")))
	case r.PostForm.Has("accept_all"):
		return h.acceptAllSuggestions(r, session, input)
	default:
		value := input.NewValue
		input.NewValue = ""

		return h.service.AddEntry(r.Context(), session.Member, extract.Field(input.NewField), value)
	}
}

func (h handler) acceptAllSuggestions(r *httpx.Request, session owners.MemberSession, input *unsavedInput) error {
	var ids []int64

	editedValues := map[int64]string{}

	for text := range strings.FieldsSeq(r.PostFormValue("accept_all")) {
		id := parseEntryID(text)
		ids = append(ids, id)

		if value, isEdited := input.valuesByID[id]; isEdited {
			editedValues[id] = value
			delete(input.valuesByID, id)
		}
	}

	return h.service.AcceptEntries(r.Context(), session.Member, ids, editedValues)
}

func (h handler) serveEntryImage(r *httpx.Request, session owners.MemberSession) error {
	image, err := h.service.GetEntryImage(r.Context(), session.Member, parseEntryID(r.PathValue("id")))
	if err != nil {
		return err
	}

	return sendImage(r, image, "no-store")
}
