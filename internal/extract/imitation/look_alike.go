package imitation

import (
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// lookAlikeReplacer maps characters to the Latin letter that they resemble, after the manner of Unicode TS 39.
// A capital I resembles an l, and domain names have no case.
var lookAlikeReplacer = strings.NewReplacer(strings.Fields(`
	rn m  vv w  i l  1 l  0 o  3 e  4 a  5 s
	а a  в b  с c  ԁ d  е e  һ h  н h  і l  ӏ l  ј j  к k  м m  п n  о o  р p  ԛ q  г r  ѕ s  т t  ѵ v  ԝ w  х x  у y  ь b
	α a  β b  ϲ c  ε e  η n  ι l  κ k  ο o  ρ p  τ t  υ u  ν v  ω w  χ x  γ y
	ɑ a  ɡ g  ɩ l  ɪ l  ᴏ o  ᴜ u  ᴠ v  ᴢ z  օ o  ս u  ո n  հ h  զ q  ց g  ħ h  ĸ k`)...)

// nativeLetters are those that a country's own names have, by top-level domain. There, "müller" is no disguised "muller".
var nativeLetters = map[string]string{
	"at": "äöüß", "de": "äöüß", "ch": "äöüéèàç", "be": "éèêëàçï", "lu": "äöüéèëàç", "fr": "àâæçéèêëîïôœùûü", "it": "àèéìòù",
	"es": "áéíóúñüç", "pt": "áàâãçéêíóôõú", "br": "áàâãçéêíóôõú", "ie": "áéíóú", "dk": "æøåé", "no": "æøåé", "se": "åäöé", "fi": "åäö",
	"ee": "äöõüšž", "lv": "āčēģīķļņšūž", "lt": "ąčęėįšųūž", "pl": "ąćęłńóśźż", "cz": "áčďéěíňóřšťúůýž", "sk": "áäčďéíĺľňóôŕšťúýž",
	"hu": "áéíóöőúüű", "ro": "ăâîșțşţ", "si": "čšž", "hr": "čćđšž", "tr": "çğıöşü", "mt": "ċġħż",
}

func removeSeparators(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}

		return -1
	}, name)
}

// computeSkeleton returns a text that is equal for labels that look alike.
func computeSkeleton(label string) string { return lookAlikeReplacer.Replace(textnorm.Fold(label)) }

// isLookAlike reports whether label, which has the skeleton of name, is a disguise and not an honest spelling.
func isLookAlike(label string, name protectedName, topLevelDomain string) bool {
	foldedName := textnorm.Fold(name.label)
	if label == name.label || label == foldedName {
		return false
	}

	if textnorm.Fold(label) == foldedName {
		return strings.ContainsFunc(label, func(r rune) bool {
			return r > unicode.MaxASCII && !strings.ContainsRune(nativeLetters[topLevelDomain]+name.label, r)
		})
	}

	hasOnlyPlainLetters := !strings.ContainsFunc(label, func(r rune) bool { return r < 'a' || r > 'z' })

	return !hasOnlyPlainLetters || len(foldedName) >= minASCIILookAlikeLength || name.isBrand && !strings.Contains(foldedName, "l")
}
