package match

import "strings"

// minPhoneticLength is the number of letters from which two words with the same sounds are probably one.
const minPhoneticLength = 4

// haveSameSounds reports whether a and b are one loanword in two orthographies, as "collagen" and "kolagen" are.
func haveSameSounds(a, b string) bool {
	if min(len(a), len(b)) < minPhoneticLength {
		return false
	}

	for a != "" || b != "" {
		soundA, restA := cutSound(a)
		soundB, restB := cutSound(b)

		if soundA != soundB {
			return false
		}

		a = restA
		b = restB
	}

	return true
}

// cutSound returns the canonical letter of the first sound of word, and the remaining letters.
// The sound is 0 for an empty word and for a final "e".
func cutSound(word string) (sound byte, rest string) {
	if word == "" || word == "e" {
		return 0, ""
	}

	sound = word[0]
	rest = word[1:]

	if rest != "" && rest[0] == sound {
		rest = rest[1:]
	}

	switch sound {
	case 'c':
		if rest != "" && strings.IndexByte("eiy", rest[0]) >= 0 {
			return 's', rest
		}

		return 'k', rest
	case 'z':
		return 's', rest
	case 'i', 'y':
		return 'i', strings.TrimPrefix(rest, "j")
	case 't':
		return 't', strings.TrimPrefix(rest, "h")
	case 'p':
		if afterDigraph, ok := strings.CutPrefix(rest, "h"); ok {
			return 'f', afterDigraph
		}
	}

	return sound, rest
}
