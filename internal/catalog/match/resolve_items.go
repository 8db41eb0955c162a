package match

import (
	"cmp"
	"slices"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const (
	// minScoreMargin is the margin by which a choice must beat the next one. Anything closer is a tie.
	minScoreMargin = 0.02
	// incumbentBonus keeps an offer in its item when an equally good alternative appears.
	incumbentBonus = 2 * minScoreMargin
	// maxCandidateGroupCount bounds the groups in which one offer's item is searched.
	maxCandidateGroupCount = 96
)

// scoredItem is an item that an offer may join.
type scoredItem struct {
	item  *item
	score float64
}

// itemChoice is the choice of an item for one offer.
type itemChoice struct {
	offer      *offerRecord
	candidates []scoredItem // best first; empty if the offer gets a new item
	contenders []uint32     // the products of the same shop with which the offer tied
}

// resolveShop assigns products, which belong to one shop, to items and groups.
func (b *matchBatch) resolveShop(products []*pendingProduct) {
	choicesByProduct := make([][]itemChoice, len(products))
	choicesByItem := map[*item][]*itemChoice{}

	var chosenItems []*item
	for i, product := range products {
		choicesByProduct[i] = b.chooseItems(product)

		for j := range choicesByProduct[i] {
			choice := &choicesByProduct[i][j]
			if len(choice.candidates) == 0 {
				continue
			}

			chosen := choice.candidates[0].item
			if choicesByItem[chosen] == nil {
				chosenItems = append(chosenItems, chosen)
			}

			choicesByItem[chosen] = append(choicesByItem[chosen], choice)
		}
	}

	for _, chosen := range chosenItems {
		b.selectWinner(chosen, choicesByItem[chosen])
	}

	for i, product := range products {
		b.attachProduct(product, choicesByProduct[i])
	}

	for i, product := range products {
		for j, choice := range choicesByProduct[i] {
			b.mergeBridgedItems(product.items[j], choice.candidates)
		}
	}
}

// listCandidateGroups returns the groups under keys that product may match, beginning with those of groups.
func (b *matchBatch) listCandidateGroups(product *pendingProduct, groups []*productGroup, keys []int64) []*productGroup {
	for id := range b.index.searchGroupIDs(product.sketch, keys) {
		if len(groups) >= maxCandidateGroupCount {
			break
		}

		if group := b.findGroup(id); group != nil && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}

	return groups
}

// listLineCandidates returns the product's joined groups, its former group, and those that the keys of its title yield.
func (b *matchBatch) listLineCandidates(product *pendingProduct) []*productGroup {
	groups := b.listJoinedGroups(product.Number)
	if formerGroup := b.findGroup(b.formerMembers[product.Number].GroupID); formerGroup != nil && !slices.Contains(groups, formerGroup) {
		groups = append(groups, formerGroup)
	}

	return b.listCandidateGroups(product, groups, product.getKeys())
}

func (b *matchBatch) chooseItems(product *pendingProduct) []itemChoice {
	lineGroups := b.listLineCandidates(product)
	findSimilarGroups := sync.OnceValue(func() []*productGroup { return b.findSimilarGroups(product) })
	filter := &titleFilter{batch: b}
	choices := make([]itemChoice, len(product.offers))
	productKeys := product.appendSearchKeys(nil)

	var groups []*productGroup
	var keys []int64

	for i, offer := range product.offers {
		offer.IsJoined = slices.ContainsFunc(b.overrides[offer.getKey()], func(o catalogstore.MatchOverride) bool { return o.IsSame })
		choices[i].offer = offer

		keys = append(offer.appendSearchKeys(keys[:0]), productKeys...)
		groups = b.listCandidateGroups(product, append(groups[:0], lineGroups...), keys)

		choices[i].candidates = b.findCandidateItems(offer, filter, groups, nil, nil)

		if choices[i].needsSimilarGroups() {
			choices[i].candidates = b.findCandidateItems(offer, filter, findSimilarGroups(), choices[i].candidates, groups)
		}

		b.rejectDoubtfulItems(&choices[i])
		b.rejectTiedItems(&choices[i])
	}

	return choices
}

// needsSimilarGroups reports whether the offer lacks an exact match, or adds a description to it. An earlier offer may
// match only that description, and would have found it if its shop had been crawled later.
func (c *itemChoice) needsSimilarGroups() bool {
	return len(c.candidates) == 0 || c.candidates[0].score <= maxRewordingScore || c.candidates[0].item.isWorthSampling(c.offer)
}

// findCandidateItems adds the items of groups that offer may join to candidates, which are those of searchedGroups,
// and sorts them best first.
func (b *matchBatch) findCandidateItems(
	offer *offerRecord, filter *titleFilter, groups []*productGroup, candidates []scoredItem, searchedGroups []*productGroup,
) []scoredItem {
	for _, group := range groups {
		if slices.Contains(searchedGroups, group) {
			continue
		}

		group.searchItems(offer, filter, func(items []*item) bool {
			formerCount := len(candidates)

			for _, it := range items {
				if it.mergedInto != nil || slices.ContainsFunc(candidates, func(c scoredItem) bool { return c.item == it }) {
					continue
				}

				if score := b.scoreItem(offer, it); score > 0 {
					candidates = append(candidates, scoredItem{item: it, score: score})
				}
			}

			return len(candidates) > formerCount
		})
	}

	slices.SortStableFunc(candidates, func(x, y scoredItem) int {
		return cmp.Or(cmp.Compare(y.score, x.score), len(y.item.ShopIDs)-len(x.item.ShopIDs))
	})

	return candidates
}

// scoreItem returns 0 unless offer may join the item.
func (b *matchBatch) scoreItem(offer *offerRecord, it *item) float64 {
	isTaken := it.hasShop(offer.product.ShopID)
	if isTaken && !it.isMatched() || b.isSplitFrom(offer, it) || b.isIsolatedFrom(offer.product, it) {
		return 0
	}

	comparison := it.compareWith(offer)
	isIncumbent := it.MatchID != "" && it.MatchID == b.formerOffers[offer.getKey()].MatchID

	if peer := comparison.identifierPeer; peer != nil && b.isIdentifierCopied(offer, peer, it) {
		comparison = itemComparison{}
		if haveSameGTIN(offer, peer) {
			comparison = itemComparison{gtinConflict: "product line", gtinPeer: peer}
		}
	}

	if comparison.score == 0 && it.matchesAfterCorrection(offer) {
		comparison.score = scoreCorrected
	}

	if comparison.score == 0 {
		comparison.score = b.scoreRewording(offer, comparison.rewordingPeers, isIncumbent)
	}

	if comparison.score == 0 || isTaken && comparison.score == scoreDoubtful {
		if comparison.gtinPeer != nil && !isTaken {
			b.reportGTINConflict(offer, comparison)
		}

		return 0
	}

	if isTaken {
		it.addContender(offer.Product)
		return 0
	}

	if comparison.score > scoreDoubtful && isIncumbent {
		return comparison.score + incumbentBonus
	}

	return comparison.score
}

// rejectDoubtfulItems removes the candidates that are close but unproven, and reports one if no other remains.
func (b *matchBatch) rejectDoubtfulItems(choice *itemChoice) {
	index := slices.IndexFunc(choice.candidates, func(c scoredItem) bool { return c.score == scoreDoubtful })
	if index < 0 {
		return
	}

	if index == 0 {
		b.reportDoubtfulMatch(choice.offer, choice.candidates[0].item, "Another shop's offer differs only in a word or in how it states the size or the strength")
	}

	choice.candidates = choice.candidates[:index]
}

// rejectTiedItems clears the candidates of an offer that fits two different items equally well.
func (b *matchBatch) rejectTiedItems(choice *itemChoice) {
	if len(choice.candidates) < 2 {
		return
	}

	best := choice.candidates[0]

	for _, rival := range choice.candidates[1:] {
		isTie := rival.score > best.score-minScoreMargin
		if !isTie || best.item.canMergeWith(rival.item) || areDuplicates(best.item.Sample[0], rival.item.Sample[0]) {
			continue
		}

		best.item.addContender(choice.offer.Product)
		rival.item.addContender(choice.offer.Product)
		b.reportDoubtfulMatch(choice.offer, best.item, "The offer fits two different items equally well")
		choice.candidates = nil

		return
	}
}

// selectWinner lets at most one of choices, which are offers of one shop, keep the item that they all chose.
func (b *matchBatch) selectWinner(chosen *item, choices []*itemChoice) {
	if len(choices) == 1 {
		return
	}

	slices.SortStableFunc(choices, func(x, y *itemChoice) int { return cmp.Compare(y.candidates[0].score, x.candidates[0].score) })

	best := choices[0]
	minTiedScore := best.candidates[0].score - minScoreMargin

	var tiedChoices []*itemChoice
	for _, choice := range choices[1:] {
		if choice.candidates[0].score > minTiedScore && !areDuplicates(best.offer, choice.offer) {
			tiedChoices = append(tiedChoices, choice)
		}

		chosen.addContender(choice.offer.Product)
		choice.candidates = nil
	}

	if tiedChoices == nil {
		return
	}

	best.candidates = nil
	best.contenders = []uint32{tiedChoices[0].offer.Product}
	chosen.addContender(best.offer.Product)
	b.reportDoubtfulMatch(best.offer, chosen, "Another offer of the shop fits the same item equally well")

	for _, choice := range tiedChoices {
		choice.contenders = []uint32{best.offer.Product}
	}
}

// areDuplicates reports whether a and b are two listings of the same thing, so that it does not matter which is chosen.
// An equal GTIN is not sufficient, because shops copy one GTIN to a whole product range.
func areDuplicates(a, b *offerRecord) bool {
	return a.Product != b.Product && !haveDifferentGTINs(a, b) && !compareOffers(a, b).isConflict &&
		haveSameName(a, b, computeTokenOverlap(a, b)) && haveSameMeasures(a, b)
}

// attachOffer adds offer to an item.
func (b *matchBatch) attachOffer(it *item, offer *offerRecord) {
	change := it.beginChange()
	change.unsavedOffers = append(change.unsavedOffers, offer)

	for _, member := range it.Sample {
		if haveSameGTIN(offer, member) && offer.product.brand != member.product.brand {
			b.brands.learnAlias(offer.product, member.product)
		}
	}

	b.reportFactConflicts(offer, it)
	it.addShop(offer.product.ShopID)
	b.sampleOffer(it, offer)

	for _, override := range b.overrides[offer.getKey()] {
		b.itemsByOffer[offer.getKey()] = it
		it.HasSplit = it.HasSplit || !override.IsSame
	}
}

// sampleOffer adds offer to the item's sample if it is worth it, and makes the item's group findable by its keys.
func (b *matchBatch) sampleOffer(it *item, offer *offerRecord) {
	if !it.isWorthSampling(offer) {
		return
	}

	group := it.group
	productCount := len(group.Products)
	group.addToSample(it, offer)
	group.hasOutdatedKeys = true

	var buffer [12]groupKey
	keys := offer.appendStoredKeys(buffer[:0])

	// A variant with a number of its own widens the sketch of its product.
	if len(group.Products) > productCount || textnorm.HasDigit(offer.Name) {
		keys = offer.product.appendStoredKeys(keys, []*offerRecord{offer})
	}

	for _, added := range keys {
		b.index.addPosting(added.key, posting{groupID: group.id, sketch: added.sketch})
	}
}
