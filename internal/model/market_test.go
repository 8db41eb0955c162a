package model_test

import (
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestAddedMarketKeepsOrInheritsStorefront(t *testing.T) {
	type markets = []model.MarketSettings

	for _, test := range []struct {
		name            string
		current         model.MarketSettings
		added, expected markets
	}{
		{"appended", model.MarketSettings{Market: "US"}, markets{{Market: "GB"}, {Market: "US"}}, markets{{Market: "US"}, {Market: "GB"}}},
		{
			"kept", model.MarketSettings{Market: "GB", StorefrontPath: "/uk"},
			markets{{Market: "GB"}}, markets{{Market: "GB", StorefrontPath: "/uk"}},
		},
		{
			"replaced", model.MarketSettings{Market: "GB", StorefrontPath: "/uk"},
			markets{{Market: "GB", StorefrontPath: "/en-gb"}}, markets{{Market: "GB", StorefrontPath: "/en-gb"}},
		},
		{
			"inherited by the first", model.MarketSettings{FeedURL: "https://a.test/feed"},
			markets{{Market: "US"}, {Market: "GB"}}, markets{{Market: "US", FeedURL: "https://a.test/feed"}, {Market: "GB"}},
		},
		{"of another country", model.MarketSettings{StorefrontPath: "/en-gb"}, markets{{Market: "US"}}, markets{{Market: "US"}}},
	} {
		if got := model.AddMarkets(&model.Shop{MarketSettings: test.current}, test.added); !slices.Equal(got, test.expected) {
			t.Errorf("%s: got %+v, expected %+v", test.name, got, test.expected)
		}
	}
}
