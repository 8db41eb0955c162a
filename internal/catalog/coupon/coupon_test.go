package coupon_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/coupon"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const shopName = "shop.test"

type fixture struct {
	*app.App
	*testing.T
	now time.Time
}

func readConfig(directory, configuration string) (*config.Config, error) {
	settings := config.Default()
	settings.DataDirectory = directory
	path := filepath.Join(directory, "shopwren.toml")

	writeErr := os.WriteFile(path, []byte(configuration), 0o600)
	readErr := settings.ReadFile(path)

	return &settings, errors.Join(writeErr, readErr, settings.Validate())
}

func newFixture(t *testing.T, database storetest.Database, configuration string) *fixture {
	f := &fixture{T: t, now: time.Date(2026, time.June, 2, 12, 0, 0, 0, time.UTC)}

	settings, err := readConfig(database.Directory, configuration)
	storetest.RequireNoError(t, err)
	settings.DatabaseURL = database.PostgresURL

	dependencies := app.Dependencies{Logger: slog.New(slog.DiscardHandler), Clock: func() time.Time { return f.now }}
	f.App, err = app.Open(t.Context(), settings, dependencies)
	storetest.RequireNoError(t, err)
	t.Cleanup(func() { f.Close() })

	storetest.SeedCrawl(t, f.Store, shopName, f.now, storetest.NewProduct("1", "Green tea", "20"))

	return f
}

func newInput(code, percent string) config.CouponInput {
	return config.CouponInput{Code: config.Literal(code), Percent: config.Literal(percent), EndDate: "2026-06-02"}
}

func (f *fixture) saveOperatorCoupon(input config.CouponInput) {
	f.Helper()
	_, err := f.Coupons.SaveOperatorCoupon(f.Context(), shopName, input)
	storetest.RequireNoError(f.T, err)
}

func (f *fixture) saveMemberCoupon(member ownertest.Member, input config.CouponInput) {
	f.Helper()
	_, err := f.Coupons.SaveMemberCoupon(f.Context(), member.Member, input)
	storetest.RequireNoError(f.T, err)
}

// expectOfferCoupons checks the code, source and price of each public coupon of the shop's offer.
func (f *fixture) expectOfferCoupons(expected string) {
	f.Helper()
	siteView := f.ListingService.NewSiteView(f.Config.MainSite())

	product, err := siteView.GetProduct(f.Context(), shopName, "1")
	storetest.RequireNoError(f.T, err)
	storetest.RequireNoError(f.T, siteView.LoadOfferCoupons(f.Context(), []*listing.Offer{product.Offers[0]}))

	var descriptions []string
	for _, offered := range product.Offers[0].ListCoupons() {
		descriptions = append(descriptions, fmt.Sprint(offered.Code, " ", offered.Source, " ", offered.Price))
	}

	if got := strings.Join(descriptions, ", "); got != expected {
		f.Errorf("got coupons %q, expected %q", got, expected)
	}
}

func (f *fixture) expectRowCount(expected int) {
	f.Helper()
	rowCount, err := db.QueryValue[int](f.Context(), f.Store.DB.Session, `SELECT count(*) FROM coupons`)
	if err != nil || rowCount != expected {
		f.Errorf("got %d rows and error %v, expected %d rows", rowCount, err, expected)
	}
}

func TestSourcesCombineByPrecedenceAndExpire(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, `
			[[shop."www.shop.test".coupon]]
			code = "FILE"
			amount = 1.50
			currency = "eur"
			ends = 2026-06-02
			[[shop."www.shop.test".coupon]]
			code = "EXPIRED"
			percent = 50
			ends = "2026-06-01"`)

		member := ownertest.ClaimDomain(t, f.Store, shopName)
		f.saveMemberCoupon(member, newInput("file", "90"))
		f.saveMemberCoupon(member, newInput("both", "80"))
		f.saveMemberCoupon(member, newInput("OWN", "25"))
		f.saveOperatorCoupon(newInput("BOTH", "10"))
		f.saveOperatorCoupon(config.CouponInput{Code: "ABROAD", Percent: "70", Market: "us", EndDate: "2026-06-02"})

		if _, err := f.Coupons.SaveOperatorCoupon(t.Context(), shopName, newInput("File", "5")); !errors.Is(err, apperr.Conflict) {
			t.Errorf("got %v for a configured code, expected a conflict", err)
		}

		f.now = time.Date(2026, time.June, 2, 23, 59, 59, 0, time.UTC)
		storetest.RequireNoError(t, f.Coupons.PruneExpired(t.Context()))
		f.expectOfferCoupons("OWN shop 15.00, BOTH site 18.00, FILE site 18.50")

		f.now = f.now.Add(time.Second)
		f.expectOfferCoupons("")
		storetest.RequireNoError(t, f.Coupons.PruneExpired(t.Context()))
		f.expectRowCount(0)
	})
}

