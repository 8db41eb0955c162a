package extract

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

var (
	// businessTypeSuffixes cover the many schema.org subtypes of Organization.
	businessTypeSuffixes = []string{
		"Organization", "Corporation", "Business", "Store", "Shop", "Agency", "Contractor", "Restaurant", "ProfessionalService", "NGO",
	}

	// postalCodeLastCountries write the postal code after the locality and region.
	postalCodeLastCountries = []string{"US", "GB", "CA", "AU"}
)

func isBusinessType(typeName string) bool {
	return slices.ContainsFunc(businessTypeSuffixes, func(suffix string) bool { return strings.HasSuffix(typeName, suffix) })
}

// isBusiness reports whether item has a business type, or else both a name and a postal address.
func isBusiness(item *htmldoc.Item) bool {
	if item.HasType("Person", "Place", "Event") {
		return false
	}

	return slices.ContainsFunc(item.Types, isBusinessType) || (item.Text("name") != "" && item.FindItem("address") != nil)
}

// isSiteOperator distinguishes the site's own business from a brand, a customer or a partner.
func (p pageExtractor) isSiteOperator(item *htmldoc.Item) bool {
	if !isBusiness(item) {
		return false
	}

	itemURL := p.ResolveURL(item.Text("url"))

	isOtherSite := itemURL != nil && itemURL.Host != "" && model.DeriveSite(itemURL.Hostname()) != model.DeriveSite(p.domain)
	if isOtherSite && !p.isSimilarToDomain(item.Text("name")) {
		return false
	}

	if item.Parent == nil || item.Parent.HasType("WebSite", "WebPage", "AboutPage", "ContactPage") {
		return true
	}

	return item.Parent.FindItem("publisher") == item && p.isSimilarToDomain(item.Text("name"))
}

func (p pageExtractor) extractStructuredData(structuredData htmldoc.StructuredData) {
	for _, item := range structuredData.Items {
		switch {
		case item.HasType("Person"):
			p.analyzer.PersonDetector.AddName(item.Text("name"))
			p.analyzer.PersonDetector.AddName(item.Text("givenName") + " " + item.Text("familyName"))
			p.analyzer.AddPersonalContact(item.Text("telephone"), formatPostalAddress(item))
		case p.isSiteOperator(item):
			p.extractBusiness(item)
		case item.HasType("WebSite"):
			p.addPropertyCandidate(FieldName, rankExplicit, item, "name")
		case item.HasType("Service"):
			p.addPropertyCandidate(FieldService, rankInferred, item, "name")
		case item.HasType("Product", "ProductGroup") && !item.Parent.HasType("ProductGroup"):
			p.addPropertyCandidate(FieldProduct, rankStructuredData, item, "name")
		}
	}
}

func (p pageExtractor) addPropertyCandidate(field Field, rank int, item *htmldoc.Item, property string) {
	value := item.Text(property)
	if field == FieldName {
		value = titleSeparatorPattern.Split(value, 2)[0] // a slogan often follows
	}

	p.addCandidate(field, rank, value, property+": "+value)
}

func (p pageExtractor) extractBusiness(item *htmldoc.Item) {
	for _, role := range []string{"founder", "founders", "employee", "employees", "member"} {
		for _, person := range item.FindProperties(role) {
			p.analyzer.PersonDetector.AddName(person.NormalizedText())
		}
	}

	p.analyzer.AddCompanyName(item.Text("legalName"))
	p.analyzer.AddCompanyName(item.Text("name"))
	p.addPropertyCandidate(FieldName, rankStructuredData, item, "name")
	p.addPropertyCandidate(FieldLegalName, rankStructuredData, item, "legalName")
	p.addPropertyCandidate(FieldDescription, rankStructuredData, item, "description")

	for _, contact := range append([]*htmldoc.Item{item}, item.FindItems("contactPoint")...) {
		// A named contact point may be a person.
		if contact != item && contact.Text("name") != "" {
			continue
		}

		email := strings.ToLower(strings.TrimPrefix(contact.Text("email"), "mailto:"))
		phone := phonePattern.FindString(contact.Text("telephone"))
		p.addCandidate(FieldEmail, rankStructuredData, email, "email: "+email)
		p.addCandidate(FieldPhone, rankStructuredData, phone, "telephone: "+phone)
	}

	year := yearPattern.FindString(item.Text("foundingDate"))
	if p.isValidFoundingYear(year) {
		p.addCandidate(FieldFoundingYear, rankStructuredData, year, "foundingDate: "+year)
	}

	postalAddress := formatPostalAddress(item)
	p.addCandidate(FieldPostalAddress, rankStructuredData, postalAddress, "address: "+postalAddress)

	logoReference := item.Text("logo")
	if logo := item.FindItem("logo"); logo != nil {
		logoReference = logo.Text("url", "contentUrl")
	}

	p.addLogoCandidate(rankStructuredData, logoReference, "logo")

	for _, sameAs := range item.FindProperties("sameAs") {
		p.addAccountCandidate(rankStructuredData, p.ResolveURL(sameAs.NormalizedText()))
	}

	p.extractStructuredHours(item)
}

func formatPostalAddress(item *htmldoc.Item) string {
	postalAddress := item.FindItem("address")

	street := postalAddress.Text("streetAddress")
	if street == "" {
		return ""
	}

	postalCode := postalAddress.Text("postalCode")
	locality := postalAddress.Text("addressLocality")
	region := postalAddress.Text("addressRegion")
	hasStateCode := len(region) == 2

	localityLine := strings.TrimSpace(postalCode + " " + locality)
	if hasStateCode || slices.Contains(postalCodeLastCountries, postalAddress.Text("addressCountry")) {
		localityLine = model.SanitizeLine(locality + " " + region + " " + postalCode)
	}

	return strings.Trim(street+", "+localityLine, ", ")
}

func (p pageExtractor) extractStructuredHours(item *htmldoc.Item) {
	var lines []string
	for _, hours := range item.FindProperties("openingHours") {
		lines = append(lines, hours.NormalizedText())
	}

	for _, hours := range item.FindItems("openingHoursSpecification") {
		var days []string
		for _, day := range hours.FindProperties("dayOfWeek") {
			days = append(days, htmldoc.TrimVocabularyPrefix(day.NormalizedText()))
		}

		opens := hours.Text("opens")
		closes := hours.Text("closes")
		isClosed := opens == closes // by search engine convention, a closed day has 00:00 for both

		isHoliday := hours.Text("validFrom", "validThrough") != ""
		if !isClosed && !isHoliday {
			lines = append(lines, strings.Join(days, ",")+" "+opens+"-"+closes)
		}
	}

	hours, _ := ParseHours(strings.Join(lines, "\n"))
	p.addCandidate(FieldOpeningHours, rankStructuredData, hours, "openingHours: "+hours)
}
