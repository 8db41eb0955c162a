package assess

import (
	"context"
	"errors"
	"slices"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// refreshSignals stores a domain's current signals for the review list and the warning feed, and returns its record.
func (a *Assessor) refreshSignals(ctx context.Context, name string) (*DomainRecord, error) {
	record, err := a.loadRecord(ctx, name)
	if err != nil {
		return nil, err
	}

	isWarningBySignalID := map[string]bool{}
	for _, signal := range record.deriveSignals() {
		isWarningBySignalID[signal.id] = signal.isWarning()
	}

	if err := a.store.SaveDomainSignals(ctx, name, isWarningBySignalID); err != nil {
		return nil, err
	}

	return record, a.markLinkedDomains(ctx, record)
}

// refreshLinkedSignals updates the signals of the domains at the other end of removed and added links.
// It skips a domain that already has an added link's signal, so the hundredth copy of a shop costs no write for the first.
func (a *Assessor) refreshLinkedSignals(ctx context.Context, before, after []DomainLink) error {
	staleDomains := map[string]bool{}
	for _, removed := range subtractLinks(before, after) {
		staleDomains[removed.Domain] = true
	}

	for _, added := range subtractLinks(after, before) {
		signalIDs, err := a.store.ListDomainSignals(ctx, added.Domain)
		if err != nil {
			return err
		}

		if !slices.Contains(signalIDs, added.signalID()) {
			staleDomains[added.Domain] = true
		}
	}

	for name := range staleDomains {
		if _, err := a.refreshSignals(ctx, name); err != nil && !errors.Is(err, db.ErrNotFound) {
			return err
		}
	}

	return nil
}

// refreshSignalsAfterErasure updates the signals of a domain and of those that it was linked to before the erasure.
// A signal that rested on the erased data alone is not kept as a former one.
func (a *Assessor) refreshSignalsAfterErasure(ctx context.Context, before *DomainRecord) error {
	signalIDsByName := map[string][]string{before.Name: nil}
	for _, link := range subtractLinks(before.listAllLinks(), nil) {
		signalIDsByName[link.Domain] = append(signalIDsByName[link.Domain], link.signalID())
		signalIDsByName[before.Name] = append(signalIDsByName[before.Name], link.signalID())
	}

	for name, signalIDs := range signalIDsByName {
		record, err := a.refreshSignals(ctx, name)
		if errors.Is(err, db.ErrNotFound) {
			continue
		}

		if err != nil {
			return err
		}

		for _, link := range record.listAllLinks() {
			signalIDs = slices.DeleteFunc(signalIDs, func(id string) bool { return id == link.signalID() })
		}

		if err := a.store.DeleteFormerSignals(ctx, name, signalIDs); err != nil {
			return err
		}
	}

	return nil
}
