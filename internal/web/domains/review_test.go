package domains

import (
	"net/url"
	"testing"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	cloneClusterPath = clustersPath + "/" + market.CloneHost
	// lookAlikeHost has a Cyrillic o.
	lookAlikeHost        = "xn--krnblume-nbh.example"
	lookAlikeDisplayName = "k\u043ernblume.example (" + lookAlikeHost + ")"
)

func (f *fixture) signIn() {
	response := f.expectResponse("POST /operator/sign-in", "password="+url.QueryEscape(operatorPassword), 303)
	f.requestHeader.Set("Cookie", response.Result().Cookies()[0].String())
}

func (f *fixture) reassessDomain(name string) {
	shopURL, err := model.ParseShopURL(name)
	f.requireNoError(err)
	f.requireNoError(f.assessor.AssessDomains(f.Context(), []model.ShopURL{shopURL}, func(*assess.DomainRecord) error { return nil }))
}

// addParkedCopy assesses lookAlikeHost as a copy of the demo's shop, and again after it parked.
func (f *fixture) addParkedCopy() {
	site := f.web.AddSite(lookAlikeHost, fakeweb.Pages{
		"/": fakeweb.HTML(`<html lang="de"><title>Mühlen &lt;b>billig</title><a href="/warenkorb">Warenkorb</a><p>19,90 €</p>
			<button>In den Warenkorb</button><p>Versandkosten</p><footer>Zahlung per Vorkasse <a href="/impressum">Impressum</a></footer>`),
		"/impressum": fakeweb.HTML(`<h1>Impressum</h1><p>Mahlwerk Outlet GmbH<br>Weg 1<br>10115 Berlin</p><p>USt-IdNr. ` + f.getCloneVATID() + `</p>`),
	})

	f.reassessDomain(lookAlikeHost)
	site.SetHandler(fakeweb.HTML(`<title>For sale</title><p>This domain is for sale.</p>`))
	f.reassessDomain(lookAlikeHost)
}

func (f *fixture) getCloneVATID() string {
	record, err := f.assessor.GetRecord(f.Context(), market.CloneHost)
	f.requireNoError(err)

	return record.Findings.Notice.Details.VATID
}

func TestReportsAreServedAsPageAndFiles(t *testing.T) {
	f := newFixture(t)
	f.addParkedCopy()
	f.signIn()
	f.expectResponse("POST "+cloneClusterPath, "note=private+remark&state=done", 303)
	f.expectResponse("GET "+cloneClusterPath, "", 200, "3 sites", "private remark")

	evidence := []string{lookAlikeDisplayName, "Mahlwerk Outlet GmbH", "SHA-256 ", "&lt;b&gt;billig", "!<b>billig", "!private remark", "!field.",
		"not word for word", "!<q>Mahlwerk Outlet GmbH</q>"}
	f.expectResponse("GET "+cloneClusterPath+"/report", "", 200, append(evidence, "!<style")...)
	f.expectResponse("GET "+cloneClusterPath+"/report?format=html", "", 200, append(evidence, "attachment", "<style", "!<link")...)
	f.expectResponse("GET /de"+recordPathPrefix+"k%D0%BErnblume.example/report?format=json", "", 200,
		"application/json", `"cluster":null`, `"sha256":"`, "Vorkasse", "!private remark")
	f.expectResponse("GET "+cloneClusterPath+"/report?format=pdf", "", 400, "!attachment")

	f.expectResponse("GET /domains/"+lookAlikeHost, "", 200, lookAlikeDisplayName, "Earlier warnings", "only payment in advance")

	f.requireNoError(f.store.Ownership.SaveOptOut(t.Context(), lookAlikeHost, false))
	f.expectResponse("GET "+cloneClusterPath+"/report", "", 200, "opted out: 1", "!"+lookAlikeHost, "!Mahlwerk")
	f.expectResponse("GET "+recordPathPrefix+lookAlikeHost+"/report", "", 404)
}

func TestImportShowsResultOfEachRowInPageLanguage(t *testing.T) {
	f := newFixture(t)
	f.signIn()

	f.expectResponse("POST "+importPath, "domains="+url.QueryEscape("a.example, b.example c.example"), 200, "Will be visited: 3")
	f.expectResponse("POST /de"+importPath, "domains="+url.QueryEscape(market.CloneHost+"\nmühle.example\n<i>\nd.example,e.example"), 200,
		"In den letzten 24 Stunden besucht: 1", "mühle.example (xn--mhle-0ra.example)", "&lt;i&gt;", "!<i>", "zwei Adressen gefunden")
	f.expectResponse("POST /de"+importPath, "domains=+", 400, "keine Domain")
}
