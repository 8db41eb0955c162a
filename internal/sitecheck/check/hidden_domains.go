package check

import (
	"context"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
)

const hiddenDomainText = "a site that is not listed here"

// verifyNotErased keeps visitors from storing new data about an erased domain.
func (c *Checker) verifyNotErased(ctx context.Context, target string) error {
	shopURL, err := model.ParseShopURL(target)
	if err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	isErased, err := c.optOuts.IsDomainErased(ctx, shopURL.Name)
	if err != nil || !isErased {
		return err
	}

	return apperr.Forbidden.Errorf("%s is not checked, because its data was erased", shopURL.Name)
}

// decodeVisibleReport returns the report of check without the names of other domains that are opted out or erased.
func (c *Checker) decodeVisibleReport(ctx context.Context, check sitecheckstore.Check) (*Report, error) {
	report, err := decodeReport(check)
	if err != nil {
		return nil, err
	}

	hiddenDomains, err := redact.FindHiddenDomains(check.Report, check.Domain, func(domain string) (bool, error) {
		return c.optOuts.IsDomainHidden(ctx, domain)
	})
	if err != nil {
		return nil, err
	}

	hiddenDomains.RedactFields(report, hiddenDomainText)
	return report, nil
}
