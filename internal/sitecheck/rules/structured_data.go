package rules

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// organizationTypes are the common schema.org subtypes of Organization. Any type that ends in "Store" counts too.
var organizationTypes = []string{
	"Organization", "Corporation", "LocalBusiness", "OnlineBusiness", "NGO", "ProfessionalService",
	"FoodEstablishment", "Bakery", "Brewery", "CafeOrCoffeeShop", "Distillery", "Restaurant", "Winery", "Florist", "Pharmacy",
}

func isOrganization(item *htmldoc.Item) bool {
	isStoreType := func(name string) bool { return strings.HasSuffix(name, "Store") }
	return item.HasType(organizationTypes...) || slices.ContainsFunc(item.Types, isStoreType)
}

// EvaluateStructuredData evaluates the JSON-LD, microdata and RDFa of the page. home.Document must not be nil.
func EvaluateStructuredData(home HomePage) Finding {
	const maxListedErrors = 5
	const syntaxAdvice = "Search engines skip a block that is not valid JSON. " +
		"Look for a comma before a closing bracket, a line break in a text, or an unescaped quote."

	data := home.Document.ParseStructuredData()
	finding := describeTypes(data)

	if organization := findMostCompleteOrganization(data); organization != nil {
		finding = evaluateOrganization(finding, organization, home)
	} else if len(data.Items) == 0 {
		finding = finding.WithAdvice("Describe your organisation in the head of the home page.", buildOrganizationMarkup(home, nil)...)
	}

	finding = evaluateProducts(finding, data)
	for _, syntaxErr := range data.Errors[:min(len(data.Errors), maxListedErrors)] {
		finding = finding.withViolation(Fail, "%v.", syntaxErr).WithAdvice(syntaxAdvice)
	}

	return finding
}

func describeTypes(data htmldoc.StructuredData) Finding {
	types := map[string]bool{}
	syntaxes := map[string]bool{}
	for _, item := range data.Items {
		syntaxes[string(item.Syntax)] = true
		for _, name := range item.Types {
			types[name] = true
		}
	}

	if len(data.Items) == 0 {
		return NewFinding(Warn, "The home page has no structured data.")
	}

	if len(types) == 0 {
		return NewFinding(Warn, "The home page has structured data without a type.").WithAdvice("Give each item a @type from schema.org.")
	}

	typeList := FormatList(slices.Sorted(maps.Keys(types)))
	syntaxList := FormatList(slices.Sorted(maps.Keys(syntaxes)))

	return NewFinding(Pass, "The home page describes %s in %s.", typeList, syntaxList)
}

// listMissingProperties returns the requirements that item does not meet. "a or b" is met by either property.
func listMissingProperties(item *htmldoc.Item, requirements ...string) []string {
	return slices.DeleteFunc(requirements, func(requirement string) bool {
		alternatives := strings.Split(requirement, " or ")
		return item.FindProperty(alternatives...).Name != ""
	})
}

func listMissingOrganizationProperties(item *htmldoc.Item) []string {
	return listMissingProperties(item, "name", "url", "logo")
}

// findMostCompleteOrganization returns the organization with the fewest missing properties, or nil.
// A page may also mention brands and publishers, but only by name.
func findMostCompleteOrganization(data htmldoc.StructuredData) *htmldoc.Item {
	var best *htmldoc.Item
	for _, item := range data.Items {
		if !isOrganization(item) {
			continue
		}

		if best == nil || len(listMissingOrganizationProperties(item)) < len(listMissingOrganizationProperties(best)) {
			best = item
		}
	}

	return best
}

func evaluateOrganization(finding Finding, organization *htmldoc.Item, home HomePage) Finding {
	if missing := listMissingOrganizationProperties(organization); len(missing) > 0 {
		finding = finding.withViolation(Warn, "The Organization lacks %s.", FormatList(missing)).
			WithAdvice("Complete the Organization, with your logo's real address.", buildOrganizationMarkup(home, organization)...)
	}

	missing := listMissingProperties(organization, "address", "telephone or email or contactPoint", "sameAs")
	if len(missing) > 0 {
		finding = finding.WithEvidence("The Organization could also give: %s.", strings.Join(missing, "; "))
	}

	return finding
}

// buildOrganizationMarkup returns the lines of a JSON-LD example. existing may be nil.
func buildOrganizationMarkup(home HomePage, existing *htmldoc.Item) []string {
	const maxNameLength = 200

	origin := home.URL.Scheme + "://" + home.URL.Host
	name := cmp.Or(existing.Text("name"), home.Document.Meta("og:site_name"), home.URL.Hostname())
	return []string{
		`<script type="application/ld+json">`,
		`{"@context": "https://schema.org", "@type": "Organization",`,
		` "name": ` + encodeJSONString(sanitizeAndTruncate(name, maxNameLength)) + `,`,
		` "url": ` + encodeJSONString(origin+"/") + `,`,
		` "logo": ` + encodeJSONString(origin+"/logo.png") + `}`,
		`</script>`,
	}
}

var decimalPricePattern = regexp.MustCompile(`^\d+(\.\d+)?$`)

func listMissingProductProperties(product *htmldoc.Item) []string {
	if product.Parent.HasType("ProductGroup") {
		return listMissingOfferProperties(product)
	}

	return append(listMissingProperties(product, "name", "image"), listMissingOfferProperties(product)...)
}

func listMissingOfferProperties(product *htmldoc.Item) []string {
	offer := product.FindItem("offers")
	if offer == nil {
		return []string{"offers"}
	}

	priceItem := offer
	if specification := offer.FindItem("priceSpecification"); specification != nil && offer.Text("price", "lowPrice") == "" {
		priceItem = specification
	}

	missing := listMissingProperties(priceItem, "price or lowPrice", "priceCurrency")
	if price := priceItem.Text("price", "lowPrice"); price != "" && !decimalPricePattern.MatchString(price) {
		missing = append(missing, "a price of only digits and a point")
	}

	if !offer.HasType("AggregateOffer") {
		missing = append(missing, listMissingProperties(offer, "availability")...)
	}

	return missing
}

func evaluateProducts(finding Finding, data htmldoc.StructuredData) Finding {
	const maxListedProducts = 5

	incompleteCount := 0
	for _, product := range data.FilterByType("Product") {
		missing := listMissingProductProperties(product)

		// A product that is nested in an offer, a review or another product is only a reference.
		if len(missing) == 0 || product.Parent.HasType("Offer", "Review", "AggregateRating", "Product") {
			continue
		}

		incompleteCount++
		if incompleteCount > maxListedProducts {
			return finding.WithEvidence("Further products are incomplete too.")
		}

		name := cmp.Or(product.Text("name"), "without a name")
		finding = finding.withViolation(Warn, "The Product %s lacks %s.", QuoteText(name), FormatList(missing)).
			WithAdvice("Give each Product these properties, with its own values.",
				`"name": "NAME", "image": "ADDRESS OF ITS PICTURE",`,
				`"offers": {"@type": "Offer", "price": "12.50", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}`)
	}

	return finding
}
