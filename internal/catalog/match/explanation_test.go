package match_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// rangeReplacer expands the further lines of a shop, and a list of flavors with the matches that it yields.
var rangeReplacer = strings.NewReplacer(
	"RANGE_A", "Summit 500 g | Banana; Glacier 700 g | Banana",
	"RANGE_B", "Canyon 600 g | Banana; Meadow 800 g | Banana",
	"TWO_FLAVORS", "Blue Raspberry | Fruit Punch",
	"FOUR_FLAVORS", "Blue Raspberry | Fruit Punch | Mango | Grape",
	"TWO_MATCHES", "a/0/0 b/0/0; a/0/1 b/0/1",
	"FOUR_MATCHES", "a/0/0 b/0/0; a/0/1 b/0/1; a/0/2 b/0/2; a/0/3 b/0/3",
)

func listRangeProducts(text string) []string {
	return strings.Split("Apex |"+strings.ReplaceAll(rangeReplacer.Replace(text), ";", ";Apex |"), ";")
}

func TestSubtitleAfterProperName(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, rangeReplacer.Replace(`
		Storm | TWO_FLAVORS; RANGE_A :: Storm High Stim + Beta Alanine Pre-Workout | TWO_FLAVORS; RANGE_B => TWO_MATCHES
		Storm Pre-Workout | TWO_FLAVORS; RANGE_A :: Storm Focus + Nootropic | TWO_FLAVORS; RANGE_B => TWO_MATCHES
		Storm 90 Capsules; RANGE_A :: Storm Joint Support + Recovery 90 Capsules; RANGE_B => a/0/0 b/0/0
		Storm | TWO_FLAVORS; RANGE_A :: Storm High Stim + Beta Alanine Pre-Workout | TWO_FLAVORS =>
		Storm | Chocolate | Vanilla; RANGE_A :: Storm High Stim + Beta Alanine Pre-Workout | Chocolate | Vanilla; RANGE_B =>
		Storm | Mango; RANGE_A :: Storm Focus Recovery | Mango; RANGE_B =>
		Storm | TWO_FLAVORS; RANGE_A :: Storm Non-Stim | TWO_FLAVORS; Storm | Cola; RANGE_B =>
		Storm | FOUR_FLAVORS; RANGE_A :: Storm Vegan Focus | FOUR_FLAVORS; RANGE_B =>
		Storm Bright Day | FOUR_FLAVORS; RANGE_A :: Storm Deep Night | FOUR_FLAVORS; RANGE_B =>
		Creatine | TWO_FLAVORS; RANGE_A :: Creatine Extra Strong + Taurine | TWO_FLAVORS; RANGE_B =>`))
}

func TestSingleWordAfterNameNeedsEqualFlavorRanges(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, rangeReplacer.Replace(`
		Storm | FOUR_FLAVORS; RANGE_A :: Storm Surge Pre-Workout | FOUR_FLAVORS; RANGE_B => FOUR_MATCHES
		Storm | FOUR_FLAVORS; RANGE_A :: Storm Surge Pre-Workout | TWO_FLAVORS; RANGE_B =>`))
}

func TestThirdShopShowsThatSubtitleNamesEdition(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("c", listRangeProducts("Storm 300 g | Cola; Storm Non-Stim 300 g | Cola")...)
	f.recordCrawl("a", listRangeProducts("Storm 300 g | TWO_FLAVORS; RANGE_A")...)
	f.computeMatchIDs()
	f.recordCrawl("b", listRangeProducts("Storm Non-Stim 300 g | TWO_FLAVORS; RANGE_B")...)
	f.assertMatches()
}

