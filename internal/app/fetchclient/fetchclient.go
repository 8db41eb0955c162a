// Package fetchclient connects a fetch.Client to storage, the shop platforms and the HTML parser, none of which
// package fetch knows. It is separate from package app so that tests build their clients in the same way.
package fetchclient

import (
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/platform/shopify"
	"github.com/shopwren/shopwren/internal/catalog/platform/woocommerce"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/storage"
)

// New returns a client that recognizes the throttle signals of every platform. They apply to all jobs, because any job
// may request a page of a site that runs on such a platform (P7).
func New(repositories *storage.Repositories, options fetch.Options) (*fetch.Client, error) {
	dependencies := fetch.Dependencies{
		Store:             repositories.Crawler,
		OptOuts:           repositories.Ownership,
		Clock:             repositories.DB,
		ThrottleSignals:   slices.Concat(shopify.ThrottleSignals(), woocommerce.ThrottleSignals()),
		EstimateTreeBytes: htmldoc.EstimateTreeBytes,
	}

	return fetch.NewClient(dependencies, options)
}
