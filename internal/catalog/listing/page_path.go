package listing

import (
	"cmp"
	"net/url"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxSlugBytes = 80
	fallbackSlug = "product" // for a title without letters and digits
)

// PagePath returns the path of the product's page, without a language prefix. That is the canonical path of its group
// if GroupName is set, and otherwise a path that shows the same page and needs no lookup.
func (p *Product) PagePath() string {
	if p.hasGroupPath() {
		return "/p/" + url.PathEscape(buildGroupSlug(p.GroupName)) + "/" + p.GroupID
	}

	return "/product/" + url.PathEscape(p.Shop.Name) + "/" + url.PathEscape(p.ID)
}

func (p *Product) hasGroupPath() bool {
	return p.GroupID != "" && p.GroupName.Title != ""
}

// MarketPagePath is PagePath with the parameter that selects the product's market, if the site's default is another.
func (p *Product) MarketPagePath() string {
	return p.buildPagePath(url.Values{})
}

func (p *Product) buildPagePath(parameters url.Values) string {
	if p.Shop.marketParameter != "" {
		parameters.Set("market", p.Shop.marketParameter)
	}

	if len(parameters) == 0 {
		return p.PagePath()
	}

	return p.PagePath() + "?" + parameters.Encode()
}

// PagePath returns the path of the product's page with this offer's item selected.
func (o *Offer) PagePath() string {
	if o.Product.hasGroupPath() {
		return o.Product.buildPagePath(url.Values{"item": {o.ItemKey()}})
	}

	// A named variant stays in the link even if it is the only one, because the shop may add or replace variants.
	if len(o.Product.Offers) == 1 && o.Name == "" {
		return o.Product.MarketPagePath()
	}

	return o.Product.buildPagePath(url.Values{"variant": {o.ID}})
}

// FormatFullTitle returns the title, preceded by the brand unless it names that.
func FormatFullTitle(name model.GroupName) string {
	titleWords := "-" + BuildSlug(name.Title) + "-"
	brandWords := BuildSlug(name.Brand)

	// Titles often shorten the brand to its first word.
	firstBrandWord, _, _ := strings.Cut(brandWords, "-")

	if brandWords == "" || strings.HasPrefix(titleWords, "-"+firstBrandWord+"-") || strings.Contains(titleWords, "-"+brandWords+"-") {
		return name.Title
	}

	return name.Brand + " " + name.Title
}

// buildGroupSlug returns the folded words of the full title, joined by hyphens.
func buildGroupSlug(name model.GroupName) string {
	slug := BuildSlug(FormatFullTitle(name))
	if len(slug) > maxSlugBytes {
		slug = strings.ToValidUTF8(slug[:maxSlugBytes], "")
		if wordEnd := strings.LastIndexByte(slug, '-'); wordEnd > 0 {
			slug = slug[:wordEnd]
		}
	}

	return cmp.Or(slug, fallbackSlug)
}

var apostropheRemover = strings.NewReplacer("'", "", "’", "")

// BuildSlug returns the folded words of text, joined by hyphens.
func BuildSlug(text string) string {
	isSeparator := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	words := strings.FieldsFunc(apostropheRemover.Replace(textnorm.Fold(text)), isSeparator)

	return strings.Join(words, "-")
}
