package homepage

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestShopIsReadInEveryLanguage(t *testing.T) {
	// The labels of: cart, account, terms, contact, a way to pay, and a domain for sale.
	for language, labels := range map[string]string{
		"bg": "Количка|Вход|Общи условия|Контакти|Наложен платеж|Този домейн се продава",
		"cs": "Košík|Přihlášení|Obchodní podmínky|Kontakty|Platba na dobírku|Tato doména je na prodej",
		"da": "Indkøbskurv|Log ind|Handelsbetingelser|Kontakt os|Efterkrav|Dette domæne er til salg",
		"de": "Warenkorb|Mein Konto|AGB|Kontakt|Per Nachnahme|Diese Domain steht zum Verkauf",
		"el": "ΚΑΛΑΘΙ|Σύνδεση|Όροι χρήσης|Επικοινωνία|Με αντικαταβολή|Το domain πωλείται",
		"en": "Basket|Sign in|Terms & Conditions|Contact us|Cash on delivery|This domain is for sale",
		"es": "Carrito|Mi cuenta|Términos y condiciones|Contacto|Contra reembolso|Este dominio está en venta",
		"et": "Ostukorv|Logi sisse|Müügitingimused|Kontaktid|Pangaülekanne|See domeen on müügis",
		"fi": "Ostoskori|Kirjaudu|Toimitusehdot|Yhteystiedot|Postiennakko|Tämä verkkotunnus on myynnissä",
		"fr": "Panier|Mon compte|CGV|Nous contacter|Virement bancaire|Ce domaine est à vendre",
		"ga": "Ciseán|Logáil isteach|Téarmaí agus Coinníollacha|Déan teagmháil|Aistriú bainc|Tá an fearann seo ar díol",
		"hr": "Košarica|Prijava|Uvjeti poslovanja|Kontakt|Plaćanje pouzećem|Ova domena je na prodaju",
		"hu": "Kosár|Belépés|ÁSZF|Kapcsolat|Utánvéttel|Ez a domain eladó",
		"it": "Carrello|Accedi|Condizioni di vendita|Contatti|Contrassegno|Questo dominio è in vendita",
		"lt": "Krepšelis|Prisijungti|Pirkimo taisyklės|Kontaktai|Banko pavedimu|Šis domenas parduodamas",
		"lv": "Grozs|Mans konts|Lietošanas noteikumi|Kontakti|Bankas pārskaitījums|Šis domēns tiek pārdots",
		"mt": "Qoffa|Idħol|Termini u kundizzjonijiet|Ikkuntattjana|Ħlas bil-quddiem|Dan id-dominju huwa għall-bejgħ",
		"nl": "Winkelmandje|Inloggen|Algemene voorwaarden|Contact|Bankoverschrijving|Dit domein is te koop",
		"pl": "Koszyk (0)|Zaloguj się|Regulamin|Kontakt|Za pobraniem|Ta domena jest na sprzedaż",
		"pt": "Carrinho|Minha conta|Termos e condições|Contactos|Envio à cobrança|Este domínio está à venda",
		"ro": "Coșul meu|Contul meu|Termeni şi condiţii|Contact|Plata ramburs|Acest domeniu este de vânzare",
		"sk": "Košík|Môj účet|Obchodné podmienky|Kontakty|Dobierka|Táto doména je na predaj",
		"sl": "Košarica|Moj račun|Splošni pogoji|Kontakt|Plačilo po povzetju|Ta domena je naprodaj",
		"sv": "Varukorg|Logga in|Köpvillkor|Kontakta oss|Postförskott|Denna domän är till salu",
		"tr": "SEPETİM|Giriş Yap|Mesafeli Satış Sözleşmesi|İLETİŞİM|Kapıda Ödeme|Bu alan adı satılıktır",
	} {
		label := strings.Split(labels, "|")
		source := fmt.Sprintf(`<html lang=%s><h1>Aurin</h1><p><a href="/1">%s</a><p><a href="/2">%s</a>
			<p><a href="/3">%s</a><p><a href="/4">%s</a><p>%s`, language, label[0], label[1], label[2], label[3], label[4])

		facts := Extract(parseDocument(t, source), nil)
		hasLinks := strings.HasSuffix(facts.FindOperatorPageURL(), "/3") && strings.HasSuffix(facts.ContactURL, "/4")

		if !facts.IsShop() || !hasLinks || len(facts.Payments) != 1 {
			t.Errorf("%s: got %+v, expected a shop with terms, a contact page and one payment method", language, facts)
		}

		if got := Extract(parseDocument(t, "<h1>"+label[5]), nil).Kind; got != KindParked {
			t.Errorf("%s: got kind %s for %q, expected parked", language, got, label[5])
		}
	}
}

func TestNegatedPaymentMethodsInLocalWords(t *testing.T) {
	for language, text := range map[string]string{
		"cs": "PayPal nepřijímáme.",
		"da": "Vi modtager ikke PayPal.",
		"el": "Δεν δεχόμαστε PayPal.",
		"fi": "Emme hyväksy PayPal-maksuja.",
	} {
		if got := Extract(parseDocument(t, "<html lang="+language+">"+text), nil).Payments; len(got) > 0 {
			t.Errorf("%s: got %v, expected no payment method", text, got)
		}
	}
}

