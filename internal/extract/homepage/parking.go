package homepage

import (
	"fmt"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxPlaceholderPageBytes = 1200
	maxPlaceholderLinkCount = 3
)

const parkingServiceMarkers = "sedoparking.com|parkingcrew.net|bodis.com|/parking-lander/|parklogic.com|/adsense/domains/caf.js|location.href=\"/lander"

// detectParkedDomain returns the evidence that the page is parked, or "".
// A for-sale phrase overrides isShop, because domain marketplaces also have prices and carts.
func detectParkedDomain(document *htmldoc.Document, text string, isShop, isEcommercePlatform bool) string {
	const maxForSalePageBytes = 4000

	title := document.Title()
	if match, ok := getVocabulary().forSalePhrases.FindFirst(title); ok && !isEcommercePlatform {
		return fmt.Sprintf("the title says %q", title[match.Start:match.End])
	}

	shopName := model.DeriveShopName(document.URL.Hostname())
	if shopName != "" && strings.Contains(strings.ToLower(title), shopName+" is for sale") {
		return "the title offers the domain for sale"
	}

	if len(text) < maxForSalePageBytes && !isEcommercePlatform {
		if match, ok := getVocabulary().forSalePhrases.FindFirst(text); ok {
			return fmt.Sprintf("the page says %q", text[match.Start:match.End])
		}
	}

	if isShop || len(text) > maxPlaceholderPageBytes {
		return ""
	}

	// On a page with content and navigation, "coming soon" announces only a part of the site.
	titleAndText := title + "\n" + text
	if len(text) > maxPlaceholderPageBytes/2 && len(document.Links()) > maxPlaceholderLinkCount {
		titleAndText = title + "\n" + findMainHeading(document)
	}

	if match, ok := getVocabulary().placeholders.FindFirst(titleAndText); ok {
		return fmt.Sprintf("the page says little but %q", titleAndText[match.Start:match.End])
	}

	for _, script := range document.Scripts() {
		source := htmldoc.Attr(script, "src") + htmldoc.RawText(script)
		if service := findFirstMarker(source, parkingServiceMarkers); service != "" {
			return "a parking service's script: " + service
		}
	}

	return ""
}
