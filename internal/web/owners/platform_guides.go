package owners

import "slices"

// platformGuide names the steps that add a meta tag on a platform. Its messages are steps.PLATFORM_open and steps.PLATFORM_paste.
type platformGuide struct{ Platform, Title string }

var platformGuides = []platformGuide{
	{Platform: "shopify", Title: "Shopify"},
	{Platform: "woocommerce", Title: "WooCommerce"},
	{Platform: "wix", Title: "Wix"},
	{Platform: "squarespace", Title: "Squarespace"},
	{Platform: "magento", Title: "Magento"},
}

// selectPlatformGuides returns the guide of platform, if any. It returns all guides if platform is empty.
func selectPlatformGuides(platform string) []platformGuide {
	return slices.DeleteFunc(slices.Clone(platformGuides), func(guide platformGuide) bool { return platform != "" && guide.Platform != platform })
}
