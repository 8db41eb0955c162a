package editor

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/exclusion"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// ruleFields are the names of the rule form's inputs.
var ruleFields = []string{"words", "shop", "category", "unit", "currency", "min_quantity", "max_quantity", "min_unit_price", "max_unit_price"}

// previewProductLimit bounds the response time of a preview, unless the query has "all".
const previewProductLimit = 2000

type exclusionsView struct {
	Rules []ruleView

	Form         url.Values
	Categories   []option
	Units        []string
	HasLimits    bool
	ErrorMessage string

	Preview         *exclusion.Preview
	PreviewRule     ruleView
	Samples         []offerView
	ProductLimit    int
	FullPreviewPath string
}

type ruleView struct {
	exclusion.Entry
	CategoryTitle, LimitsText string
}

func newRuleView(r *httpx.Request, entry exclusion.Entry) ruleView {
	return ruleView{Entry: entry, CategoryTitle: formatCategoryTitle(r, entry.Category), LimitsText: exclusion.FormatLimits(entry.Limits)}
}

// showExclusions also shows the preview of the rule in the query, which is the only way to the form that saves it.
func (h *Handler) showExclusions(r *httpx.Request) error {
	entries, err := h.Exclusions.List(r.Context())
	if err != nil {
		return err
	}

	categoryNames, err := h.Exclusions.ListCategoryNames(r.Context())
	if err != nil {
		return err
	}

	query := r.URL.Query()
	view := exclusionsView{
		Form:       url.Values{},
		Categories: buildCategoryOptions(r, categoryNames, query.Get("category")),
		Units:      []string{"kg", "l", "item"},
	}

	for _, field := range ruleFields {
		view.Form.Set(field, query.Get(field))
		view.HasLimits = view.HasLimits || strings.Contains(field, "_") && query.Get(field) != ""
	}

	for _, entry := range entries {
		view.Rules = append(view.Rules, newRuleView(r, entry))
	}

	if query.Has("preview") {
		if err := h.addPreview(r, &view); err != nil {
			return err
		}
	}

	return r.Render("exclusions", view)
}

func (h *Handler) addPreview(r *httpx.Request, view *exclusionsView) error {
	var preview exclusion.Preview

	query := r.URL.Query()
	if !query.Has("all") {
		view.ProductLimit = previewProductLimit
	}

	query.Set("all", "1")
	view.FullPreviewPath = "/operator/catalog/exclusions?" + query.Encode()

	rule, err := parseRule(r, view.Form)
	if err == nil {
		preview, err = h.Exclusions.Preview(r.Context(), rule, view.ProductLimit)
	}

	if errors.Is(err, apperr.Invalid) {
		r.Status = http.StatusBadRequest
		view.ErrorMessage = localizeRuleError(r, err).Error()

		return nil
	}

	view.Preview = &preview
	view.PreviewRule = newRuleView(r, exclusion.Entry{ExclusionRule: preview.Rule})

	for _, sample := range preview.Samples {
		view.Samples = append(view.Samples, offerView{sample})
	}

	return err
}

func parseRule(r *httpx.Request, form url.Values) (model.ExclusionRule, error) {
	isSeparator := func(character rune) bool { return character == '\n' || character == '\r' }

	rule := model.ExclusionRule{
		Words:    strings.FieldsFunc(form.Get("words"), isSeparator),
		Shop:     form.Get("shop"),
		Category: form.Get("category"),
		Limits:   model.OfferLimits{Unit: form.Get("unit"), Currency: model.Currency(form.Get("currency"))},
	}

	for field, limit := range map[string]*float64{
		"min_quantity":   &rule.Limits.MinQuantity,
		"max_quantity":   &rule.Limits.MaxQuantity,
		"min_unit_price": &rule.Limits.MinUnitPrice,
		"max_unit_price": &rule.Limits.MaxUnitPrice,
	} {
		if strings.TrimSpace(form.Get(field)) == "" {
			continue
		}

		value, err := strconv.ParseFloat(r.Locale.ParseDecimal(form.Get(field)), 64)
		if err != nil {
			return rule, apperr.Invalid.Errorf("%w", config.NewFieldError("limits", "%s %q is not a number", field, form.Get(field)))
		}

		*limit = value
	}

	return rule, nil
}

func localizeRuleError(r *httpx.Request, err error) error {
	if errors.Is(err, exclusion.ErrTooManyRules) {
		return r.NewError(apperr.Conflict, "invalid.too_many", "MaxCount", exclusion.MaxRuleCount)
	}

	return localizeFieldError(r, err, "MaxCount", exclusion.MaxPhraseCount, "MaxLength", exclusion.MaxPhraseLength)
}

func (h *Handler) addExclusion(r *httpx.Request) error {
	rule, err := parseRule(r, r.PostForm)
	if err == nil {
		_, err = h.Exclusions.Add(r.Context(), rule)
	}

	if err != nil {
		return localizeRuleError(r, err)
	}

	return r.Redirect(exclusionsPath)
}

func (h *Handler) removeExclusion(r *httpx.Request) error {
	if err := h.Exclusions.Delete(r.Context(), r.PostFormValue("id")); err != nil && !errors.Is(err, apperr.NotFound) {
		return err
	}

	return r.Redirect(exclusionsPath)
}
