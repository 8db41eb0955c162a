package queue

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/review"
	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/locale/categories"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/operator/editor"
)

// maxVariantListLength bounds the names of the variants that share an entry.
const maxVariantListLength = 160

type entryView struct {
	ID                    int64
	KindTitle, BadgeClass string
	RankingPosition       int
	Finding, Source       string
	Offers                []offerView // the entry's own, and then those that it was compared with

	Buttons    []buttonView
	Field      model.CorrectionField // of the value that the operator can enter
	Categories []buttonView
	Quantity   *model.Quantity // the version of the form
}

// HasCategoryButtons is false for a conflict, whose two choices a button for each category would push out of sight.
func (v entryView) HasCategoryButtons() bool {
	return len(v.Categories) > 0 && len(v.Buttons) == 1
}

// buttonView is a submit button.
type buttonView struct {
	Name, Value, Text string
	Key               string // the keyboard shortcut, or ""
	IsPrimary         bool
}

type offerView struct {
	review.Offer
	VariantNames      string
	ShopURL, PagePath string
	QuantitySource    string
	NutritionText     string
	NutritionSource   string
	GTIN              string
	ShopCategories    string
	Quote             string
}

func newEntryView(r *httpx.Request, entry *review.DetailedEntry) entryView {
	view := entryView{
		ID:              entry.ID,
		KindTitle:       r.T("kind." + string(entry.Kind)),
		RankingPosition: entry.RankingPosition(),
		Finding:         describeFinding(r, &entry.Entry),
		Buttons:         listButtons(r, &entry.Entry),
		Field:           entry.Field(),
		Quantity:        entry.Subject.Facts.Quantity,
	}

	switch {
	case entry.Kind == validation.OutlierKind:
		view.BadgeClass = "bad"
	case entry.Related != nil || entry.Kind == model.ReviewQuantityConflict:
		view.BadgeClass = "warn"
	}

	if entry.Evidence.RelatedProduct == 0 {
		view.Source = describeSource(r, entry.Evidence.Source)
	}

	view.Offers = append(view.Offers, newSubjectView(r, &entry.Entry))

	if entry.Related != nil {
		related := newOfferView(r, &entry.Entry, *entry.Related)
		related.Quote = entry.Related.QuoteText(entry.Field())
		view.Offers = append(view.Offers, related)
	}

	for _, peer := range entry.Peers {
		view.Offers = append(view.Offers, newOfferView(r, &entry.Entry, peer))
	}

	for _, name := range entry.Categories {
		view.Categories = append(view.Categories, buttonView{Name: "choice", Value: name, Text: describeChoice(r, name)})
	}

	slices.SortFunc(view.Categories, func(a, b buttonView) int { return cmp.Compare(a.Text, b.Text) })

	return view
}

func newSubjectView(r *httpx.Request, entry *review.Entry) offerView {
	view := newOfferView(r, entry, entry.Subject)
	view.Quote = entry.Subject.QuoteText(entry.Field())

	if entry.Kind == model.ReviewMissingQuantity {
		var names []string
		for _, offer := range entry.ListCoveredOffers() {
			names = append(names, offer.Name)
		}

		view.VariantNames = model.TruncateWithEllipsis(strings.Join(slices.Compact(names), ", "), maxVariantListLength)
	}

	return view
}

func newOfferView(r *httpx.Request, entry *review.Entry, offer review.Offer) offerView {
	view := offerView{
		Offer:          offer,
		VariantNames:   offer.Name,
		ShopURL:        offer.Listing.OfferURL(offer.Offer),
		PagePath:       editor.BuildEditorPath(offer.Key()),
		QuantitySource: describeSource(r, string(offer.FindSource(model.QuantityField))),
	}

	if entry.IsPair() {
		view.GTIN = offer.BestGTIN()
	}

	if entry.Field() == model.CategoryField {
		view.ShopCategories = strings.Join(offer.Listing.Categories, ", ")
	}

	if entry.Field() == model.NutritionField {
		view.NutritionText = describeNutrition(r, offer.Nutrition())
		view.NutritionSource = describeSource(r, string(offer.FindSource(model.NutritionField)))
	}

	return view
}

