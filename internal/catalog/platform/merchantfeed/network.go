package merchantfeed

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/model"
)

// maxLinkNesting is the number of tracking links that may enclose the shop's URL.
const maxLinkNesting = 3

// These query parameters attribute a visit or select a variant, so they do not identify a product.
// A name that ends with an underscore is a prefix.
var (
	trackingParameters = strings.Fields(`utm_ pk_ mtm_ awc aw_affid sv1 sv_campaign_id tduid cjevent irclickid irgwc ranmid raneaid ransiteid
		gclid fbclid msclkid wgu wgexpiry affid affiliate affiliate_id ref refid referrer spartner`)
	variantParameters = strings.Fields(`variant variant_id variation_id skuid idsku attribute_ size color`)
)

// identifyByLink sets the item's link to the shop's own URL, and derives its product ID from that.
// It returns false if the item has no URL of the shop.
func (i *feedItem) identifyByLink(shopName string) bool {
	link := findShopURL(i.fields[fieldLink], shopName, maxLinkNesting)
	if link == nil {
		link = findShopURL(i.fields[fieldTrackingLink], shopName, maxLinkNesting)
	}

	if link == nil {
		return false
	}

	link.User = nil
	link.RawQuery = removeParameters(link.RawQuery, trackingParameters)

	// A wrong mapping must not make the crawler fetch a tracking link as an image.
	if i.fields[fieldImage] == i.fields[fieldLink] || i.fields[fieldImage] == i.fields[fieldTrackingLink] {
		i.fields[fieldImage] = ""
	}

	i.fields[fieldLink] = link.String()
	i.fields[fieldTrackingLink] = ""
	i.fields[fieldGroupID] = deriveProductID(link)

	return true
}

// findShopURL returns the URL of the shop that link names in a query parameter, else link if it is one, else nil.
func findShopURL(link, shopName string, nestingLimit int) *url.URL {
	if len(link) > model.MaxURLBytes || nestingLimit < 0 {
		return nil
	}

	parsed, err := url.Parse(link)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return nil
	}

	for parameter := range strings.SplitSeq(parsed.RawQuery, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if !strings.HasPrefix(value, "http") || isListedParameter(name, trackingParameters) {
			continue
		}

		destination, _ := url.QueryUnescape(value) // empty if invalid
		if found := findShopURL(destination, shopName, nestingLimit-1); found != nil {
			return found
		}
	}

	// A link to the home page, as some tracking links have, would merge all products.
	if !model.IsURLOfShop(shopName, parsed) || len(parsed.Path) <= 1 && removeParameters(parsed.RawQuery, trackingParameters) == "" {
		return nil
	}

	return parsed
}

func removeParameters(query string, names []string) string {
	if query == "" {
		return ""
	}

	kept := slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return name == "" || isListedParameter(name, names)
	})

	return strings.Join(kept, "&")
}

func isListedParameter(name string, names []string) bool {
	name = strings.ToLower(name)

	return slices.ContainsFunc(names, func(listed string) bool {
		return name == listed || strings.HasSuffix(listed, "_") && strings.HasPrefix(name, listed)
	})
}

// deriveProductID returns the path and the identifying parameters of link, or their hash if they are no valid ID.
func deriveProductID(link *url.URL) string {
	id := strings.Trim(link.EscapedPath(), "/")
	if query := removeParameters(link.RawQuery, variantParameters); query != "" {
		id += "?" + query
	}

	if !platform.IsValidID(id) {
		return fmt.Sprintf("%016x", xxh3.HashString(id))
	}

	return id
}

// findOwnLinkHost returns the shop name in a column of direct links, which a table has beside its tracking links.
func (i *feedItem) findOwnLinkHost() string {
	link, err := url.Parse(i.fields[fieldLink])
	trackingLink, trackingErr := url.Parse(i.fields[fieldTrackingLink])

	if err != nil || trackingErr != nil || trackingLink.Host == "" || link.Host == trackingLink.Host {
		return ""
	}

	return model.DeriveShopName(strings.ToLower(link.Hostname()))
}

// assignVariantIDs makes the variant IDs of a network's product distinct. Some feeds repeat a product's ID for each size.
func assignVariantIDs(variants []model.Variant, productID string) {
	countsByID := make(map[string]int, len(variants))
	for i := range variants {
		countsByID[variants[i].ID]++
	}

	for i := range variants {
		variant := &variants[i]

		if suffix := cmp.Or(variant.Name, variant.GTIN); suffix != "" && countsByID[variant.ID] > 1 {
			variant.ID = strings.TrimPrefix(variant.ID+"/"+model.TruncateBytes(suffix, 100), "/")
		}

		variant.ID = cmp.Or(platform.SanitizeLine(variant.ID), productID)
	}
}
