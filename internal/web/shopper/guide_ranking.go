package shopper

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/markdown"
)

const (
	defaultGuideRowCount = 5
	maxGuideRowCount     = 20
)

// guideRanking is a live ranking in a guide. Its parameters are those of a ranking page's URL.
type guideRanking struct {
	parameters pageURL
	rowCount   int
}

// The settings of a ranking block. One in repeatableRankingSettings may have several lines, of which a product must match any.
var (
	repeatableRankingSettings = []string{"category", "brand", "shop", "flavor", "origin", "roast", "process"}
	singleRankingSettings     = []string{"per", "rows", "shipping", "q", "size", "discount", "currency", "min_price", "max_price"}
)

var rankingSettingPattern = regexp.MustCompile(`^(\w+)\s*[:=]\s*"?(.*?)"?$`)

// parseGuideRanking parses lines of the form "name: value". An error starts with the line number.
func parseGuideRanking(block *markdown.Block, siteCategories []string) (*guideRanking, error) {
	ranking := &guideRanking{parameters: pageURL{Values: url.Values{}}, rowCount: defaultGuideRowCount}
	seenNames := map[string]bool{}

	for i, line := range strings.Split(block.Text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}

		if err := ranking.applyLine(line, seenNames, siteCategories); err != nil {
			return nil, fmt.Errorf("line %d: %w", block.LineNumber+1+i, err)
		}
	}

	if (seenNames["min_price"] || seenNames["max_price"]) && !seenNames["currency"] {
		return nil, fmt.Errorf("line %d: min_price and max_price require currency", block.LineNumber)
	}

	return ranking, nil
}

func (g *guideRanking) applyLine(line string, seenNames map[string]bool, siteCategories []string) error {
	const maxLineBytes, maxValuesPerSetting = 200, 20

	match := rankingSettingPattern.FindStringSubmatch(line)
	if match == nil || match[2] == "" || len(line) > maxLineBytes {
		return fmt.Errorf(`got %.80q, expected a setting such as "category: whey", of at most %d bytes`, line, maxLineBytes)
	}

	name := strings.ToLower(match[1])
	if knownNames := slices.Concat(repeatableRankingSettings, singleRankingSettings); !slices.Contains(knownNames, name) {
		return fmt.Errorf("unknown setting %q, expected one of %s", name, strings.Join(knownNames, ", "))
	}

	if seenNames[name] && slices.Contains(singleRankingSettings, name) || len(g.parameters.Values[name]) == maxValuesPerSetting {
		return fmt.Errorf("%s is set too often", name)
	}

	seenNames[name] = true

	if err := g.applySetting(name, match[2], siteCategories); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}

	return g.parameters.applyToQuery(new(search.Query))
}

func (g *guideRanking) applySetting(name, value string, siteCategories []string) error {
	var err error

	switch name {
	case "rows":
		g.rowCount, err = strconv.Atoi(value)
		if err != nil || g.rowCount < 1 || g.rowCount > maxGuideRowCount {
			return fmt.Errorf("got %q, expected 1 to %d", value, maxGuideRowCount)
		}

		return nil
	case "discount":
		if percent, _ := strconv.Atoi(value); percent < 1 || percent > 99 {
			return fmt.Errorf("got %q, expected a percentage from 1 to 99", value)
		}
	case "shipping":
		return g.applyShipping(strings.ToLower(value))
	case "per":
		value, err = selectAllowedValue(priceBasis(strings.ToLower(value)), allBases)
	case "category":
		// A site without categories of its own ranks those of the shops, which are unknown before a crawl.
		if len(siteCategories) > 0 {
			value, err = selectAllowedValue(category.NormalizeName(value), siteCategories)
		}
	case "shop":
		var shopURL model.ShopURL
		shopURL, err = model.ParseShopURL(value)
		value = shopURL.Name
	}

	g.parameters.Add(name, value)

	return err
}

func (g *guideRanking) applyShipping(value string) error {
	switch value {
	case "yes", "true":
		g.parameters.Set("shipping", "true")
	case "no", "false":
	default:
		return fmt.Errorf("got %q, expected yes or no", value)
	}

	return nil
}

func selectAllowedValue[Value ~string](value Value, allowedValues []Value) (string, error) {
	if !slices.Contains(allowedValues, value) {
		return "", fmt.Errorf("got %q, expected one of %s", value, allowedValues)
	}

	return string(value), nil
}
