package privacy

import (
	"context"
	"errors"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// listSubjectDomains returns as Operated the domains whose whole data is about subject: itself, or those that it operates.
func (s *Service) listSubjectDomains(ctx context.Context, subject Subject) (assess.OperatorDomains, error) {
	if subject.Kind == KindDomain {
		return assess.OperatorDomains{Operated: []string{subject.Value}}, nil
	}

	if !subject.isOperator() {
		return assess.OperatorDomains{}, nil
	}

	redactor := subject.newRedactor()

	domains, err := s.Assessments.ListDomainsByOperator(ctx, redactor)
	if err != nil {
		return assess.OperatorDomains{}, err
	}

	legalNames, err := s.Store.ListLegalNames(ctx)
	if err != nil {
		return assess.OperatorDomains{}, err
	}

	for _, legalName := range legalNames {
		if redactor.IsErased(KindCompany, legalName.Text) && !slices.Contains(domains.Operated, legalName.Domain) {
			domains.Operated = append(domains.Operated, legalName.Domain)
		}
	}

	domains.Former = slices.DeleteFunc(domains.Former, func(domain string) bool { return slices.Contains(domains.Operated, domain) })

	return domains, nil
}

func (s *Service) addDomainData(ctx context.Context, data *SubjectData, domain string) error {
	items, err := s.Store.ListDomainItems(ctx, domain)
	data.Items = append(data.Items, items...)

	return errors.Join(err, s.addRecord(ctx, data, domain))
}

func (s *Service) addRecord(ctx context.Context, data *SubjectData, domain string) error {
	record, err := s.Assessments.GetRecord(ctx, domain)
	if err == nil {
		data.Records = append(data.Records, record)
	}

	return ignoreNotFound(err)
}

// eraseSubjectDomains returns the domains of subject about which data was stored, and those of whose history it was part.
func (s *Service) eraseSubjectDomains(ctx context.Context, subject Subject) (erasedDomains, formerDomains []string, err error) {
	domains, err := s.listSubjectDomains(ctx, subject)
	if err != nil {
		return nil, nil, err
	}

	// Any mistyped argument parses as a company name, and would be removed from all product texts.
	isUnknown := len(domains.Operated) == 0 && len(domains.Former) == 0
	if subject.Kind == KindCompany && isUnknown && !legalnotice.HasLegalForm(subject.Value) {
		return nil, nil, apperr.NotFound.Errorf("no legal notice or profile names the company %q: specify its full name with the legal form", subject.Value)
	}

	if subject.isOperator() {
		if err := s.Assessments.SuppressValue(ctx, subject.Kind, subject.Value); err != nil {
			return nil, nil, err
		}
	}

	for _, domain := range domains.Former {
		if err := s.Assessments.EraseFromHistory(ctx, domain); err != nil {
			return nil, nil, err
		}
	}

	for _, domain := range domains.Operated {
		hadData, err := s.eraseDomain(ctx, domain)
		if err != nil {
			return nil, nil, err
		}

		if hadData {
			erasedDomains = append(erasedDomains, domain)
		}
	}

	return erasedDomains, domains.Former, nil
}

// eraseDomain deletes the assessment last, because a retry finds a company's domains by it.
func (s *Service) eraseDomain(ctx context.Context, domain string) (hadData bool, err error) {
	items, err := s.Store.ListDomainItems(ctx, domain)
	if err != nil {
		return false, err
	}

	if err := s.Assessments.SuppressValue(ctx, KindDomain, domain); err != nil {
		return false, err
	}

	if err := ignoreNotFound(s.Shops.DeleteShop(ctx, domain)); err != nil {
		return false, err
	}

	if err := s.Shops.DeleteShopsByCatalogHost(ctx, domain); err != nil {
		return false, err
	}

	if err := s.Store.DeleteDomainItems(ctx, domain); err != nil {
		return false, err
	}

	err = s.Assessments.EraseDomain(ctx, domain)
	return err == nil || len(items) > 0, ignoreNotFound(err)
}

func ignoreNotFound(err error) error {
	if errors.Is(err, db.ErrNotFound) {
		return nil
	}

	return err
}
