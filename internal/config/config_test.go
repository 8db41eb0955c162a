package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

func TestCrawlIntervalIsMinimumAcrossCollections(t *testing.T) {
	cfg := mustLoadConfig(t, "\uFEFF[[Collection]]\r\nName = 'Coffee'\r\nslow_goods = true\r\n"+
		"[[Collection]]\nname = 'whey'\ninterval = '12 hours'\n")

	for collections, expected := range map[string]time.Duration{
		"":             6 * time.Hour,
		"coffee":       24 * time.Hour,
		"coffee whey":  12 * time.Hour,
		"coffee other": 6 * time.Hour,
	} {
		got := cfg.ResolveCrawlInterval(&model.Shop{Collections: strings.Fields(collections)})
		if got != expected {
			t.Errorf("collections %q: got %s, expected %s", collections, got, expected)
		}
	}
}

func TestValidationErrorsIdentifySetting(t *testing.T) {
	assertRejected(t, map[string]string{
		"contcat = 'a@b.test'":                       `line 1: unknown setting "contcat"`,
		"[[collection]]\nname='a'\nintervall = '1h'": `line 3: unknown setting "collection.intervall"`,
		"[[collection]]\nname='a'\ninterval = 6":     `invalid duration`,
		"[[collection]]\nname='a'\nlisting = 'x'":    `collection "a": listing must be`,
		"[[Collection]]\n[[collection]]":             "differ only in case",
		"[bot]\npause = '10ms'":                      "below the crawl policy's minimum",
		"[shop.'a.test'.select]\nprice = 'p['":       `line 2: invalid selector "p["`,
		"[shop.'a.test'.select]\nprice = '$.['":      "JSON path",
		"[shop.'a.test'.select]\nprize = 'p'":        "prize",
		"[shop.'a.test'.select]\nvariants = 'li'":    `shop."a.test".select: variants requires variant.name`,
		"[shop.'a.test'.select]\ncurrency = 'euro'":  `currency "euro"`,
		"[shop.'a.test'.feed_columns]\nprize = 'P'":  `shop."a.test".feed_columns.prize: unknown field`,
		"[shop.'a.test'.feed_columns]\ntitle = 'T'":  "feed_columns.link is missing",
		"[shop.'a.test'.feed_columns]\ntitle = ' '":  "feed_columns.title: invalid column",
		"[shop.'a.test']\nfeed_currency = 'euro'":    `feed_currency: invalid currency "euro"`,
		"[bot]\nshared_per_second = nan":             "must be above 0",
		"contact = \"a@b.test\\r\\nX: y\"":           "invalid email address",
		"public_url = 'prices.example'":              "public-url",
		"allow_net = ['localhost']":                  "invalid IP range",
		"db = 'postgres://me:hunter2@host":           "line 1",
	})
}

func TestNormalizeCollectionName(t *testing.T) {
	for input, expected := range map[string]string{"Gru\u0308ner Tee": "grüner-tee", "चाय": "चाय"} {
		got, err := config.NormalizeCollectionName(input)
		if got != expected || err != nil {
			t.Errorf("NormalizeCollectionName(%q): got %q and error %v, expected %q", input, got, err, expected)
		}
	}
}
