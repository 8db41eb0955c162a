package editor

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/corrections"
	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const hiddenPageSize = 50

func (h *Handler) saveFact(r *httpx.Request) error {
	key := parseRequestKey(r)

	field, err := model.ParseCorrectionField(r.PostFormValue("field"))
	if err != nil || field == model.HiddenField {
		return apperr.Invalid
	}

	stored, err := h.Corrections.ListOverwritable(r.Context(), key, field)
	if err != nil {
		return err
	}

	if err := r.CheckFormVersion(stored); err != nil {
		return err
	}

	edit := corrections.Edit{Key: key, Field: field, WholeItem: r.PostFormValue("scope") == itemScope}

	var edits []corrections.Edit

	// The corrections of single variants are deleted first, because they would take precedence.
	if r.PostFormValue("scope") == productScope {
		edit.Key.Variant = ""
		edits = append(edits, edit)
	}

	if !r.PostForm.Has("reset") {
		edit.Value = cmp.Or(model.SanitizeLine(parseFactValue(r, field)), "none")
	}

	err = h.Corrections.Apply(r.Context(), append(edits, edit))
	if errors.Is(err, enrich.ErrInvalidCorrection) {
		return r.NewError(apperr.Invalid, "invalid.fact."+string(field))
	}

	if err != nil {
		return err
	}

	return h.redirectToPanel(r, key)
}

// parseFactValue returns the submitted value in the syntax of a correction.
func parseFactValue(r *httpx.Request, field model.CorrectionField) string {
	switch field {
	case model.ServingsField:
		return parseDecimalInput(r, r.PostFormValue("value"))
	case model.CategoryField:
		return strings.Join(r.PostForm["value"], ", ")
	case model.NutritionField:
		var pairs []string

		for _, nutrient := range nutrients {
			if number := parseDecimalInput(r, r.PostFormValue(nutrient.name)); number != "" {
				pairs = append(pairs, nutrient.name+"="+strings.ReplaceAll(number, " ", ""))
			}
		}

		return strings.Join(pairs, " ")
	default:
		return r.PostFormValue("value")
	}
}

// parseDecimalInput returns a malformed value unchanged, so that validation rejects it and does not take it as omitted.
func parseDecimalInput(r *httpx.Request, text string) string {
	return cmp.Or(r.Locale.ParseDecimal(text), strings.TrimSpace(text))
}

// saveVisibility hides the product or its item, as "hide" says, or else shows the product again.
func (h *Handler) saveVisibility(r *httpx.Request) error {
	key := parseRequestKey(r)
	edit := corrections.Edit{Key: key, Field: model.HiddenField, WholeItem: r.PostFormValue("hide") == itemScope}

	if r.PostForm.Has("hide") {
		edit.Value = "yes"
	}

	if err := h.Corrections.Apply(r.Context(), []corrections.Edit{edit}); err != nil {
		return err
	}

	if r.PostForm.Has("from_list") {
		return r.RedirectToFormPage(hiddenPath)
	}

	return h.redirectToPanel(r, key)
}

type hiddenView struct {
	Query    string
	Rows     []hiddenRow
	NextPath string
}

type hiddenRow struct {
	corrections.Entry
	EditorPath string
}

func (h *Handler) showHiddenProducts(r *httpx.Request) error {
	view := hiddenView{Query: r.FormValue("q")}

	offset, err := strconv.ParseUint(cmp.Or(r.FormValue("offset"), "0"), 10, 30)
	if err != nil {
		return apperr.NotFound
	}

	entries, err := h.Corrections.ListHidden(r.Context(), view.Query, int(offset), hiddenPageSize+1)
	if err != nil {
		return err
	}

	if len(entries) > hiddenPageSize {
		entries = entries[:hiddenPageSize]
		view.NextPath = hiddenPath + "?" + url.Values{"q": {view.Query}, "offset": {strconv.Itoa(int(offset) + hiddenPageSize)}}.Encode()
	}

	for _, entry := range entries {
		view.Rows = append(view.Rows, hiddenRow{Entry: entry, EditorPath: BuildEditorPath(entry.Key)})
	}

	return r.Render("hidden", view)
}
