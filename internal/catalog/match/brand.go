package match

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// minBrandLengthInHost is the length from which a brand inside a host name identifies it as the shop's own name.
const minBrandLengthInHost = 4

// brandRole says how far a product's brand can be trusted. The values are stored.
type brandRole uint8

const (
	brandOfThirdParty brandRole = iota // or no brand at all
	brandOfShop                        // the shop's own name, which many shops enter for all their products
	brandOfOtherShop                   // the title begins with a name that only another shop has entered as its own
	brandGuessed                       // the vendor field is empty or names a company, and the brand is a guess from the title
)

// parsedBrand is a parsed brand name. The zero value means that no brand is given.
type parsedBrand struct {
	words      []string
	spelling   string   // words without spaces
	core       string   // spelling without legal forms and generic trade words
	isGeneric  bool     // the text is certainly no name
	tradeWords []string // the words after the core, without legal forms
	suffix     []string // the last words of a long core, or nil
	keyPrefix  string   // what the spellings of the brand most likely have in common
	terms      []string // spelling, words, and the canonical terms that begin with the same letter
}

func parseBrand(parser *title.Parser, text string) *parsedBrand {
	words, coreWords := parser.ParseBrand(text)
	coreWords = trimTradeQualifier(coreWords)

	brand := &parsedBrand{words: words, spelling: joinBrandWords(words), core: joinBrandWords(coreWords)}

	isPlaceholder := slices.Contains(loadVocabulary().placeholderBrands, token.Append(nil, truncateName(text)).JoinAlphanumerics())
	if isPlaceholder || isProductDescription(parser, text, len(words) == 1) {
		return &parsedBrand{isGeneric: true}
	}

	if brand.core == "" {
		return &parsedBrand{}
	}

	brand.suffix = extractBrandSuffix(parser, coreWords)
	brand.terms = listBrandTerms(brand)

	firstWord := contractUmlauts(words[0])
	brand.keyPrefix = firstWord[:min(len(firstWord), brandPrefixLength)]

	for _, word := range words[len(coreWords):] {
		if !isLegalForm(word) {
			brand.tradeWords = append(brand.tradeWords, strings.TrimSuffix(word, "s"))
		}
	}

	return brand
}

// trimTradeQualifier removes the "Sport" of "Valdora Sport". It keeps that of "Muscle Sport", whose rest is no name.
func trimTradeQualifier(coreWords []string) []string {
	if len(coreWords) < 2 || !slices.Contains(loadVocabulary().tradeQualifiers, coreWords[len(coreWords)-1]) {
		return coreWords
	}

	rest := coreWords[:len(coreWords)-1]
	if len(rest) == 1 && (len(rest[0]) <= minBrandLengthInHost || isBenefit(lookupTerm(rest[0]))) {
		return coreWords
	}

	return rest
}

// isProductDescription reports whether a vendor field holds a slogan, or only product types and generic words,
// as "Beans - Limited" does. isOneName says that title.Parser.ParseBrand takes it for a name of one word.
func isProductDescription(parser *title.Parser, text string, isOneName bool) bool {
	if strings.HasPrefix(text, "¡") || category.IsSupplementType(truncateName(text)) {
		return true
	}

	parsed := parser.Parse(truncateName(text), "")
	hasType := false

	for index, t := range parsed.Tokens {
		class := lookupTerm(t.Text).class
		isNoun := !isOneName && slices.ContainsFunc(parsed.Nouns, func(noun title.Noun) bool {
			return noun.Start <= index && index < noun.End && noun.Class.HasAny(title.Substance|title.Powder|title.Capsule)
		})

		switch {
		case parsed.IsBrandSuffix(index):
			return false
		case isNoun, class == classGrind, slices.Contains(loadVocabulary().genericVendorWords, t.Text):
			hasType = true
		case t.Kind != token.Symbol && class != classIgnored && class != classConnector && !slices.Contains(loadVocabulary().gainerWords, t.Text):
			return false
		}
	}

	return hasType
}

