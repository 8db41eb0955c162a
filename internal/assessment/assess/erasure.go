package assess

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Contact is an email address or a phone number, which is personal data.
type Contact struct {
	Kind  string // EmailIndicator or PhoneIndicator
	Value string
}

// ListRecordsByContact returns the records that contain contact in their findings or their history.
func (a *Assessor) ListRecordsByContact(ctx context.Context, contact Contact) ([]*DomainRecord, error) {
	names, err := a.store.ListDomainsByIndicator(ctx, assessmentstore.Indicator(contact))
	if err != nil {
		return nil, err
	}

	var records []*DomainRecord
	for _, name := range names {
		record, err := a.GetRecord(ctx, name)
		if errors.Is(err, db.ErrNotFound) {
			continue
		}

		if err != nil {
			return nil, err
		}

		records = append(records, record)
	}

	return records, nil
}

// SuppressValue keeps later crawls from storing value. kind is one of the kinds of package redact.
func (a *Assessor) SuppressValue(ctx context.Context, kind, value string) error {
	for _, hash := range redact.ListHashes(kind, value) {
		if err := a.store.SuppressIndicatorHash(ctx, hash); err != nil {
			return err
		}
	}

	return nil
}

// EraseDomain deletes a domain's assessment, and blocks new ones until the operator requests one or the owner claims it.
// The name is kept, so that no source schedules it again. It returns db.ErrNotFound for an unknown domain.
func (a *Assessor) EraseDomain(ctx context.Context, name string) error {
	if err := a.SuppressValue(ctx, redact.KindDomain, name); err != nil {
		return err
	}

	record, err := a.loadRecord(ctx, name)
	if err != nil {
		return err
	}

	err = a.withPreemptedLease(ctx, name, func(ctx context.Context, _ db.Lease) error {
		return a.store.DeleteAssessment(ctx, name)
	})
	if err != nil {
		return fmt.Errorf("erase assessment of %s: %w", name, err)
	}

	return a.refreshSignalsAfterErasure(ctx, record)
}

// EraseContact adds contact to the suppression list and removes it from all assessments.
// It returns the domains whose assessments contained it.
func (a *Assessor) EraseContact(ctx context.Context, contact Contact) ([]string, error) {
	if err := a.SuppressValue(ctx, contact.Kind, contact.Value); err != nil {
		return nil, err
	}

	records, err := a.ListRecordsByContact(ctx, contact)
	if err != nil {
		return nil, err
	}

	var names []string
	for _, record := range records {
		err := a.withPreemptedLease(ctx, record.Name, func(ctx context.Context, lease db.Lease) error {
			return a.eraseContactFromDomain(ctx, lease, record.Name, contact)
		})
		if err != nil {
			return nil, fmt.Errorf("erase %s from assessment of %s: %w", contact.Kind, record.Name, err)
		}

		if err := a.refreshSignalsAfterErasure(ctx, record); err != nil {
			return nil, err
		}

		names = append(names, record.Name)
	}

	return names, nil
}

func (a *Assessor) eraseContactFromDomain(ctx context.Context, lease db.Lease, name string, contact Contact) error {
	_, findings, err := a.loadAssessment(ctx, name)
	if err != nil {
		return err
	}

	if err := a.removeErasedValues(ctx, &findings); err != nil {
		return err
	}

	findingsJSON, err := findings.encodeJSON()
	if err != nil {
		return err
	}

	if err := a.redactHistory(ctx, name); err != nil {
		return err
	}

	return a.store.DeleteIndicator(ctx, lease, name, assessmentstore.Indicator(contact), findingsJSON)
}

// removeErasedValues clears the business details that are on the suppression list, and redacts them in all other text.
func (a *Assessor) removeErasedValues(ctx context.Context, findings *Findings) error {
	redactor, err := a.store.LoadRedactor(ctx)
	if err != nil || redactor.IsEmpty() {
		return err
	}

	details := findings.noticeDetails()
	valueByKind := map[string]*string{
		EmailIndicator:   &details.Email,
		PhoneIndicator:   &details.Phone,
		vatIndicator:     &details.VATID,
		companyIndicator: &details.Company,
	}

	for kind, value := range valueByKind {
		if redactor.IsErased(kind, *value) {
			*value = ""
			delete(details.Evidence, kind)
		}
	}

	if details.VATID == "" {
		details.VATValid = nil
		findings.VIES = VIESResult{}
	}

	findingsJSON, err := findings.encodeJSON()
	if err != nil {
		return err
	}

	var redacted Findings
	if err := json.Unmarshal([]byte(redactor.RedactText(findingsJSON)), &redacted); err != nil {
		return fmt.Errorf("decode redacted findings: %w", err)
	}

	*findings = redacted
	return nil
}

// PruneExpired deletes the assessment data that is older than the configured retention.
func (a *Assessor) PruneExpired(ctx context.Context) error {
	cutoff := a.clock.Now().Add(-a.config.Retention.Assessments.Duration)
	if err := a.store.PruneAssessments(ctx, cutoff); err != nil {
		return err
	}

	// Any visitor can submit any name, so these names expire too.
	return a.store.PruneDomains(ctx, onDemandSource, cutoff)
}