func TestSaveReplacesSameCodeAndEnforcesLimit(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	for i := range config.MaxCouponsPerSource {
		f.saveOperatorCoupon(newInput(fmt.Sprint("ÄRA", i), "10"))
	}

	f.saveOperatorCoupon(newInput("ära0", "20"))
	f.expectRowCount(config.MaxCouponsPerSource)

	if _, err := f.Coupons.SaveOperatorCoupon(t.Context(), shopName, newInput("MORE", "5")); !errors.Is(err, coupon.ErrTooManyCoupons) {
		t.Errorf("got %v, expected ErrTooManyCoupons", err)
	}

	f.saveMemberCoupon(ownertest.ClaimDomain(t, f.Store, shopName), newInput("MORE", "5"))
}

func TestCouponsEndWithClaimOptOutAndErasure(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, "")
		formerMember := ownertest.ClaimDomain(t, f.Store, shopName)
		f.saveMemberCoupon(formerMember, newInput("OWN", "25"))
		f.saveOperatorCoupon(newInput("SITE", "10"))

		member := ownertest.ClaimDomain(t, f.Store, shopName)
		if _, err := f.Coupons.SaveMemberCoupon(t.Context(), formerMember.Member, newInput("LATE", "5")); !errors.Is(err, apperr.NotFound) {
			t.Errorf("got %v for a former member, expected not found", err)
		}

		f.expectOfferCoupons("SITE site 18.00")

		f.saveMemberCoupon(member, newInput("OWN", "25"))
		storetest.RequireNoError(t, f.Store.Ownership.SaveOptOut(t.Context(), shopName, false))
		f.expectRowCount(0)

		f.saveMemberCoupon(ownertest.ClaimDomain(t, f.Store, shopName), newInput("OWN", "25"))
		storetest.RequireNoError(t, f.Store.Privacy.DeleteDomainItems(t.Context(), shopName))
		f.expectRowCount(0)
	})
}

func TestBriefListingHasNoCoupons(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "[[collection]]\nname = 'default'\nlisting = 'brief'")
	f.saveOperatorCoupon(newInput("SITE", "10"))
	f.expectOfferCoupons("")

	ownertest.ClaimDomain(t, f.Store, shopName)
	f.expectOfferCoupons("SITE site 18.00")
}

func TestInvalidCouponErrorNamesField(t *testing.T) {
	const valid = "code = 'A'\nends = 2026-06-02\n"

	for fields, expectedField := range map[string]string{
		"code = 'A'\npercent = 5":                      "ends",
		"code = 'A B'\npercent = 5\nends = 2026-06-02": "code",
		valid:                                      "discount",
		valid + "percent = 5\namount = 5":          "discount",
		valid + "percent = 100":                    "percent",
		valid + "amount = 5":                       "currency",
		valid + "percent = 5\nmin_order = 40":      "currency",
		valid + "amount = 0.001\ncurrency = 'EUR'": "amount",
		valid + "percent = 5\nmarket = 'Europe'":   "market",
		valid + "percent = 5\ncondition = '" + strings.Repeat("x", 121) + "'": "condition",
	} {
		_, err := readConfig(t.TempDir(), "[[shop.'shop.test'.coupon]]\n"+fields)
		if fieldErr, ok := errors.AsType[*config.FieldError](err); !ok || fieldErr.Field != expectedField {
			t.Errorf("%q: got %v, expected an error for %s", fields, err, expectedField)
		}
	}
}