func TestSecondNameOfFlavor(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm 300 g | Red Comet | Cola :: Storm 300 g | Red Comet (Raspberry) | Lime => a/0/0 b/0/0
		Storm 300 g | Raspberry | Cola :: Storm 300 g | Red Comet (Raspberry) | Lime => a/0/0 b/0/0
		Storm 300 g | Red Comet | Cola :: Storm 300 g | Red Comet (Caffeine Free) | Lime =>
		Storm 300 g | Red Comet | Cola :: Storm 300 g | Red Comet (Raspberry) | Red Comet (Cherry) =>
		Storm 300 g | Berry | Cola :: Storm 300 g | Natural Berry | Lime => a/0/0 b/0/0
		Storm 300 g | Berry | Cola :: Storm 300 g | Natural Berry | Berry => a/0/0 b/0/1
		Storm 300 g | Cookie Dough :: Storm 300 g | Chocolate Chip Cookie Dough => a/0/0 b/0/0
		Storm 300 g | Chocolate :: Storm 300 g | Chocolate Chip Cookie Dough =>
		Storm 300 g | Peanut Butter :: Storm 300 g | Chocolate Peanut Butter =>`)
}

func TestNotesOnVariantsDoNotChangeItem(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm Bar 60 g | Single / Mint | Single / Lime :: Storm Bar | Mint / Single Serve (60g) | Cola / Single Serve (60g) => a/0/0 b/0/0
		Storm Whey 1 kg | Mango :: Storm Whey 1 kg (5 Flavours) | Mango => a/0/0 b/0/0`)
}

func TestLaterShopLinksTwoRewordedTitlesInEveryOrder(t *testing.T) {
	t.Parallel()

	// Shops a and b have one flavor in common, which is too little evidence for the subtitle.
	productsByShop := map[rune]string{
		'a': "Storm 300 g | Blue Raspberry | Fruit Punch; RANGE_A",
		'b': "Storm High Stim + Beta Alanine Pre-Workout 300 g | Blue Raspberry | Green Apple; RANGE_B",
		'c': "Storm Pre-Workout 300 g | Blue Raspberry | Fruit Punch | Green Apple; Canyon 2 kg | Lime; Meadow 3 kg | Lime",
	}

	for _, order := range []string{"abc", "bac", "cab", "acb"} {
		f := newFixture(t, storetest.NewSQLite(t))
		for _, shop := range order {
			f.recordCrawl(string(shop), listRangeProducts(productsByShop[shop])...)
			f.computeMatchIDs()
		}

		f.assertMatches("a/0/0 b/0/0 c/0/0", "a/0/1 c/0/1", "b/0/1 c/0/2")
	}
}

func TestTubAndPouchOfOneSizeKeepTheirItems(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm Whey Tub 1 kg | Mango; Storm Whey Pouch 1 kg | Mango :: Storm Whey Pouch 1 kg | Mango => a/1/0 b/0/0
		Storm Whey Tub 1 kg | Mango :: Storm Whey Pouch 1 kg | Mango =>
		Storm Whey 1 kg | Mango Jar :: Storm Whey Pouch 1 kg | Mango =>
		Storm Whey 1 kg | Mango :: Storm Whey Pouch 1 kg | Mango => a/0/0 b/0/0`)
}

func TestLaterSegmentExplainsName(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Zinc 90 Tablets :: Zinc – Helps Maintain Your Defences, 90 Tablets => a/0/0 b/0/0
		Storm 300 g :: Storm 300 g (Made For Long Rides) => a/0/0 b/0/0
		Storm 90 Tablets - Joint Support Daily :: Storm – Keeps You Moving, 90 Tablets => a/0/0 b/0/0
		Kavaro 90 Tablets :: Kavaro – Muscle Support Daily => a/0/0 b/0/0
		Storm 300 g :: Storm – Surge 300 g =>
		Storm 300 g :: Storm – Decaf For Long Evenings 300 g =>
		Storm 300 g :: Storm 300 g - Starter Bundle For Long Rides =>
		Storm Whey 1 kg :: Storm Whey 1 kg - Creatine Is Included =>
		Storm 300 g - Cosmic Comet Swirl :: Storm 300 g - Dragon Fire Frost =>
		Storm 300 g :: Storm 300 g - Cosmic Comet Swirl; Storm 300 g - Dragon Fire Frost Nova =>`)
}

func TestAcronymMatchesItsWords(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm Slow Release 90 Tablets :: Storm SR 90 Tablets => a/0/0 b/0/0
		Storm Slow Release 90 Tablets :: Storm XR 90 Tablets =>`)
}