func describeSource(r *httpx.Request, source string) string {
	if source == "" {
		return ""
	}

	return r.T("source.from_" + strings.ReplaceAll(source, " ", "_"))
}

func describeNutrition(r *httpx.Request, nutrition *model.Nutrition) string {
	if nutrition == nil {
		return ""
	}

	var parts []string
	addNutrient := func(messageID string, value *float64) {
		if value != nil {
			parts = append(parts, r.T(messageID, "Value", r.Locale.FormatNumber(*value)))
		}
	}

	addNutrient("nutrient.protein", nutrition.ProteinG)
	addNutrient("nutrient.fat", nutrition.FatG)
	addNutrient("nutrient.carbohydrate", nutrition.CarbohydrateG)
	addNutrient("nutrient.energy", nutrition.EnergyKcal)

	return strings.Join(parts, " · ")
}

func describeFinding(r *httpx.Request, entry *review.Entry) string {
	switch {
	case entry.Kind == validation.OutlierKind:
		messageID := "finding.price_outlier"
		if entry.Evidence.Source == validation.SourcePrior {
			messageID = "finding.price_limit"
		}

		return r.T(messageID, "Value", localizeMoney(r, entry.Value), "Expected", localizeMoney(r, entry.Evidence.Expected))
	case entry.Kind == model.ReviewQuantityConflict:
		return r.T("finding.quantity_conflict", "Value", entry.Value, "Expected", entry.Evidence.Expected)
	case entry.Kind == model.ReviewItemConflict && entry.IsPair():
		return r.T("finding.gtin_conflict")
	case entry.Kind == model.ReviewItemConflict:
		return r.T("finding.different_" + string(entry.Field()))
	case slices.Contains(validation.ExclusionKinds, entry.Kind):
		return r.T("finding.exclusion", "Value", cmp.Or(entry.Value, r.T("kind."+string(entry.Kind))))
	default:
		return r.T("finding." + string(entry.Kind))
	}
}

// localizeMoney converts a result of validation.FormatMoney.
func localizeMoney(r *httpx.Request, text string) string {
	amount, currency, _ := strings.Cut(text, " ")
	return r.Locale.FormatMoney(model.ParseAmount(amount), model.Currency(currency))
}

// listButtons returns the decisions that need no typed value.
func listButtons(r *httpx.Request, entry *review.Entry) []buttonView {
	newButton := func(action review.Action, key string) buttonView {
		return buttonView{Name: "decision", Value: string(action), Text: r.T("decision." + string(action)), Key: key, IsPrimary: key == "a"}
	}

	var buttons []buttonView

	switch {
	case entry.IsPair() && entry.Related != nil:
		buttons = append(buttons, newButton(review.Join, "a"), newButton(review.Separate, "s"))
	case entry.Field() != model.NutritionField && len(entry.ListChoices()) > 0:
		for i, value := range entry.ListChoices() {
			buttons = append(buttons, newChoiceButton(i, value, r.T("decision.use_value", "Value", describeChoice(r, value))))
		}
	case len(entry.ListChoices()) > 0:
		shopNames := []string{entry.Key.Shop, entry.Related.Listing.Shop.Name}
		for i, value := range entry.ListChoices() {
			buttons = append(buttons, newChoiceButton(i, value, r.T("decision.use_shop", "Shop", shopNames[i])))
		}
	case slices.Contains(validation.ExclusionKinds, entry.Kind):
		buttons = append(buttons, newButton(review.Accept, "a"))
	}

	return append(buttons, newButton(review.Dismiss, "d"))
}

// describeChoice returns the value of a decision with the titles of its built-in categories in place of their names.
func describeChoice(r *httpx.Request, value string) string {
	parts := strings.Split(value, ", ")
	for i, name := range parts {
		if title, isBuiltIn := categories.FindTitle(r.Locale, name); isBuiltIn {
			parts[i] = title
		}
	}

	return strings.Join(parts, ", ")
}

func newChoiceButton(index int, value, text string) buttonView {
	return buttonView{Name: "choice", Value: value, Text: text, Key: strconv.Itoa(index + 1), IsPrimary: true}
}
