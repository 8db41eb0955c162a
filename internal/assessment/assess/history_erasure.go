package assess

import (
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// OperatorDomains are the domains whose legal notice states or stated a company name or VAT ID.
type OperatorDomains struct {
	// Operated state it, or are parked or moved and stated it before.
	Operated []string
	// Former stated it, and now show a site that may be somebody else's.
	Former []string
}

// ListDomainsByOperator finds the erased company names and VAT IDs of redactor in all legal notices and their history.
func (a *Assessor) ListDomainsByOperator(ctx context.Context, redactor *redact.Redactor) (OperatorDomains, error) {
	var domains OperatorDomains

	err := a.store.ForEachFindings(ctx, `"details":`, func(name, findingsJSON string) error {
		findings, err := decodeFindings(name, findingsJSON)
		details := findings.noticeDetails()

		if redactor.IsErased(redact.KindCompany, details.Company) || redactor.IsErased(redact.KindVATID, details.VATID) {
			domains.Operated = append(domains.Operated, name)
		}

		return err
	})
	if err != nil {
		return OperatorDomains{}, err
	}

	var formerNames []string

	// The names of these fields are also kinds of erased value.
	err = a.store.ForEachReplacedValue(ctx, []string{companyIndicator, vatIndicator}, func(name, field, value string) {
		if redactor.IsErased(field, value) && !slices.Contains(domains.Operated, name) {
			formerNames = append(formerNames, name)
		}
	})
	if err != nil {
		return OperatorDomains{}, err
	}

	summaries, err := a.store.ListAssessmentSummaries(ctx, formerNames)
	if err != nil {
		return OperatorDomains{}, err
	}

	for _, summary := range summaries {
		if summary.Kind == string(homepage.KindParked) || summary.Kind == string(StateMoved) {
			domains.Operated = append(domains.Operated, summary.Domain)
		} else {
			domains.Former = append(domains.Former, summary.Domain)
		}
	}

	slices.Sort(domains.Operated)
	slices.Sort(domains.Former)

	return domains, nil
}

// EraseFromHistory removes the values on the suppression list from the snapshots and changes of a domain.
func (a *Assessor) EraseFromHistory(ctx context.Context, name string) error {
	return a.withPreemptedLease(ctx, name, func(ctx context.Context, _ db.Lease) error {
		return a.redactHistory(ctx, name)
	})
}

// redactHistory requires the domain's session lease.
func (a *Assessor) redactHistory(ctx context.Context, name string) error {
	snapshots, err := a.store.ListSnapshots(ctx, name)
	if err != nil {
		return err
	}

	for _, snapshot := range snapshots {
		findings, err := decodeFindings(name, snapshot.Findings)
		if err != nil {
			return err
		}

		redacted, err := a.buildSnapshot(ctx, name, findings, snapshot.EndedAt)
		if err != nil {
			return err
		}

		if err := a.store.UpdateSnapshot(ctx, redacted); err != nil {
			return err
		}
	}

	return a.deleteErasedChanges(ctx, name)
}

func (a *Assessor) deleteErasedChanges(ctx context.Context, name string) error {
	redactor, err := a.store.LoadRedactor(ctx)
	if err != nil {
		return err
	}

	changes, err := a.store.ListDomainChanges(ctx, name)
	if err != nil {
		return err
	}

	for _, change := range changes {
		if !redactor.IsErased(change.Field, change.OldValue) && !redactor.IsErased(change.Field, change.NewValue) {
			continue
		}

		if err := a.store.DeleteDomainChange(ctx, name, change); err != nil {
			return err
		}
	}

	return nil
}
