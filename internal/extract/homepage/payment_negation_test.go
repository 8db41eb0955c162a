package homepage

import (
	"strings"
	"testing"
)

func assertPaymentMethods(t *testing.T, expectedBySource map[string]string) {
	t.Helper()

	for source, expected := range expectedBySource {
		facts := Extract(parseDocument(t, source), nil)
		if got := strings.Join(facts.ListPaymentMethods(), " "); got != expected {
			t.Errorf("%s: got %q, expected %q", source, got, expected)
		}
	}
}

func TestNegatedPaymentMethodsAreExcluded(t *testing.T) {
	assertPaymentMethods(t, map[string]string{
		"We do not accept PayPal":                                       "",
		"Sorry, we don’t currently take PayPal, Klarna or Amex.":        "",
		"We do not accept cheques or PayPal":                            "",
		"We accept Mastercard, but not PayPal":                          "mastercard",
		"We accept Mastercard and no longer offer PayPal":               "mastercard",
		"No PayPal, prepayment only":                                    "prepayment",
		"PayPal isn't supported. Please use prepayment.":                "prepayment",
		"PayPal (temporarily unavailable)":                              "",
		"PayPal is, unfortunately, not an option":                       "",
		"We are unable to process PayPal payments":                      "",
		"All methods except PayPal":                                     "",
		"Neither PayPal nor Klarna":                                     "",
		"Do you accept PayPal? No.":                                     "",
		"Nur Vorkasse. PayPal ist nicht verfügbar":                      "prepayment",
		"Nur Vorkasse, kein PayPal":                                     "prepayment",
		"Kein PayPal, Zahlung per Vorkasse":                             "prepayment",
		"Nur Vorkasse. PayPal ist nicht verfuegbar":                     "prepayment",
		"Wir akzeptieren Vorkasse, PayPal ist nicht verfügbar":          "prepayment",
		"PayPal nicht möglich – Zahlung per Vorkasse":                   "prepayment",
		"PayPal, Klarna und Kreditkarte stehen nicht zur Verfügung":     "",
		"Wir bieten PayPal aus Kostengründen nicht mehr an":             "",
		"Leider können wir z. Zt. keine Zahlungen per PayPal annehmen":  "",
		"Weder PayPal noch Klarna":                                      "",
		"Kauf auf Rechnung, ohne Vorkasse":                              "invoice",
		"Nous n'acceptons pas PayPal":                                   "",
		"Nous n'acceptons plus les paiements par PayPal ni Klarna":      "",
		"PayPal n’est pas disponible, virement bancaire uniquement":     "bank_transfer",
		"Non accettiamo PayPal":                                         "",
		"PayPal non è disponibile. Solo bonifico bancario":              "bank_transfer",
		"No aceptamos pagos con PayPal":                                 "",
		"PayPal no está disponible":                                     "",
		"Wij accepteren geen PayPal":                                    "",
		"Betalen met PayPal is niet mogelijk":                           "",
		"Nie akceptujemy płatności PayPal":                              "",
		"PayPal jest niedostępny":                                       "",
		"Não aceitamos PayPal":                                          "",
		"PayPal não é aceito":                                           "",
		"PayPal kabul edilmemektedir":                                   "",
		"<p>Not accepted:</p><ul><li>PayPal<li>Klarna</ul>":             "",
		"<table><tr><td>PayPal<td>nein<tr><td>Vorkasse<td>ja</table>":   "prepayment",
		"<dl><dt>PayPal<dd>nicht verfügbar<dt>Vorkasse<dd>möglich</dl>": "prepayment",
		`<img src="/no-paypal.png">`:                                    "",
		`<img src="/paypal.svg"><p>PayPal ist derzeit deaktiviert</p>`:  "",
	})
}

func TestUnrelatedNegationKeepsPaymentMethods(t *testing.T) {
	assertPaymentMethods(t, map[string]string{
		"No payment fees with PayPal":                              "paypal",
		"Pay with Klarna, no interest":                             "klarna",
		"No PayPal account needed":                                 "paypal",
		"Why not pay with PayPal?":                                 "paypal",
		"Not only PayPal but also Klarna":                          "klarna paypal",
		"We accept PayPal and do not accept cash":                  "paypal",
		"We don't accept cash, please pay by PayPal":               "paypal",
		"Pay by PayPal - cheques are not accepted":                 "paypal",
		"We do not store your Mastercard number":                   "mastercard",
		"Keine Versandkosten bei Zahlung mit PayPal":               "paypal",
		"PayPal, T/T, Western Union":                               "paypal western_union",
		"PayPal ohne Aufpreis":                                     "paypal",
		"Mit PayPal warten Sie nicht":                              "paypal",
		"Nicht zufrieden? PayPal erstattet den Betrag":             "paypal",
		"Nous n'acceptons que PayPal":                              "paypal",
		"Paiement en 4x sans frais avec PayPal":                    "paypal",
		`<html lang="pt-BR">Pague no cartão de crédito`:            "card",
		`<html lang="nl">Betaal pas met Klarna`:                    "klarna",
		"We accept PayPal. PayPal is not available for gift cards": "paypal",
	})
}
