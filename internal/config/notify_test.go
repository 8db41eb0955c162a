package config_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/config"
)

const mailConfigPrefix = "public_url = 'https://prices.test'\n[mail]\nfrom = 'Prices <a@prices.test>'\n"

func TestMailDefaultsToTLSExceptOnLoopback(t *testing.T) {
	for content, expected := range map[string]string{
		"host = 'smtp.test'":             config.StartTLS,
		"host = 'smtp.test'\nport = 465": config.ImplicitTLS,
		"host = '::1'":                   config.NoTLS,
	} {
		cfg := mustLoadConfig(t, mailConfigPrefix+content)
		if cfg.Mail.TLSMode != expected {
			t.Errorf("%q: got TLS mode %q, expected %q", content, cfg.Mail.TLSMode, expected)
		}
	}
}

func TestInvalidMailSettingsAreRejected(t *testing.T) {
	assertRejected(t, map[string]string{
		mailConfigPrefix + "host = 'smtp.test:587'":                                             "only a host name",
		mailConfigPrefix + "host = 'smtp.test'\ntls = 'none'\nuser = 'a'\npassword = 'hunter2'": "TLS is required",
		"[mail]\nhost = 'smtp.test'\nfrom = 'a@b.test'":                                         "set public_url",
	})
}

func TestInvalidChannelsAreRejected(t *testing.T) {
	assertRejected(t, map[string]string{
		"[[channel]]\nname = 'a'\nwebhook = 'https://b.test/hunter2'": "at least 24 bytes",
		"[[channel]]\nname = 'a'\nntfy = 'b.test/hunter2'":            "a topic's URL",
		"[[channel]]\nname = 'a'\nemail = 'a@b.test'":                 "set up [mail]",
	})
}

func TestInvalidAlertsAreRejected(t *testing.T) {
	assertRejected(t, map[string]string{
		"[[alert]]\nname = 'a'\nkind = 'below'\nbelow = 9.90": "and its currency",
		"[[alert]]\nname = 'a'\nkind = 'cheap'":               "is not one of new, drop",
		"[[alert]]\nname = 'a'\nkind = 'drop'\nproduct = '1'": "exactly one shop",
	})
}