func TestIsShopIsNullForPageThatNeedsScripts(t *testing.T) {
	const script = `<script src="/app.js"></script>`
	const tracker = `<script src="https://www.googletagmanager.com/gtag/js"></script>`

	for source, expected := range map[string]string{
		`<div id="root"></div>` + script: "null",
		`<p>Wird geladen…</p>` + script:  "null",
		`<noscript>Pro zobrazení zapněte JavaScript.</noscript><footer>© 2026 Aurin s.r.o., všechna práva vyhrazena</footer>` + script: "null",
		`<meta http-equiv="refresh" content="0; url=/de/">`: "null",

		`<h1>Jan Novák</h1>` + tracker: "false",
		`<div id="root"><h1>Chor</h1><p>Wir proben dienstags im Gemeindehaus. Gäste sind willkommen.</p></div>` + script: "false",
		`<html lang="cs"><h1>Obec Lhota</h1><p><a href="/1">Cesta</a><p><a href="/2">Přihlášení</a>`:                     "false",
		`<title>Coming soon</title>` + script: "false",
	} {
		got := "null"
		if isShop := Extract(parseDocument(t, source), nil).ToRecord().IsShop; isShop != nil {
			got = fmt.Sprint(*isShop)
		}

		if got != expected {
			t.Errorf("%s: got is_shop %s, expected %s", source, got, expected)
		}
	}
}

func TestFindMarket(t *testing.T) {
	for _, test := range []struct {
		host, source string
		expected     Market
	}{
		{"a.hu", `<html lang="en">$5`, Market{IsEU: true, Evidence: ".hu"}},
		{"a.com", `<html lang="en">5,00 €`, Market{IsEU: true, Evidence: "EUR"}},
		{"a.com", `<html lang="pl">`, Market{IsEU: true, Evidence: "lang=pl"}},
		{"a.com", `<link rel="alternate" hreflang="de-at" href="/at">$5`, Market{IsEU: true, Evidence: "hreflang=de-AT"}},
		{"a.com", `<html lang="tr">150 TL`, Market{Evidence: "TRY"}},
		{"a.ch", `<html lang="de">CHF 5`, Market{Evidence: ".ch"}},
		{"a.com", `<html lang="en">$5`, Market{}},
		{"a.com", `<html lang="es-ES">$5`, Market{}},
		{"a.com.br", `<html lang="pt-BR">`, Market{}},
		{"a.ca", `<html lang="fr-CA">`, Market{}},
	} {
		if got := Extract(parseDocument(t, test.source), nil).FindMarket(test.host); got != test.expected {
			t.Errorf("%s on %s: got %+v, expected %+v", test.source, test.host, got, test.expected)
		}
	}
}

func TestOnlyOwnAccountsAreExtracted(t *testing.T) {
	const stripeKey = "pk_live_" + "Zq7Lm2Xc9Vb4Nn8Kj3Hg6Fd1"
	const shopControls = `<h1>Aurin</h1><a href="/cart">0</a><a href="/login">Login</a>`
	const payPalScript = `<script src="https://www.paypal.com/sdk/js?currency=EUR&amp;client-id=AbQ7zLm2Xc9Vb4Nn8Kj3Hg6F`

	for source, expected := range map[string]string{
		`<script src="https://www.googletagmanager.com/gtag/js?id=G-7QK2M9ZR4T"></script>`:          "G-7QK2M9ZR4T",
		`<script>ga('create', 'UA-5550917-3'); fbq('init', '904417356620118')</script>`:             "UA-5550917 meta:904417356620118",
		`<script>Stripe("` + stripeKey + `")</script>`:                                              "stripe:" + stripeKey,
		`<script>Stripe("` + stripeKey + `", {stripeAccount: "acct_1Zq7Lm2Xc9Vb4Nn8"})</script>`:    "stripe:acct_1Zq7Lm2Xc9Vb4Nn8",
		payPalScript + `"></script>`:                                                                "paypal:AbQ7zLm2Xc9Vb4Nn8Kj3Hg6F",
		payPalScript + `&amp;merchant-id=K4T9ZQ2M7RX5B"></script>`:                                  "paypal:K4T9ZQ2M7RX5B",
		payPalScript + `"></script><script>Shopify.shop = "a"</script>`:                             "",
		`<script>gtag('config', 'G-XXXXXXXXXX'); gtag('config', 'UA-12345678-1')</script>`:          "",
		`<script>_gaq.push(['_setAccount', 'UA-7870337-1'])</script>`:                               "",
		`<script>var sku = "G-7QK2M9ZR4T"</script><p>Our tag is gtag('config', 'G-7QK2M9ZR4T')</p>`: "",
	} {
		accounts := Extract(parseDocument(t, shopControls+source), nil).Accounts
		if got := strings.Join(slices.Concat(accounts.AnalyticsIDs, accounts.PaymentIDs), " "); got != expected {
			t.Errorf("%s: got %q, expected %q", source, got, expected)
		}
	}
}

func TestFingerprintIgnoresTextOfPlatform(t *testing.T) {
	var words strings.Builder
	for index := range 200 {
		fmt.Fprintf(&words, "land%c%c ", 'a'+index%26, 'a'+index/26)
	}

	for source, expected := range map[string]bool{
		"<p>" + words.String():                                              true,
		"<p>Lorem ipsum<p>" + words.String():                                true,
		"<select><option>" + words.String():                                 false,
		`<div class="localization-form">` + words.String():                  false,
		`<div id="CookieBanner">` + words.String():                          false,
		"<p>Lorem ipsum<p>Sample 1<p>Custom text block<p>" + words.String(): false,
	} {
		if got := computeFingerprint(parseDocument(t, source)) != (Fingerprint{}); got != expected {
			t.Errorf("%.60s: got a fingerprint: %v, expected %v", source, got, expected)
		}
	}
}
