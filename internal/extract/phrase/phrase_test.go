package phrase

import (
	"strings"
	"testing"
)

var testPhraseSet = NewSet(map[string]string{"vat": "vat|ust idnr", "tax": "ust", "card": "visa", "address": "siège social|spółk*"})

func TestFindAllMatchesWholeWordsIgnoringCaseAndAccents(t *testing.T) {
	for text, expected := range map[string]string{
		"USt.-IdNr.: und USt":          "vat=USt.-IdNr tax=USt",
		"V.A.T. private vats":          "vat=V.A.T",
		"logoVisa2.png advisable":      "card=Visa",
		"SIEGE SOCIAL, Spolka z o.o":   "address=SIEGE SOCIAL address=Spolka",
		"siège\nsocial, visaé визаvat": "",
	} {
		var got []string
		for match := range testPhraseSet.FindAll(text) {
			got = append(got, match.Label+"="+text[match.Start:match.End])
		}

		if strings.Join(got, " ") != expected {
			t.Errorf("%q: got %q, expected %q", text, got, expected)
		}
	}
}

func TestFindAllMatchesGreekAndCyrillic(t *testing.T) {
	set := NewSet(map[string]string{"terms": "όροι χρήσης|общи условия", "tax": "αφμ|еик|til", "phone": "τηλέφων*|şirketi"})

	for text, expected := range map[string]string{
		"ΟΡΟΙ ΧΡΗΣΗΣ, Общи Условия": "terms=ΟΡΟΙ ΧΡΗΣΗΣ terms=Общи Условия",
		"Α.Φ.Μ.094 ЕИК123":          "tax=Α.Φ.Μ tax=ЕИК",
		"Τηλέφωνα ŞİRKETİ":          "phone=Τηλέφωνα phone=ŞİRKETİ",
		"τιλ еика афм":              "",
	} {
		var got []string
		for match := range set.FindAll(text) {
			got = append(got, match.Label+"="+text[match.Start:match.End])
		}

		if strings.Join(got, " ") != expected {
			t.Errorf("%q: got %q, expected %q", text, got, expected)
		}
	}
}

func FuzzFindAll(f *testing.F) {
	f.Add("USt.-IdNr. spółka\xff visa2")

	f.Fuzz(func(t *testing.T, text string) {
		previousEnd := 0
		for match := range testPhraseSet.FindAll(text) {
			if match.Start < previousEnd || match.End <= match.Start || match.End > len(text) {
				t.Fatalf("invalid match %v after offset %d", match, previousEnd)
			}

			previousEnd = match.End
		}
	})
}
