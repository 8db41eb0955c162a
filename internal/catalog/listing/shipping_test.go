package listing

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestShippingPrefersConfigurationThenFeedThenPage(t *testing.T) {
	for _, test := range []struct {
		configured, configuredThreshold, feed, page, pageThreshold string
		isBrief                                                    bool
		expected                                                   string
	}{
		{configured: "3", feed: "4", page: "5", pageThreshold: "10", expected: "3.00"},
		{feed: "4", page: "5", pageThreshold: "10", expected: "4.00"},
		{configuredThreshold: "50", feed: "4", expected: "4.00"},
		{configuredThreshold: "20", feed: "4", expected: "0.00"},
		{page: "5", pageThreshold: "50", expected: "5.00"},
		{page: "5", pageThreshold: "20", expected: "0.00"},
		{pageThreshold: "50", expected: "unknown"},
		{page: "5", isBrief: true, expected: "unknown"},
	} {
		shop := &Shop{
			Currency:              "EUR",
			IsBrief:               test.isBrief,
			Shipping:              model.ParseAmount(test.configured),
			FreeShippingThreshold: model.ParseAmount(test.configuredThreshold),
		}

		stored := &model.Offer{Price: model.ParseAmount("20"), Currency: "EUR", ShippingCost: model.ParseAmount(test.feed)}
		stored.Facts.Terms = &model.PurchaseTerms{
			Currency:              "EUR",
			ShippingCost:          model.ParseAmount(test.page),
			FreeShippingThreshold: model.ParseAmount(test.pageThreshold),
		}

		offer := new(SiteView).presentOffer(&Product{Shop: shop, stored: &model.Listing{}}, stored)
		if got := offer.Shipping.String(); got != test.expected {
			t.Errorf("%+v: got shipping %s", test, got)
		}
	}
}
