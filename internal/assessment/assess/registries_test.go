package assess_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestRegistryLookupsRequireConfigAndReportFailureAsUnknown(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t).Open(t), fetchtest.DisableRateLimits)
	var responseBody atomic.Pointer[string]

	var requestCount atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requestCount.Add(1)
		var viesRequest struct{ CountryCode, VATNumber string }
		_ = json.NewDecoder(r.Body).Decode(&viesRequest) // an RDAP request has no body

		isVIES := r.Method+r.URL.Path+viesRequest.CountryCode+" "+viesRequest.VATNumber == "POST/vies/check-vat-numberDE 314159262"
		if !isVIES && !strings.HasPrefix(r.Method+r.URL.Path, "GET/rdap/domain/s") || *responseBody.Load() == "" {
			w.WriteHeader(http.StatusInternalServerError)
		}

		fmt.Fprint(w, *responseBody.Load())
	}))
	defer server.Close()

	recentDate := time.Now().AddDate(0, 0, -5).Format(time.RFC3339)
	for i, test := range []struct{ response, expectedSignals string }{
		{`{"countryCode":"DE","valid":true,"name":"---"}`, "vat_confirmed domain_age_unknown"},
		{`{"valid":false,"name":"---"}`, "vat_not_in_vies domain_age_unknown"},
		{`{"valid":false,"userError":"MS_MAX_CONCURRENT_REQ"}`, "vat_unknown domain_age_unknown"},
		{`{"actionSucceed":false,"errorWrappers":[{"error":"MS_UNAVAILABLE"}]}`, "vat_unknown domain_age_unknown"},
		{`<html>`, "vat_unknown domain_age_unknown"},
		{``, "vat_unknown domain_age_unknown"},
		{`{"events":[{"eventAction":"last changed","eventDate":"2001-01-01T00:00:00Z"},{"eventAction":"registration","eventDate":"` + recentDate + `"}]}`, "vat_unknown domain_young"},
		{`{"events":[{"eventAction":"reregistration","eventDate":"` + recentDate + `"},{"eventAction":"registration","eventDate":"2011-03-14T09:00:00.5+01:00"}]}`, "domain_established vat_unknown"},
		{`{"events":[{"eventAction":"registration","eventDate":"1997-10-30T00:00:00"}]}`, "domain_established vat_unknown"},
		{`{"events":[{"eventAction":"registration","eventDate":"1997-10-30t00:00:00z"}]}`, "domain_established vat_unknown"},
	} {
		name := fmt.Sprintf("s%d.example", i)
		f.addShop(name, firstVATID)
		responseBody.Store(&test.response)
		f.settings.Assessment = config.Assessment{}
		f.assessDomains(name)
		f.assertEqual("registry requests", requestCount.Load(), 2*i)
		f.settings.Assessment = config.Assessment{VIESURL: server.URL + "/vies/", RDAPURL: server.URL + "/rdap"}

		var got []string
		for _, signal := range f.assessDomains(name)[0].Signals {
			if signal.Source == "VIES" || signal.Source == "RDAP" {
				got = append(got, signal.ID)
			}
		}

		f.assertEqual(test.response, strings.Join(got, " "), test.expectedSignals)
	}

	previousCount := requestCount.Load()
	f.addShop("tenant.s0.example", "DE314159263")
	f.assessDomains("s0.example", "tenant.s0.example")
	f.assertEqual("requests for a known result, a subdomain or an invalid VAT ID", requestCount.Load(), previousCount)
}

func TestRegistryRetryAfterIsHonored(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t).Open(t), fetchtest.DisableRateLimits)
	var requestCount atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		previousCount := requestCount.Add(1) - 1
		w.Header().Set("Retry-After", fmt.Sprint(7200*previousCount)) // 0 for the first request
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer registry.Close()

	redirector := httptest.NewServer(http.RedirectHandler(registry.URL, http.StatusFound))
	defer redirector.Close()

	f.settings.Assessment.RDAPURL = redirector.URL
	f.addShop("a.example", firstVATID)

	for _, expected := range []int{1, 2, 2} {
		f.assessDomains("a.example")
		f.assertEqual("registry requests", requestCount.Load(), expected)
	}
}
