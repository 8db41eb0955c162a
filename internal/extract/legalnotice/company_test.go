package legalnotice

import (
	"strings"
	"testing"
)

func TestContractPartyIsNoCompany(t *testing.T) {
	for _, sentence := range []string{
		"Serwis jest prowadzony przez Usługodawcę pod adresem sklepu.",
		"Sklep prowadzony przez SPRZEDAWCĘ.",
		"This store is operated by The Seller.",
		"This store is operated by Merchant.",
		"Le site est édité par Le Vendeur.",
		"Magazinul este proprietatea Vânzătorului.",
		"De webwinkel wordt beheerd door Verkoper.",
		"Firma: Prodávajícího",
	} {
		notice := extractFromHTML(t, "<h1>Terms</h1><p>"+sentence+"<p>Telefon: +49 221 123456<p>Ring 1, 50667 Köln")
		if notice.Company != "" {
			t.Errorf("%s: got company %q, expected none", sentence, notice.Company)
		}
	}
}

func TestCompanyNameCanContainContractParty(t *testing.T) {
	for _, name := range []string{"Vendor Labs", "Wine Vendor", "Supplier Ltd", "AB Vendor", "Sellerie"} {
		notice := extractFromHTML(t, "<p>Trade name: "+name+"<p>Ring 1, 50667 Köln")
		if notice.Company != name {
			t.Errorf("got company %q, expected %q", notice.Company, name)
		}
	}
}

func TestCompanyInTitleRequiresMatchingDomain(t *testing.T) {
	for title, expected := range map[string]string{
		"Terms | Harbour Kites Ltd": "Harbour Kites Ltd",
		"Terms | Theme Forge Ltd":   "",
	} {
		notice := extractFromHTML(t, "<title>"+title+"</title><p>info@harbourkites.example")
		if notice.Company != expected {
			t.Errorf("%s: got company %q, expected %q", title, notice.Company, expected)
		}
	}
}

func TestSentenceIsNoStreet(t *testing.T) {
	notice := extractFromHTML(t, "<p>Siamo al servizio dei clienti insieme a Mario Mustermann ogni giorno della settimana, 20123 Milano, Italia")
	if strings.Contains(notice.Address, "Mustermann") {
		t.Errorf("got address %q, expected no sentence in it", notice.Address)
	}
}
