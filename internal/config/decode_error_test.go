package config_test

import "testing"

func TestTypeErrorsNameSettingAndExpectedValue(t *testing.T) {
	assertRejected(t, map[string]string{
		"rate_limit = 'hunter2'":           "line 1: rate_limit must be a whole number without quotes",
		"json = 'yes'":                     "json must be true or false",
		"db = 5":                           "db must be text in quotes",
		"allow_net = '127.0.0.0/8'":        "allow_net must be a list in square brackets, each item text in quotes",
		"allow_net = [8]":                  "allow_net must be a list in square brackets, each item text in quotes",
		"bot = 1":                          "bot must be a table, written [bot]",
		"[[bot]]":                          "bot must be a table, written [bot]",
		"[contact]":                        "contact must be text in quotes",
		"[bot]\nshared_per_second = '1,5'": "line 2: bot.shared_per_second must be a number without quotes",
		"[bot]\npause = ['2s']":            "bot.pause must be text in quotes",
		"collection = 'coffee'":            "collection must be a list of tables, each written [[collection]]",
		"[[collection]]\nslow_goods = 1":   "collection.slow_goods must be true or false",
		"[shop.'a.test']\naffiliate = { ref = 1 }": "affiliate",
		"[shop]\n'a.test' = 4.9":                   `must be a table, written [shop."a.test"]`,
	})
}

func TestPastedTextIsReadOrRejectedWithCause(t *testing.T) {
	cfg := mustLoadConfig(t, "rate_limit = 7\r[[collection]]\r\nname = 'ｗｈｅｙ'\r")
	if cfg.RateLimit != 7 || cfg.Collections[0].Name != "whey" {
		t.Errorf("got rate limit %d and collection %q, expected 7 and whey", cfg.RateLimit, cfg.Collections[0].Name)
	}

	assertRejected(t, map[string]string{"json = true\nrate_limit =\u00a07": "line 2: contains a no-break space"})
}
