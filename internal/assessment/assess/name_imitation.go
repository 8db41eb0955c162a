package assess

import (
	"context"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/extract/imitation"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

// protectedNamesTTL is how long a change of the catalog, or another process's change of the watch words, may go unnoticed.
const protectedNamesTTL = 5 * time.Second

// protectedNames is an immutable snapshot of the watch words and the listed shops.
type protectedNames struct {
	watchWords, shopNames []string
	index                 *imitation.Index
	loadedAt              time.Time
}

// getImitationIndex rebuilds the index only if the names have changed.
func (a *Assessor) getImitationIndex(ctx context.Context) (*imitation.Index, error) {
	cached := a.protectedNames.Load()
	if cached != nil && a.clock.Now().Sub(cached.loadedAt) < protectedNamesTTL {
		return cached.index, nil
	}

	watchWords, err := a.store.ListWatchWords(ctx)
	if err != nil {
		return nil, err
	}

	shops, err := a.shops.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	// Of two listed shops that look alike, the later one is the imitation.
	shops = slices.DeleteFunc(shops, func(shop *model.Shop) bool { return !shop.IsPublic() })
	slices.SortStableFunc(shops, func(a, b *model.Shop) int { return a.AddedAt.Compare(b.AddedAt) })

	names := &protectedNames{watchWords: watchWords, loadedAt: a.clock.Now()}
	for _, shop := range shops {
		names.shopNames = append(names.shopNames, shop.Name)
	}

	if cached != nil && slices.Equal(cached.watchWords, watchWords) && slices.Equal(cached.shopNames, names.shopNames) {
		names.index = cached.index
	} else {
		names.index = imitation.NewIndex(watchWords, names.shopNames)
	}

	a.protectedNames.Store(names)

	return names.index, nil
}

func (a *Assessor) replaceWatchWords(ctx context.Context, words []string) error {
	defer a.protectedNames.Store(nil)
	return a.store.ReplaceWatchWords(ctx, words)
}

// findImitation returns the watched brand or listed shop whose name the domain imitates.
func (a *Assessor) findImitation(ctx context.Context, name string, findings *Findings) (imitation.Match, error) {
	index, err := a.getImitationIndex(ctx)
	if err != nil {
		return imitation.Match{}, err
	}

	match := index.FindMatch(name)

	// Brands register misspellings of their names, and redirect them to themselves.
	if target, err := model.ParseShopURL(findings.MovedTo); err == nil && match.IsGenuineDomain(target.Name) {
		return imitation.Match{}, nil
	}

	return match, nil
}

func (d *DomainRecord) addImitationSignal(signals *signalList) {
	addIf := signals.newAppender(d.homeURL(), d.Findings.VisitedAt)
	addIf(d.imitation.Name != "", "name_imitation", "Resemblance", imitationEvidence{domain: d.Name, match: d.imitation})
}

type imitationEvidence struct {
	domain string
	match  imitation.Match
}

func (e imitationEvidence) localize(translator *locale.Translator) string {
	return translator.Translate("imitation."+string(e.match.Technique), "Domain", model.FormatDomainName(e.domain), "Name", e.match.Name)
}
