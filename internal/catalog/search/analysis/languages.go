package analysis

import "strings"

// Languages is a set of the languages that have stemming rules of their own. Those rules would conflate words of other
// languages, such as "pine" with "pin" and "corner" with "corn", so their stems have a namespace for each language.
type Languages uint8

// The members of Languages, in the order of languageStemmers.
const (
	German Languages = 1 << iota
	Spanish
	Italian
	Dutch
)

var languageStemmers = [...]struct {
	code string
	stem func(word string) string
}{{"de", stemGerman}, {"es", stemSpanish}, {"it", stemItalian}, {"nl", stemDutch}}

// ParseLanguage returns the set with the language of a tag such as "it-CH". It is empty for any other language.
func ParseLanguage(tag string) Languages {
	for i, stemmer := range languageStemmers {
		if strings.HasPrefix(tag, stemmer.code) {
			return 1 << i
		}
	}

	return 0
}

// ParseStemLanguage returns the set with the language whose rules produced stem. It is empty for the common rules.
func ParseStemLanguage(stem string) Languages {
	if code, _, isNamespaced := strings.Cut(stem, ":"); isNamespaced {
		return ParseLanguage(code)
	}

	return 0
}

// forEachStem calls visit with the namespaced stem of word in each of the languages.
func (l Languages) forEachStem(word string, visit func(stem string)) {
	for i, stemmer := range languageStemmers {
		if l&(1<<i) != 0 {
			visit(stemmer.code + ":" + stemmer.stem(word))
		}
	}
}

// trimFirstSuffix removes the first of suffixes that leaves a stem of minStemLength.
func trimFirstSuffix(word string, suffixes ...string) string {
	for _, suffix := range suffixes {
		if stem, ok := strings.CutSuffix(word, suffix); ok && len(stem) >= minStemLength {
			return stem
		}
	}

	return word
}

func stemGerman(word string) string {
	return trimFirstSuffix(word, "ern", "er", "en", "es", "e")
}

// stemSpanish conflates number and gender, as in "limones", "nueces" and "molidas".
func stemSpanish(word string) string {
	if stem := trimFirstSuffix(word, "ces"); stem != word {
		return stem + "z"
	}

	return trimFirstSuffix(word, "es", "os", "as", "e", "o", "a")
}

// stemItalian conflates number and gender, as in "barrette", "chicchi" and "formaggio".
func stemItalian(word string) string {
	return trimFirstSuffix(word, "ia", "ie", "io", "he", "hi", "a", "e", "i", "o")
}

// stemDutch undoes the changes of spelling before -e and -en, as in "bonen", "eiwitten" and "druiven".
func stemDutch(word string) string {
	stem := []byte(trimFirstSuffix(trimFirstSuffix(word, "e"), "en"))

	last := len(stem) - 1
	if last < minStemLength-1 {
		return word
	}

	switch stem[last] {
	case 'v':
		stem[last] = 'f'
	case 'z':
		stem[last] = 's'
	case stem[last-1]:
		return string(stem[:last])
	}

	if stem[last-1] == stem[last-2] && strings.IndexByte("aeou", stem[last-1]) >= 0 {
		stem = append(stem[:last-1], stem[last])
	}

	return string(stem)
}
