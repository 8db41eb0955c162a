package homepage

import (
	"slices"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/model"
)

type keywordClass uint8

const (
	cartKeyword keywordClass = iota
	buyKeyword
	stockKeyword
	accountKeyword
	checkoutKeyword
	shopLinkKeyword
	deliveryKeyword
	shopKeyword
	trialKeyword
)

var keywordClassByKey = map[string]keywordClass{
	"cart": cartKeyword, "buy": buyKeyword, "stock": stockKeyword, "account": accountKeyword, "checkout": checkoutKeyword,
	"shop_links": shopLinkKeyword, "delivery": deliveryKeyword, "self_description": shopKeyword, "trial": trialKeyword,
}

// maxControlPaddingBytes is how much longer than its keyword the label of a control may be.
const maxControlPaddingBytes = 16

// otherScriptCartKeywords are in scripts that package phrase does not support.
const otherScriptCartKeywords = "Кошик|购物车|購物車|カートに|장바구니|Giỏ hàng|ตะกร้า|سلة التسوق|سبد خرید|סל קניות"

// commerceScan holds the first keyword of each class that a page has.
type commerceScan struct {
	inText           map[keywordClass]string // the classes before deliveryKeyword count only in a short line
	inControls       map[keywordClass]string // as the whole label of a link or button, or in a path
	inPaths          map[keywordClass]string // as a segment of a same-site link
	productLinkCount int

	falseFriends []string // keywords that mean something else in the page's language
}

func scanCommerceKeywords(document *htmldoc.Document, text string, links []htmldoc.Link, languageTag string) commerceScan {
	language, _ := splitLanguageTag(languageTag)
	scan := commerceScan{
		inText:       map[keywordClass]string{},
		inControls:   map[keywordClass]string{},
		inPaths:      map[keywordClass]string{},
		falseFriends: getVocabulary().falseFriends[language],
	}

	for _, link := range links {
		if isSameSite(document, link.URL) {
			scan.addLink(link)
		}
	}

	for line := range strings.SplitSeq(text, "\n") {
		scan.addLine(line)
	}

	return scan
}

// addKeyword stores keyword unless its class already has one.
func (s *commerceScan) addKeyword(keywords map[keywordClass]string, class keywordClass, keyword string) {
	if keywords[class] == "" && !slices.Contains(s.falseFriends, textnorm.Fold(strings.TrimPrefix(keyword, "/"))) {
		keywords[class] = keyword
	}
}

func (s *commerceScan) addLine(line string) {
	const maxScannedBytes = 160

	for match := range getVocabulary().commerceKeywords.FindAll(model.TruncateBytes(line, maxScannedBytes)) {
		keyword := line[match.Start:match.End]
		isShort := len(line) <= len(keyword)+maxControlPaddingBytes

		if isShort || match.Label >= deliveryKeyword {
			s.addKeyword(s.inText, match.Label, keyword)
		}

		if isShort && isControlLabel(line, match) {
			s.addKeyword(s.inControls, match.Label, keyword)
		}
	}
}

func (s *commerceScan) addLink(link htmldoc.Link) {
	words := getVocabulary()

	pathAndQuery := model.TruncateBytes(link.URL.Path+"?"+link.URL.RawQuery, 200)
	if match, ok := words.productPaths.FindFirst(pathAndQuery); ok && len(pathAndQuery) > match.End+3 {
		s.productLinkCount++
	}

	for match := range words.commerceKeywords.FindAll(pathAndQuery) {
		if isWholePathSegment(pathAndQuery, match.Start, match.End) {
			segment := "/" + pathAndQuery[match.Start:match.End]
			s.addKeyword(s.inPaths, match.Label, segment)
			s.addKeyword(s.inControls, match.Label, segment)
		}
	}

	if match, ok := words.commerceKeywords.FindFirst(link.Text); ok && isControlLabel(link.Text, match) {
		s.addKeyword(s.inControls, match.Label, link.Text[match.Start:match.End])
	}
}

// isControlLabel reports whether label has no word besides match, other than a short one or a currency.
func isControlLabel(label string, match phrase.Match[keywordClass]) bool {
	const maxOtherLetterCount = 5

	letterCount := 0
	for _, r := range label[:match.Start] + label[match.End:] {
		if unicode.IsLetter(r) {
			letterCount++
		}
	}

	return letterCount <= maxOtherLetterCount
}

// isWholePathSegment distinguishes /checkout/cart from /blog/cart-abandonment.
func isWholePathSegment(path string, start, end int) bool {
	startsSegment := start == 0 || path[start-1] != '-'
	endsSegment := end == len(path) || strings.IndexByte("/.?&", path[end]) >= 0

	return startsSegment && endsSegment
}
