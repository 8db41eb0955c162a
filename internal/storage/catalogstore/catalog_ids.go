package catalogstore

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// selectCatalogIDs returns the matched offers of a product as one text, because a row per offer takes twice as long.
// Each line has an offer's number, match id and item facts. The JSON has no line break.
const selectCatalogIDs = `SELECT g.product, g.group_id, g.brand, coalesce((
		SELECT string_agg(concat(i.offer, ' ', i.match_id, ' ', i.item_facts), '` + "\n" + `')
		FROM item_offers i WHERE i.product = g.product AND i.is_matched = 1), '')
	FROM group_products g WHERE g.product {in numbers}`

// offerMatch is the item of a matched offer.
type offerMatch struct {
	matchID   string
	itemFacts *model.ItemFacts
}

// populateCatalogIDs sets the product group and the brand of each listing, and the match and the item facts of each offer.
// What is no longer public has none, even before the next matching pass.
func populateCatalogIDs(ctx context.Context, session db.Session, listings []*model.Listing) error {
	listingsByNumber := make(map[int64]*model.Listing, len(listings))
	for _, listing := range listings {
		listingsByNumber[int64(listing.Number)] = listing
	}

	matchesByOffer := map[int]offerMatch{}

	return session.Each(ctx, func(row db.Scanner) error {
		var product int64
		var member GroupProduct
		var matchLines string

		if err := row.Scan(&product, &member.GroupID, &member.Brand, &matchLines); err != nil {
			return err
		}

		clear(matchesByOffer)

		if err := parseOfferMatches(matchLines, matchesByOffer); err != nil {
			return fmt.Errorf("parse matches of product %d: %w", product, err)
		}

		for _, view := range listingsByNumber[product].ListMarkets() {
			setCatalogIDs(view, member, matchesByOffer)
		}

		return nil
	}, selectCatalogIDs, encodeListingNumbers(session, listings))
}

// parseOfferMatches adds the lines of selectCatalogIDs to matchesByOffer.
func parseOfferMatches(lines string, matchesByOffer map[int]offerMatch) error {
	for line := range strings.Lines(lines) {
		numberText, remainder, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		matchNumberText, factsJSON, _ := strings.Cut(remainder, " ")

		offerNumber, err := strconv.Atoi(numberText)
		if err != nil {
			return err
		}

		matchNumber, err := strconv.ParseInt(matchNumberText, 10, 64)
		if err != nil {
			return err
		}

		match := offerMatch{matchID: FormatMatchID(uint64(matchNumber))}
		if factsJSON != "" {
			var itemFacts *model.ItemFacts
			if err := db.ScanIntoJSON(&itemFacts).Scan(factsJSON); err != nil {
				return err
			}

			match.itemFacts = itemFacts
		}

		matchesByOffer[offerNumber] = match
	}

	return nil
}

func setCatalogIDs(view *model.Listing, member GroupProduct, matchesByOffer map[int]offerMatch) {
	if !view.IsPublished() || !view.Shop.IsPublic() {
		return
	}

	view.ProductGroupID = formatGroupID(member.GroupID)
	view.CanonicalBrand = member.Brand

	for i := range view.Offers {
		offer := &view.Offers[i]
		match := matchesByOffer[offer.Number]

		// Facts are derived from one view for all markets, so an offer that only another market lists needs them too.
		offer.ItemFacts = match.itemFacts

		if offer.Listed {
			offer.MatchID = match.matchID
		}
	}
}
