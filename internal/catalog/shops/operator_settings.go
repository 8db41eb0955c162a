package shops

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/platform/merchantfeed"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// MaxSettingBytes limits the text of a feed URL, an affiliate setting and the feed columns.
const MaxSettingBytes = 2000

// ErrConfigured means that the configuration file sets the same thing, so that a stored value would have no effect.
var ErrConfigured = errors.New("the configuration file decides")

// OperatorSettingsUpdate changes model.OperatorSettings. A nil field leaves its setting unchanged, and an empty one clears it.
type OperatorSettingsUpdate struct {
	Shipping, FreeShippingFrom *string // decimal amounts in the currency of the market
	AffiliateURL               *string
	AffiliateParameters        *string // a query string, such as "ref=prices&utm_source=site"
	FeedColumns                *string // pairs such as "price=Sale Price", separated by commas or line breaks
	FeedCurrency               *string
}

// applyTo returns a copy of settings with the update, or a *config.FieldError.
func (u OperatorSettingsUpdate) applyTo(settings model.OperatorSettings, market string) (model.OperatorSettings, error) {
	err := errors.Join(u.applyShipping(&settings, market), u.applyAffiliate(&settings), u.applyFeedMapping(&settings))
	return settings, err
}

func (u OperatorSettingsUpdate) applyShipping(settings *model.OperatorSettings, market string) error {
	terms := settings.Shipping[market]

	err := errors.Join(parseAmount("shipping", u.Shipping, &terms.Cost), parseAmount("free_shipping_from", u.FreeShippingFrom, &terms.FreeThreshold))
	if err != nil {
		return err
	}

	termsByMarket := map[string]model.StoredShipping{}
	maps.Copy(termsByMarket, settings.Shipping)
	termsByMarket[market] = terms

	if terms == (model.StoredShipping{}) {
		delete(termsByMarket, market)
	}

	settings.Shipping = termsByMarket

	return nil
}

func parseAmount(field string, text *string, amount *model.Amount) error {
	if text == nil {
		return nil
	}

	var parsed config.Amount
	if strings.TrimSpace(*text) != "" {
		if err := parsed.UnmarshalText([]byte(*text)); err != nil {
			return config.NewFieldError(field, "%v", err)
		}
	}

	*amount = parsed.Amount

	return nil
}

func (u OperatorSettingsUpdate) applyAffiliate(settings *model.OperatorSettings) error {
	if u.AffiliateURL != nil {
		if err := checkLength("affiliate_url", *u.AffiliateURL); err != nil {
			return err
		}

		affiliate := config.Affiliate{AffiliateURL: *u.AffiliateURL}
		if err := affiliate.ValidateURLTemplate(); err != nil {
			return config.NewFieldError("affiliate_url", "%v", err)
		}

		settings.AffiliateURL = affiliate.AffiliateURL
	}

	if u.AffiliateParameters == nil {
		return nil
	}

	var err error
	settings.AffiliateParameters, err = parseAffiliateParameters(*u.AffiliateParameters)

	return err
}

func parseAffiliateParameters(query string) (map[string]string, error) {
	if err := checkLength("affiliate", query); err != nil {
		return nil, err
	}

	invalidErr := config.NewFieldError("affiliate", "got %q, expected distinct parameters such as ref=prices&utm_source=site", query)

	parsed, err := url.ParseQuery(strings.TrimLeft(model.SanitizeLine(query), "?&"))
	if err != nil {
		return nil, invalidErr
	}

	parameters := map[string]string{}

	for name, values := range parsed {
		// A slash shows that a whole URL was pasted.
		if name == "" || strings.ContainsAny(name, "/? ") || len(values) > 1 || values[0] == "" {
			return nil, invalidErr
		}

		parameters[name] = values[0]
	}

	return parameters, nil
}

func (u OperatorSettingsUpdate) applyFeedMapping(settings *model.OperatorSettings) error {
	if u.FeedCurrency != nil {
		settings.FeedCurrency = strings.ToUpper(strings.TrimSpace(*u.FeedCurrency))

		if (merchantfeed.Mapping{Currency: settings.FeedCurrency}).Validate() != nil {
			return config.NewFieldError("feed_currency", "%q is not a currency code such as EUR", *u.FeedCurrency)
		}
	}

	if u.FeedColumns == nil {
		return nil
	}

	if err := checkLength("feed_columns", *u.FeedColumns); err != nil {
		return err
	}

	settings.FeedColumns = parseFeedColumns(*u.FeedColumns)

	if err := (merchantfeed.Mapping{Columns: settings.FeedColumns}).Validate(); err != nil {
		return config.NewFieldError("feed_columns", "%s", strings.TrimPrefix(err.Error(), "feed_columns."))
	}

	return nil
}

// parseFeedColumns returns nil for blank text. A comma separates pairs only in text without a line break.
func parseFeedColumns(text string) map[string]string {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}

	separator := ","
	if strings.Contains(text, "\n") {
		separator = "\n"
	}

	columns := map[string]string{}

	for pair := range strings.SplitSeq(text, separator) {
		if field, column, _ := strings.Cut(model.SanitizeLine(pair), "="); field != "" || column != "" {
			columns[strings.ToLower(strings.TrimSpace(field))] = strings.TrimSpace(column)
		}
	}

	return columns
}

func checkLength(field, text string) error {
	if len(text) > MaxSettingBytes {
		return config.NewFieldError(field, "got %d bytes, expected at most %d", len(text), MaxSettingBytes)
	}

	return nil
}

// checkNotConfigured permits clearing a stored value that the file overrides.
func (u OperatorSettingsUpdate) checkNotConfigured(configured config.ConfiguredSettings, shopName string) error {
	isSet := func(value *string) bool { return value != nil && strings.TrimSpace(*value) != "" }

	var setting string

	switch {
	case configured.Shipping && (isSet(u.Shipping) || isSet(u.FreeShippingFrom)):
		setting = "shipping terms"
	case configured.Affiliate && (isSet(u.AffiliateURL) || isSet(u.AffiliateParameters)):
		setting = "affiliate link"
	case configured.FeedMapping && (isSet(u.FeedColumns) || isSet(u.FeedCurrency)):
		setting = "feed columns and currency"
	default:
		return nil
	}

	return apperr.Conflict.Errorf("%w the %s of %s: change the file", ErrConfigured, setting, shopName)
}

func (s *Service) saveOperatorSettings(ctx context.Context, name string, update SettingsUpdate) error {
	shop, err := s.Get(ctx, name)
	if err != nil {
		return err
	}

	markets := shop.ListMarketSettings()
	market := markets[max(update.findMarketIndex(markets), 0)].Market

	settings, err := update.applyTo(shop.Settings, market)
	if err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	return s.catalog.SetOperatorSettings(ctx, name, settings)
}
