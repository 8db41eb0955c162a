package model

import (
	"fmt"
	"net/url"
	"strings"
)

// ProductKey identifies a product, or one of its offers if Variant is set, by shop name and platform IDs.
type ProductKey struct{ Shop, Product, Variant string }

// String returns SHOP/PRODUCT_ID or SHOP/PRODUCT_ID/VARIANT_ID, with the IDs escaped as URL path segments.
func (k ProductKey) String() string {
	path := k.Shop + "/" + url.PathEscape(k.Product) + "/" + url.PathEscape(k.Variant)
	return strings.TrimSuffix(path, "/")
}

// ParseProductKey parses the output of [ProductKey.String].
func ParseProductKey(text string) (ProductKey, error) {
	host, escapedIDs, _ := strings.Cut(text, "/")
	escapedProductID, escapedVariantID, _ := strings.Cut(escapedIDs, "/")

	productID, productErr := url.PathUnescape(escapedProductID)
	variantID, variantErr := url.PathUnescape(escapedVariantID)
	if productID == "" || productErr != nil || variantErr != nil {
		return ProductKey{}, fmt.Errorf("invalid product key %q: expected SHOP/PRODUCT_ID or SHOP/PRODUCT_ID/VARIANT_ID", text)
	}

	shopURL, err := ParseShopURL(host)
	if err != nil {
		return ProductKey{}, err
	}

	return ProductKey{Shop: shopURL.Name, Product: productID, Variant: variantID}, nil
}
