package cli_test

import (
	"net/http"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
)

func TestCheckFailOnFlagSetsExitStatus(t *testing.T) {
	f := newFixture(t)
	web := f.startFakeWeb()
	web.AddSite("a.test", fakeweb.Pages{"/": fakeweb.HTML("Tea"), "/llms.txt": fakeweb.Status(http.StatusServiceUnavailable)})
	web.AddSite("bad.test", fakeweb.HTML("Tea"), fakeweb.WithCertificate(fakeweb.CertificateOptions{Expired: true}))

	f.assertCommand("check a.test bad.test", 0, "    Strict-Transport-Security: max-age=31536000\n")
	f.assertCommand("check a.test --json --fail-on fail", 0, `{"id":"https","status":"pass",`)
	f.assertCommand("check a.test --fail-on warn", 1, "a.test does not pass --fail-on: hsts, csp")
	f.assertCommand("check a.test --fail-on fail,not_checked", 1, "--fail-on: llms_txt\n")
	f.assertCommand("check a.test --fail-on not_checked --ignore llms_txt", 0, "1 not checked")
	f.assertCommand("check bad.test --fail-on warn", 1, "--fail-on: https, certificate")
	f.assertCommand("check unknown.test a.test", 1, "unknown.test has no public address")
	f.assertCommand("check a.test --fail-on pass", 2, "expected fail, warn or not_checked")
	f.assertCommand("check a.test --ignore hts", 2, `unknown check "hts"`)
	f.assertCommand("check", 2, "specify a domain")
}
