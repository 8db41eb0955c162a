package productpage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

// shopifyVariantTerms are the fields of a variant that the product list lacks.
type shopifyVariantTerms struct {
	RequiresSellingPlan *bool                            `json:"requires_selling_plan"`
	Allocations         shortList[sellingPlanAllocation] `json:"selling_plan_allocations"`
	QuantityRule        struct{ Min scalar }             `json:"quantity_rule"`
	Measurement         struct {
		Value scalar `json:"quantity_value"`
		Unit  scalar `json:"quantity_unit"`
	} `json:"unit_price_measurement"`
}

// sellingPlanAllocation is a variant's price under a plan. Price covers all deliveries of a prepaid plan.
type sellingPlanAllocation struct {
	PlanID           json.Number `json:"selling_plan_id"`
	Price            json.Number
	PerDeliveryPrice json.Number                            `json:"per_delivery_price"`
	Adjustments      shortList[struct{ Price json.Number }] `json:"price_adjustments"`
}

type sellingPlanGroup struct {
	Plans shortList[sellingPlan] `json:"selling_plans"`
}

type sellingPlan struct {
	ID          json.Number
	IsRecurring *bool `json:"recurring_deliveries"` // false for a pre-order
	Adjustments shortList[struct {
		OrderCount scalar `json:"order_count"` // empty if it applies to all further orders
	}] `json:"price_adjustments"`
}

// ApplyShopifyProduct replaces the variants with those of body, the response to /products/HANDLE.js for the same market.
// The terms that only the page states are kept.
func (x *Extraction) ApplyShopifyProduct(body []byte, productID string) error {
	if len(body) > maxEmbeddedBytes {
		return fmt.Errorf("decode Shopify product %s: its %d bytes exceed the limit of %d", productID, len(body), maxEmbeddedBytes)
	}

	var product shopifyProduct
	decodeFirstJSONValue(string(body), &product)

	if product.ID.String() != productID || len(product.Variants) == 0 {
		return fmt.Errorf("decode Shopify product %s: expected a JSON object with this id and variants", productID)
	}

	pageIndex := newVariantIndex(x.Variants)
	variants := convertShopifyProduct(product).variants
	terms := make([]VariantTerms, len(variants))

	for i, statement := range product.listStatements() {
		terms[i] = statement.terms
		terms[i].Currency = x.Offer.Currency

		index, found := pageIndex.findByKeys(listVariantKeys(&statement.variant))
		if found || len(variants) == 1 && len(x.Variants) == 1 {
			terms[i].merge(&x.Terms[index])
			variants[i].GTIN = cmp.Or(variants[i].GTIN, x.Variants[index].GTIN)
		}
	}

	x.Variants = variants
	x.Terms = terms

	return nil
}

// extractShopifyStatements reads the products and the single variants that the theme and its apps embed.
func (e *extractor) extractShopifyStatements() []termsStatement {
	if product := e.mainShopifyProduct; product != nil {
		return product.listStatements()
	}

	if !e.elements.isShopifyPage() {
		return nil
	}

	var statements []termsStatement

	for variant := range decodeShopifyObjects[shopifyVariant](e, `"requires_selling_plan"`, maxVariants) {
		if variant.RequiresSellingPlan == nil {
			continue
		}

		// Without the plans, a subscription cannot be told from a pre-order.
		statement := variant.buildStatement(nil, false)
		statement.terms.IsComplete = len(variant.Allocations) == 0
		statement.terms.SubscriptionPrice = model.Amount{}
		statements = append(statements, statement)
	}

	return statements
}

func (p *shopifyProduct) listStatements() []termsStatement {
	plansByID := map[json.Number]sellingPlan{}

	for _, group := range p.SellingPlanGroups {
		for _, plan := range group.Plans {
			plansByID[plan.ID] = plan
		}
	}

	statements := make([]termsStatement, len(p.Variants))
	for i := range p.Variants {
		statements[i] = p.Variants[i].buildStatement(plansByID, p.RequiresSellingPlan)
	}

	return statements
}

func (v *shopifyVariant) buildStatement(plansByID map[json.Number]sellingPlan, productRequiresPlan bool) termsStatement {
	terms := VariantTerms{IsComplete: true}
	terms.Price = parseHundredths(v.Price)
	terms.MinQuantity = parseMinQuantity(string(v.QuantityRule.Min))
	terms.Quantity = v.parseMeasurement()

	recurring := slices.DeleteFunc(slices.Clone(v.Allocations), func(allocation sellingPlanAllocation) bool {
		isRecurring := plansByID[allocation.PlanID].IsRecurring
		return isRecurring != nil && !*isRecurring
	})

	requiresPlan := productRequiresPlan || v.RequiresSellingPlan != nil && *v.RequiresSellingPlan
	hasOneTimePlan := len(recurring) < len(v.Allocations)
	terms.IsSubscriptionOnly = requiresPlan && !hasOneTimePlan

	for _, allocation := range recurring {
		amount := allocation.computeRecurringPrice(plansByID[allocation.PlanID], terms.Price)

		// Some apps state a prepaid plan's total as the price of one delivery.
		coversSeveralDeliveries := terms.Price.IsPositive() && amount.Units()*2 > terms.Price.Units()*3
		if amount.IsPositive() && !coversSeveralDeliveries && amount.Compare(terms.SubscriptionPrice) < 0 {
			terms.SubscriptionPrice = amount
		}
	}

	return termsStatement{variant: v.toModel(), terms: terms, mayBeOtherProduct: true}
}

// computeRecurringPrice returns the price per delivery after any introductory orders.
func (a *sellingPlanAllocation) computeRecurringPrice(plan sellingPlan, basePrice model.Amount) model.Amount {
	if count := len(plan.Adjustments); count > 0 && plan.Adjustments[count-1].OrderCount != "" {
		return basePrice
	}

	firstPrice := parseHundredths(a.Price)
	deliveryPrice := cmp.Or(parseHundredths(a.PerDeliveryPrice), firstPrice)

	if len(a.Adjustments) < 2 {
		return deliveryPrice
	}

	deliveryCount := math.Round(firstPrice.Float() / deliveryPrice.Float())

	return parseHundredths(a.Adjustments[len(a.Adjustments)-1].Price).ScaleByRatio(1, deliveryCount, "")
}

func (v *shopifyVariant) parseMeasurement() model.StatedQuantity {
	unit := quantity.LookupUnit(string(v.Measurement.Unit))
	if strings.EqualFold(string(v.Measurement.Unit), "item") {
		unit = model.Quantity{Amount: 1, Unit: model.UnitCount}
	}

	unit.Amount *= parseNumber(string(v.Measurement.Value))

	return model.NewStatedQuantity(unit)
}
