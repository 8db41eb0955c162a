package phrase

import "testing"

func TestGreekAndCyrillicIgnoreCaseAndAccents(t *testing.T) {
	set := NewUnlabeledSet("όροι χρήσης|общи условия|количк*|kontakt")

	for text, expected := range map[string]string{
		"ΟΡΟΙ ΧΡΗΣΗΣ":         "ΟΡΟΙ ΧΡΗΣΗΣ",
		"Οι Όροι Χρήσης μας":  "Όροι Χρήσης",
		"Виж ОБЩИ УСЛОВИЯ":    "ОБЩИ УСЛОВИЯ",
		"Добави в количката.": "количката",
		"всеобщи условия":     "",
		"контакт":             "",
	} {
		match, _ := set.FindFirst(text)
		if got := text[match.Start:match.End]; got != expected {
			t.Errorf("FindFirst(%q) = %q, expected %q", text, got, expected)
		}
	}
}
