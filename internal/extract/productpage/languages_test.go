package productpage

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

// assertPublicPrice checks that 24,00 € is selected from prices, which are the texts of two adjacent elements.
func assertPublicPrice(t *testing.T, head string, prices ...string) {
	t.Helper()

	column := titleHTML + `<p class="price">` + strings.Join(prices, `</p><p class="price">`) + `</p>` + buyButtonHTML

	got := extractFromHTML(t, "https://marsh.example/kettle", buildShopPage(head, column)).Offer.Price.String()
	if got != "24.00" {
		t.Errorf("%q: got %s, expected 24.00", prices, got)
	}
}

func TestGrossPriceIsSelectedInEachLanguage(t *testing.T) {
	for net, gross := range map[string]string{
		"alv 0 %": "sis. alv", "χωρίς ΦΠΑ": "με ΦΠΑ", "bez PDV-a": "s PDV-om", "brez DDV": "z DDV", "be PVM": "su PVM",
		"bez PVN": "ar PVN", "ilma KM-ta": "koos KM-ga", "без ДДС": "с ДДС", "+ ÁFA": "bruttó", "eks. mva": "inkl. mva",
	} {
		assertPublicPrice(t, buildOfferJSONLD("20"), "20,00 € "+net, "24,00 € "+gross)
	}
}

func TestLabeledLowerAmountIsNotThePrice(t *testing.T) {
	for _, label := range []string{
		"30 päivän alin hinta:", "Su lojalumo kortele", "Jäsenhinta", "Medlemspris", "Cena s kartou", "Cena z kartą", "Mit App",
		"Prix adhérent", "Precio socio", "Con carta fedeltà", "Ledenprijs", "Kliendihind", "Klubár",
		"Kilohinta", "Jämförpris", "Měrná cena:", "Egységár:", "Jednotková cena:", "Pr. kg", "Τιμή κιλού",
	} {
		assertPublicPrice(t, "", "24,00 €", label+" 19,90 €")
	}

	for _, suffix := range []string{"pr. kg", "/ κιλό", "au kg", "pe kg", "/ ración", "a porzione", "/ porcja"} {
		assertPublicPrice(t, "", "24,00 €", "12,00 € "+suffix)
	}
}

func TestPriceForNonMembersIsPublic(t *testing.T) {
	for public, restricted := range map[string]string{
		"Non-member price": "Member price", "Precio no socio": "Precio socio", "Prix non adhérent": "Prix adhérent",
		"Ikke-medlem": "Medlemspris",
	} {
		assertPublicPrice(t, "", public+" 24,00 €", restricted+" 19,90 €")
	}
}

func TestSoldOutButtonOverridesMarkupInEachLanguage(t *testing.T) {
	head := buildProductJSONLD(`"offers":{"price":24,"priceCurrency":"EUR","availability":"InStock"}`)

	for _, label := range []string{
		"Loppu varastosta", "Εξαντλήθηκε", "ΕΞΑΝΤΛΗΘΗΚΕ", "Rasprodano", "Elfogyott", "Vypredané", "Ni na zalogi", "Išparduota",
		"Nav noliktavā", "Laost otsas", "Ikke på lager", "Momentálně nedostupné", "Brak towaru", "Indisponibil",
		"Tillfälligt slut", "Sem stock",
	} {
		column := titleHTML + `<p class="price">24,00 €</p><button class="add-to-cart" disabled>` + label + `</button>`

		got := extractFromHTML(t, "https://marsh.example/kettle", buildShopPage(head, column)).Offer.Stock
		if got != model.OutOfStock {
			t.Errorf("%s: got %v, expected out of stock", label, got)
		}
	}
}

func TestInStockPhraseDependsOnCountAndDate(t *testing.T) {
	for statement, expected := range map[string]model.Stock{
		"Availability: 0 in stock": model.OutOfStock,
		"0 auf Lager":              model.OutOfStock,
		"Auf Lager: 0":             model.OutOfStock,
		"Skladem 0 ks":             model.OutOfStock,
		"10 in stock":              model.InStock,
		"Skladem 20 ks":            model.InStock,
		"In stock, 0-2 days":       model.InStock,
		"In stock soon":            model.StockUnknown,
		"En stock prochainement":   model.StockUnknown,
		"Auf Lager in Kürze":       model.StockUnknown,
	} {
		column := titleHTML + `<p class="price">24,00 €</p><p class="stock">` + statement + `</p>`

		got := extractFromHTML(t, "https://marsh.example/kettle", buildShopPage(buildOfferJSONLD("24"), column)).Offer.Stock
		if got != expected {
			t.Errorf("%s: got %v, expected %v", statement, got, expected)
		}
	}
}
