package market

import (
	"net/http"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// The sites to assess, check and profile.
const (
	// LegitimateHost is a German company with a shop, a complete legal notice, security headers and DNS records.
	LegitimateHost = "kornblume-kaffeetechnik.example"
	// CloneHost copies the pages, favicon and legal identity of LegitimateHost, with lower prices and prepayment only.
	CloneHost = "kaffeetechnik-outlet24.example"
	// ParkedHost is a parked domain that is for sale.
	ParkedHost = "bohnenparadies.example"
)

const assessedBrandKey = "kornblume"

type assessmentSite struct {
	Name, Description, Email string
	IsClone                  bool
	Headers, Files           map[string]string
	Records                  []struct {
		Prefix, Type string
		Values       []string
	}
}

func (m *Market) serveAssessmentSites(web *fakeweb.Web) error {
	sites := readJSON[map[string]assessmentSite]("sites/sites.json")
	for host, site := range map[string]assessmentSite{LegitimateHost: sites["legitimate"], CloneHost: sites["clone"]} {
		if _, err := web.Listen(host, m.newAssessmentHandler(site), fakeweb.WithWWW(), fakeweb.WithHTTP()); err != nil {
			return err
		}

		for _, record := range site.Records {
			web.DNS.Set(record.Prefix+host, record.Type, record.Values...)
		}
	}

	web.DNS.SetAuthenticated(LegitimateHost)

	parkedPage := fakeweb.HTML(m.dataset.renderTemplate("parked", ParkedHost))
	_, err := web.Listen(ParkedHost, fakeweb.Pages{"/": parkedPage}, fakeweb.WithHTTP())

	return err
}

func (m *Market) newAssessmentHandler(site assessmentSite) http.Handler {
	productTemplates := m.dataset.productsByBrand[assessedBrandKey]
	shop := &Shop{
		Host:                LegitimateHost,
		Name:                site.Name,
		Description:         site.Description,
		Country:             "DE",
		Currency:            "EUR",
		Language:            "de",
		PriceFactor:         0.92,
		PriceEndingCents:    90,
		ProductCountByBrand: map[string]int{assessedBrandKey: len(productTemplates)},
	}

	pages := shop.populateProducts(m.dataset, 100)
	logoHandler := newLogoHandler(productTemplates[0].brand)
	pages["/logo.jpg"] = logoHandler
	pages["/favicon.ico"] = logoHandler

	for _, page := range m.dataset.templates.Templates() {
		if path := page.Name(); strings.HasPrefix(path, "/") {
			pages[path] = fakeweb.HTML(m.dataset.renderTemplate(path, site))
		}
	}

	expiresAt := m.referenceTime.AddDate(0, 11, 0).UTC().Format(time.RFC3339)
	for path, text := range site.Files {
		pages[path] = fakeweb.Text(strings.ReplaceAll(text, "NEXT_YEAR", expiresAt))
	}

	footer := m.dataset.renderTemplate("footer", site)
	catalog := storefront.New(shop.buildInfo(footer, pages))

	for _, product := range shop.shopProducts {
		product.pricePattern = constantPricePattern
		if site.IsClone {
			product.pricePattern = func(int, int) priceState { return priceState{pricePercent: 40, compareAtPercent: 100} }
		}

		catalog.Add(product.buildProduct(0))
	}

	var handler http.Handler = storefront.NewWooCommerce(catalog)
	for name, value := range site.Headers {
		handler = fakeweb.WithHeader(name, value, handler)
	}

	return fakeweb.RedirectToHTTPS(handler)
}
