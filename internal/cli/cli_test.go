package cli_test

import "testing"

func TestUsageErrorsExitWithStatusTwo(t *testing.T) {
	f := newFixture(t)
	f.openStore()

	for commandLine, expected := range map[string]string{
		"crwal":                      "crawl",
		"add":                        "specify a shop",
		"add nonsense":               "lacks an ending",
		"add --from missing.txt":     "missing.txt",
		"add a.test --market Narnia": "not a country",
		"crawl --collection cofee":   "no shop is in the collection cofee",
		"export":                     "history, offers",
		"export prices":              "prices",
		"export offers --format xls": "expected jsonl",
		"import history":             "history takes FILE, and got 0 arguments",
		"robots /":                   "file",
		"search":                     "takes WORDS…",
		"search tea --sort best":     "best",
		"shops --nope":               "--nope",
		"shops --allow-net x":        "invalid IP range",
		"shops a.test":               "shops takes no argument, and got 1 argument",
	} {
		f.assertCommand(commandLine, 2, expected)
	}
}

func TestHelpOmitsBooleanFlagValues(t *testing.T) {
	f := newFixture(t)
	f.assertCommand("search --help", 0, "--in-stock  ", "--json  ", "one of creatine_price, discount")
}

func TestEmptyListsPrintMessage(t *testing.T) {
	f := newFixture(t)
	f.openStore()

	for _, commandLine := range []string{"shops", "correct list", "domains clusters", "domains watch", "alerts list", "channels list"} {
		f.assertCommand(commandLine, 0, "There is no ")
	}
}

func TestConfigPrecedenceIsFlagThenEnvThenFile(t *testing.T) {
	f := newFixture(t)

	f.env["SHOPWREN_CONFIG"] = writeTempFile(t, "shopwren.toml", "json = true\nallow_net = ['wrong']")
	f.assertCommand("version", 2, "wrong")

	f.env["SHOPWREN_ALLOW_NET"] = "127.0.0.0/8,::1"
	f.assertCommand("version", 0, `"version":`)

	f.env["SHOPWREN_JSON"] = "false"
	f.assertCommand("version", 0, "shopwren ")
	f.assertCommand("version --json", 0, `"version":`)
}

func TestDoctorPrintsRemediation(t *testing.T) {
	newFixture(t).assertCommand("doctor", 1, "fail  contact", "→ set contact")
	newFixture(t).assertCommand("doctor --json --db postgres://%", 1, `{"check":"database","status":"fail","found":"the database URL`)
}