// joinBrandWords makes "Müller & Söhne" equal to "Mueller und Soehne".
func joinBrandWords(words []string) string {
	var joined string
	for index, word := range words {
		isInnerConnector := index > 0 && index < len(words)-1 && loadVocabulary().terms[word].class == classConnector
		if !isInnerConnector {
			joined += contractUmlauts(word)
		}
	}

	return joined
}

// identifiesShop reports whether b is the host name or the title of shop. shopTitle is the parsed title.
func (b *parsedBrand) identifiesShop(shop *model.Shop, shopTitle *parsedBrand) bool {
	suffixOffset := max(strings.LastIndexByte(shop.Name, '.'), 0)
	host := contractUmlauts(token.Append(nil, shop.Name[:suffixOffset]).JoinAlphanumerics())
	suffix := strings.TrimPrefix(shop.Name[suffixOffset:], ".")

	return b.core == host || b.spelling == host || b.spelling == host+suffix || b.core == shopTitle.core ||
		len(b.core) >= minBrandLengthInHost && strings.Contains(host, b.core)
}

// beginsBrand reports whether b equals other or its leading words, as "Elite" does for "Elite Screens", or is its singular.
func (b *parsedBrand) beginsBrand(other *parsedBrand) bool {
	if b.core == "" || b.core == other.core || b.spelling == other.spelling {
		return b.core != ""
	}

	if len(b.words) > 1 && strings.TrimSuffix(other.core, "s") == b.core {
		return true
	}

	// The legal form may be written without a space, as in "ValdoraUSA".
	if suffix, ok := strings.CutPrefix(other.spelling, b.spelling); ok && len(b.spelling) >= minShortenedBrandLength && isLegalForm(suffix) {
		return true
	}

	return len(b.words) < len(other.words) && slices.Equal(b.words, other.words[:len(b.words)])
}

// hasWord reports whether word is one of the brand's words, or the canonical term of one.
func (b *parsedBrand) hasWord(word string) bool {
	return slices.Contains(b.terms, word)
}

func listBrandTerms(brand *parsedBrand) []string {
	terms := []string{brand.spelling}

	for _, word := range brand.words {
		for _, spelling := range [...]string{word, lookupTerm(word).word} {
			if spelling[0] == word[0] && !slices.Contains(terms, spelling) {
				terms = append(terms, spelling)
			}
		}
	}

	return terms
}

// hasThirdPartyBrand reports whether the brand is known, and is not only some shop's name.
func (p *productRecord) hasThirdPartyBrand() bool {
	return p.brand.core != "" && p.BrandRole == brandOfThirdParty
}

// brandAgreement is the result of comparing the brands of two products, in ascending order of agreement.
type brandAgreement uint8

const (
	brandDifferent brandAgreement = iota
	brandUnknown
	brandLikelySame // the brands do not decide, but the titles begin with the same word
	brandSame
)

func compareBrands(a, b *productRecord) brandAgreement {
	bothThirdParty := a.hasThirdPartyBrand() && b.hasThirdPartyBrand()
	haveSameName := a.brand.beginsBrand(b.brand) || b.brand.beginsBrand(a.brand)

	switch {
	case haveSameName && (a.BrandRole != b.BrandRole || bothThirdParty || a.BrandRole == brandGuessed || a.ShopID == b.ShopID):
		return brandSame
	case bothThirdParty && (a.title.hasClass(classAftermarket) || b.title.hasClass(classAftermarket)):
		return brandDifferent
	case !haveSameName && (mentionsBrand(a, b) || mentionsBrand(b, a)):
		return brandSame
	case bothThirdParty:
		return brandDifferent
	case a.title.tokenized.firstToken() == b.title.tokenized.firstToken():
		return brandLikelySame
	}

	return brandUnknown
}

// mentionsBrand reports whether the title of product names the brand of other as its own.
func mentionsBrand(product, other *productRecord) bool {
	subject := product.title.subject

	// A shortened name may begin another brand, as that of "Nordic Labs" begins "Nordic Foods Direct".
	isShortenedNameSafe := len(other.brand.core) >= minBrandLengthInHost && !strings.HasPrefix(product.brand.core, other.brand.core)

	return subject.containsJoined(other.brand.spelling) || isShortenedNameSafe && subject.containsJoined(other.brand.core)
}
