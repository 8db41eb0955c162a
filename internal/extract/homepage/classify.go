package homepage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// Kind is the classification of a site.
type Kind string

// Site kinds.
const (
	KindShop    Kind = "shop"
	KindParked  Kind = "parked" // for sale, or a placeholder of a registrar, server or unopened shop
	KindOther   Kind = "other"
	KindUnknown Kind = "unknown" // the page's content is not in its HTML
)

// minShopScore exceeds the sum of any two weak signals, such as a software vendor's prices and card logos.
const minShopScore = 4

// shopSignals accumulates the weighted evidence that a site is a shop.
type shopSignals struct {
	score    int
	evidence []string
	hasCart  bool
}

func (s *shopSignals) addIf(condition bool, weight int, format string, args ...any) {
	if condition {
		s.score += weight
		s.evidence = append(s.evidence, fmt.Sprintf(format, args...))
	}
}

// addCartSignals scores the controls with which a customer orders.
func (s *shopSignals) addCartSignals(
	document *htmldoc.Document, text string, keywords commerceScan, elements elementScan, platform Platform,
) {
	cartControl := cmp.Or(keywords.inControls[cartKeyword], elements.cartWidget)
	cartEvidence := cmp.Or(cartControl, keywords.inText[cartKeyword], elements.cartMarker, findFirstMarker(text, otherScriptCartKeywords))
	account := keywords.inControls[accountKeyword]
	checkout := keywords.inControls[checkoutKeyword]
	hasHeading := document.Title() != "" || findMainHeading(document) != ""

	// A platform's theme may have a cart that nobody uses. Without a platform, somebody built it for this site.
	cartWeight := 2
	if platform.Name == "" && (keywords.inPaths[cartKeyword] != "" || elements.cartWidget != "") {
		cartWeight = 3
	}

	// Site builders put a hidden cart and login into the templates of all their sites.
	accountWeight := 2
	if platform.IsHosted() && !platform.IsEcommerce {
		accountWeight = 1
	}

	s.hasCart = cartEvidence != ""
	s.addIf(s.hasCart, cartWeight, "has a cart (%s)", cartEvidence)
	s.addIf(cartControl != "" && account != "" && hasHeading, accountWeight, "has a customer account (%s)", account)
	s.addIf(cartControl != "" && checkout != "", 1, "has a checkout (%s)", checkout)
}

func collectShopSignals(document *htmldoc.Document, text string, links []htmldoc.Link, elements elementScan, facts Facts) shopSignals {
	keywords := scanCommerceKeywords(document, text, links, facts.Language)
	for _, label := range elements.scriptedLinkLabels {
		keywords.addLine(label)
	}

	buyEvidence := cmp.Or(keywords.inText[buyKeyword], elements.buyButtonMarker)
	if buyEvidence == "" {
		buyEvidence = findMailOrderLink(keywords, facts)
	}

	delivery := keywords.inText[deliveryKeyword]
	productCount := max(keywords.productLinkCount, elements.productTileCount)
	priceCount := facts.Prices.DisplayedCount

	priceWeight := 1
	if priceCount >= 8 {
		priceWeight = 2
	}

	// A shop plugin can be left installed on any site, whereas a hosted shop costs rent.
	platformWeight := 2
	if facts.Platform.IsHosted() {
		platformWeight = 3
	}

	var signals shopSignals
	signals.addIf(facts.Platform.IsEcommerce, platformWeight, "runs on %s", facts.Platform.Name)
	signals.addCartSignals(document, text, keywords, elements, facts.Platform)

	// Many sites without a shop of their own have a link "Shop".
	selfDescription := keywords.inText[shopKeyword]
	if signals.hasCart {
		selfDescription = cmp.Or(selfDescription, keywords.inControls[shopLinkKeyword])
	}

	signals.addIf(buyEvidence != "", 2, "has a button to buy (%s)", buyEvidence)
	signals.addIf(priceCount >= 3, priceWeight, "shows %d prices", priceCount)
	signals.addIf(productCount >= 3, 1, "lists products")
	signals.addIf(keywords.inText[stockKeyword] != "", 1, "tells of stock (%s)", keywords.inText[stockKeyword])
	signals.addIf(delivery != "", 1, "tells of delivery or returns (%s)", delivery)
	signals.addIf(delivery == "" && facts.ReturnsURL != "", 1, "has a page on returns")
	signals.addIf(delivery == "" && facts.ReturnsURL == "" && facts.WithdrawalURL != "", 1, "has a withdrawal form")
	signals.addIf(selfDescription != "", 1, "calls itself a shop (%s)", selfDescription)
	signals.addIf(len(facts.Payments) >= 2, 1, "names %d payment methods", len(facts.Payments))

	if signals.score > 0 && signals.score < minShopScore {
		shopItems := document.ParseStructuredData().FilterByType("Product", "OnlineStore")
		signals.addIf(len(shopItems) > 0, 1, "has the structured data of a shop")
	}

	// A restaurant or a service also has prices, delivery or refunds, and payment methods.
	showsGoods := productCount >= 3 || keywords.inText[stockKeyword] != "" || selfDescription != ""
	if !signals.hasCart && buyEvidence == "" && !facts.Platform.IsEcommerce && !showsGoods {
		signals.score = min(signals.score, minShopScore-1)
	}

	isTrialOnly := keywords.inText[trialKeyword] != "" && buyEvidence == ""
	signals.addIf(isTrialOnly, -2, "offers a trial, as a software firm does (%s)", keywords.inText[trialKeyword])

	return signals
}

// findMailOrderLink returns the label of a link such as "Order now" on a page with prices and cash on delivery, or "".
// A shop with one product has such a link in place of a cart, and a service is not paid for on delivery.
func findMailOrderLink(keywords commerceScan, facts Facts) string {
	isCashOnDelivery := func(payment Payment) bool { return payment.Method == "cash_on_delivery" }
	if facts.Prices.DisplayedCount == 0 || !slices.ContainsFunc(facts.Payments, isCashOnDelivery) {
		return ""
	}

	return keywords.inControls[shopLinkKeyword]
}

func classifySite(document *htmldoc.Document, text string, elements elementScan, facts Facts, signals shopSignals) (Kind, []string) {
	isShop := signals.score >= minShopScore
	if evidence := detectParkedDomain(document, text, isShop, facts.Platform.IsEcommerce); evidence != "" {
		return KindParked, []string{evidence}
	}

	if isShop {
		return KindShop, signals.evidence
	}

	if evidence := detectHiddenContent(document, text, elements, signals.hasCart); evidence != "" {
		return KindUnknown, []string{evidence}
	}

	return KindOther, signals.evidence
}
