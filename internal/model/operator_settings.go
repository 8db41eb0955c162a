package model

// OperatorSettings are the stored settings of a shop that the configuration file can also set, and then overrides.
// Package config resolves them. The JSON names are a storage format.
type OperatorSettings struct {
	Shipping map[string]StoredShipping `json:"shipping,omitempty"` // by Shop.Market

	AffiliateParameters map[string]string `json:"affiliate,omitempty"`
	AffiliateURL        string            `json:"affiliate_url,omitempty"`

	FeedColumns  map[string]string `json:"feed_columns,omitempty"`
	FeedCurrency string            `json:"feed_currency,omitempty"`
}

// StoredShipping are the shipping terms of one market, in its currency. The JSON names are a storage format.
type StoredShipping struct {
	Cost          Amount `json:"cost"`
	FreeThreshold Amount `json:"free_from"`
}
