package config_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
)

func FuzzReadFile(f *testing.F) {
	f.Add("public_url = 'https://a.test'\n[images]\nbudget = '1.5 GB'\n" +
		"[[collection]]\nname = 'tea'\nmarkets = ['TR:EUR', 'uk']\ninterval = '6 hours'\n")
	f.Add("[shop.'a.test']\nshipping = '4.90'\n[[channel]]\nname = 'a'\nntfy = 'https://a.test/b'\n" +
		"[[alert]]\nname = 'a'\nkind = 'below'\nbelow = 9\ncurrency = 'eur'\n")

	path := filepath.Join(f.TempDir(), "shopwren.toml")

	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}

		cfg := config.Default()
		if err := cfg.ReadFile(path); err != nil {
			return
		}

		if err := cfg.Validate(); err != nil {
			return
		}

		delay := cfg.CrawlPolicy().MinRequestDelay
		if delay < time.Second {
			t.Errorf("got request delay %s, expected at least 1s", delay)
		}
	})
}

func FuzzDurationRoundTrip(f *testing.F) {
	for _, seed := range []string{"1h30m", " 6 Hours", "7d", "2w", "99999w"} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		var parsed config.Duration
		if err := parsed.UnmarshalText([]byte(text)); err != nil {
			return
		}

		encoded, err := parsed.MarshalText()
		if err != nil {
			t.Fatal(err)
		}

		var reparsed config.Duration
		if err := reparsed.UnmarshalText(encoded); err != nil || reparsed != parsed {
			t.Errorf("%q: got %v and error %v after a round trip, expected %v", text, reparsed, err, parsed)
		}

		weeks, err := strconv.Atoi(strings.TrimSuffix(text, "w"))
		if err == nil && parsed.Hours() != float64(weeks)*7*24 {
			t.Errorf("%q: got %v, expected %d weeks", text, parsed, weeks)
		}
	})
}
