package joins_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const (
	sencha = "Brightleaf Sencha Green Tea 100 g"
	assam  = "Brightleaf Malty Assam Black Tea 100 g"
)

// fixture has shops with one-letter names, each of which sells one product.
type fixture struct {
	*webtest.Installation
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	return fixture{Installation: webtest.Open(t, webtest.Files{webtest.ConfigFileName: ""}), t: t}
}

// recordCrawls uses a new SKU each time, so that the products are resolved again.
func (f fixture) recordCrawls(shops, title string) {
	for _, key := range listKeys(shops) {
		crawledAt := f.AdvanceClock(time.Minute)

		product := storetest.NewProduct("1", title, "9.00")
		product.Brand = "Brightleaf"
		product.Variants[0].SKU = crawledAt.Format("SKU-150405")

		storetest.SeedCrawl(f.t, f.Store, key.Shop, crawledAt, product)
		storetest.RequireNoError(f.t, f.UpdateDerivedData(f.t.Context()))
	}
}

func listKeys(shops string) []model.ProductKey {
	var keys []model.ProductKey
	for _, letter := range shops {
		keys = append(keys, model.ProductKey{Shop: string(letter) + ".test", Product: "1"})
	}

	return keys
}

func (f fixture) getListing(shop string) *model.Listing {
	listing, err := f.Store.Catalog.GetListing(f.t.Context(), shop+".test", "1")
	storetest.RequireNoError(f.t, err)

	return listing
}

// expectPartition takes the shops of each group and of each item, such as "ab c".
func (f fixture) expectPartition(groups, items string) {
	f.t.Helper()

	isSameGroup := func(a, b *model.Listing) bool { return a.ProductGroupID == b.ProductGroupID }
	isSameItem := func(a, b *model.Listing) bool {
		return a.Offers[0].MatchID != "" && a.Offers[0].MatchID == b.Offers[0].MatchID
	}

	sharePart := func(partition string, a, b rune) bool {
		for part := range strings.FieldsSeq(partition) {
			if strings.ContainsRune(part, a) {
				return strings.ContainsRune(part, b)
			}
		}

		return false
	}

	shops := strings.ReplaceAll(groups, " ", "")
	for i, a := range shops {
		for _, b := range shops[:i] {
			first := f.getListing(string(a))
			second := f.getListing(string(b))

			if isSameGroup(first, second) != sharePart(groups, a, b) || isSameItem(first, second) != sharePart(items, a, b) {
				f.t.Errorf("%c and %c: got same group %t and same item %t, expected groups %q and items %q",
					a, b, isSameGroup(first, second), isSameItem(first, second), groups, items)
			}
		}
	}
}

func (f fixture) apply(change func(context.Context, []model.ProductKey) error, shops string) {
	f.t.Helper()
	storetest.RequireNoError(f.t, change(f.t.Context(), listKeys(shops)))
}

func (f fixture) undoChange(id int64) {
	_, err := f.Audit.Undo(f.t.Context(), id)
	storetest.RequireNoError(f.t, err)
}

func TestNewProductDoesNotLinkSplitGroupsAgain(t *testing.T) {
	f := newFixture(t)
	f.recordCrawls("abcd", sencha)
	groupID := f.getListing("a").ProductGroupID

	f.apply(f.Joins.SplitGroups, "ab")
	f.expectPartition("ab cd", "ab cd")

	f.recordCrawls("eabdc", sencha)
	f.expectPartition("ab cde", "ab cde")

	if actual := f.getListing("c").ProductGroupID; actual != groupID {
		t.Errorf("got group %s for the remaining products, expected %s", actual, groupID)
	}

	f.undoChange(1)
	f.expectPartition("abcde", "abcde")
}

func TestProductMovesToAnotherGroupWithoutMergingBoth(t *testing.T) {
	f := newFixture(t)
	f.recordCrawls("abc", sencha)
	f.recordCrawls("xy", assam)

	f.apply(f.Joins.SplitGroups, "a")
	f.apply(f.Joins.JoinGroups, "ax")
	f.recordCrawls("bad", sencha)
	f.recordCrawls("xyz", assam)
	f.expectPartition("axyz bcd", "a xyz bcd")

	storetest.RequireNoError(t, f.Joins.JoinItems(t.Context(), listKeys("ay")))
	f.recordCrawls("acbe", sencha)
	f.recordCrawls("zyx", assam)
	f.expectPartition("axyz bcde", "axyz bcde")
}

func TestJoinRevertsSplit(t *testing.T) {
	f := newFixture(t)
	f.recordCrawls("abc", sencha)

	f.apply(f.Joins.SplitGroups, "a")
	f.apply(f.Joins.JoinGroups, "ab")
	f.recordCrawls("cab", sencha)
	f.expectPartition("abc", "abc")
}

func TestUndoOfJoinSeparatesAllMembers(t *testing.T) {
	f := newFixture(t)
	f.recordCrawls("ab", sencha)
	f.recordCrawls("xy", assam)

	f.apply(f.Joins.JoinGroups, "ax")
	f.recordCrawls("ba", sencha)
	f.recordCrawls("yx", assam)
	f.expectPartition("abxy", "ab xy")

	f.undoChange(1)
	f.expectPartition("ab xy", "ab xy")

	storetest.RequireNoError(t, f.Joins.JoinItems(t.Context(), listKeys("ax")))
	f.expectPartition("abxy", "abxy")

	f.undoChange(2)
	f.expectPartition("ab xy", "ab xy")
}

func TestInvalidGroupChangesAreRejected(t *testing.T) {
	f := newFixture(t)
	f.recordCrawls("ab", sencha)
	f.recordCrawls("x", assam)

	for name, err := range map[string]error{
		"join within a group":  f.Joins.JoinGroups(t.Context(), listKeys("ab")),
		"split of all members": f.Joins.SplitGroups(t.Context(), listKeys("ab")),
		"split of two groups":  f.Joins.SplitGroups(t.Context(), listKeys("ax")),
		"empty split":          f.Joins.SplitGroups(t.Context(), nil),
	} {
		if !errors.Is(err, apperr.Invalid) {
			t.Errorf("%s: got %v, expected apperr.Invalid", name, err)
		}
	}
}
