package privacy_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/privacy"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/privacystore"
)

const assessedDomain = "assessed.example"

var (
	emailSubject = privacy.Subject{Kind: privacy.KindEmail, Value: "ann@example.org"}
	errInjected  = errors.New("injected failure")
)

// fakeBackend implements the dependencies of a Service, and records the calls that modify data.
type fakeBackend struct {
	writes        []string
	failingMethod string
}

func newService(backend *fakeBackend) *privacy.Service {
	return &privacy.Service{
		Assessments: backend,
		Profiles:    backend,
		Store:       backend,
		Shops:       backend,
		PriceAlerts: fakePriceAlerts{backend},
		CheckAlerts: fakeCheckAlerts{backend},
	}
}

func (b *fakeBackend) getError(method string) error {
	if method == b.failingMethod {
		return errInjected
	}

	return nil
}

func (b *fakeBackend) recordWrite(method, value string) error {
	b.writes = append(b.writes, method+" "+value)
	return b.getError(method)
}

func (b *fakeBackend) GetRecord(_ context.Context, domain string) (*assess.DomainRecord, error) {
	if domain != assessedDomain {
		return nil, db.ErrNotFound
	}

	return &assess.DomainRecord{Name: domain}, nil
}

func (b *fakeBackend) ListRecordsByContact(context.Context, assess.Contact) ([]*assess.DomainRecord, error) {
	return []*assess.DomainRecord{{Name: assessedDomain}}, nil
}

func (b *fakeBackend) EraseFromHistory(_ context.Context, domain string) error {
	return b.recordWrite("EraseFromHistory", domain)
}

func (b *fakeBackend) EraseDomain(_ context.Context, domain string) error {
	if domain != assessedDomain {
		return db.ErrNotFound
	}

	return b.recordWrite("EraseDomain", domain)
}

func (b *fakeBackend) EraseContact(_ context.Context, contact assess.Contact) ([]string, error) {
	return []string{assessedDomain, "both.example"}, b.recordWrite("EraseContact", contact.Value)
}

func (b *fakeBackend) ListProfileDomainsByIndicator(context.Context, assessmentstore.Indicator) ([]string, error) {
	return []string{"profile.example"}, b.getError("ListProfileDomains")
}

func (b *fakeBackend) RejectProfileEntriesByIndicator(_ context.Context, indicator assessmentstore.Indicator) ([]string, error) {
	return []string{"both.example", "profile.example"}, b.recordWrite("RejectProfileEntries", indicator.Value)
}

func (b *fakeBackend) DeleteDomainItems(_ context.Context, domain string) error {
	return b.recordWrite("DeleteDomainItems", domain)
}

func (b *fakeBackend) DeleteShop(context.Context, string) error { return b.getError("DeleteShop") }

func (b *fakeBackend) DeleteShopsByCatalogHost(context.Context, string) error {
	return b.getError("DeleteShopsByCatalogHost")
}

func (b *fakeBackend) SuppressValue(context.Context, string, string) error {
	return b.getError("SuppressValue")
}

func (b *fakeBackend) ListDomainsByOperator(context.Context, *redact.Redactor) (assess.OperatorDomains, error) {
	return assess.OperatorDomains{}, nil
}

func (b *fakeBackend) ListDomainItems(context.Context, string) ([]privacystore.Item, error) {
	return nil, nil
}

func (b *fakeBackend) ListLegalNames(context.Context) ([]privacystore.Item, error) { return nil, nil }

func (b *fakeBackend) ListMentions(context.Context, *redact.Redactor) ([]privacystore.Item, error) {
	return nil, nil
}

func (b *fakeBackend) RedactMentions(context.Context, *redact.Redactor) ([]privacystore.Item, error) {
	return nil, b.getError("RedactMentions")
}

func (b *fakeBackend) PurgeDeletedContent(context.Context) error {
	return b.getError("PurgeDeletedContent")
}

type fakePriceAlerts struct{ *fakeBackend }

func (fakePriceAlerts) ListSubscriptionsByEmail(context.Context, string) ([]alert.Subscription, error) {
	return []alert.Subscription{{Kind: "new", Query: "geisha", Confirmed: true}}, nil
}

func (a fakePriceAlerts) EraseSubscriber(_ context.Context, email string) error {
	return a.recordWrite("EraseSubscriber", email)
}

type fakeCheckAlerts struct{ *fakeBackend }

func (fakeCheckAlerts) ListSubscriptionsByEmail(context.Context, string) ([]check.Subscription, error) {
	return []check.Subscription{{Domain: "member.example"}}, nil
}

func (a fakeCheckAlerts) UnsubscribeEmail(_ context.Context, email string) error {
	return a.recordWrite("UnsubscribeEmail", email)
}

func TestEraseReachesEveryStoreOfTheSubjectKind(t *testing.T) {
	for _, test := range []struct {
		subject        privacy.Subject
		expectedWrites []string
		expectedResult string
	}{
		{
			subject: emailSubject,
			expectedWrites: []string{
				"EraseSubscriber ann@example.org", "UnsubscribeEmail ann@example.org",
				"EraseContact ann@example.org", "RejectProfileEntries ann@example.org",
			},
			expectedResult: "{[both.example profile.example assessed.example] [] 2}",
		},
		{
			subject:        privacy.Subject{Kind: privacy.KindPhone, Value: "+493023125123"},
			expectedWrites: []string{"EraseContact +493023125123", "RejectProfileEntries +493023125123"},
			expectedResult: "{[both.example profile.example assessed.example] [] 0}",
		},
		{
			subject:        privacy.Subject{Kind: privacy.KindDomain, Value: assessedDomain},
			expectedWrites: []string{"DeleteDomainItems assessed.example", "EraseDomain assessed.example"},
			expectedResult: "{[assessed.example] [] 0}",
		},
		{
			subject:        privacy.Subject{Kind: privacy.KindDomain, Value: "unknown.example"},
			expectedWrites: []string{"DeleteDomainItems unknown.example"},
			expectedResult: "{[] [] 0}",
		},
	} {
		t.Run(test.subject.Value, func(t *testing.T) {
			backend := new(fakeBackend)
			result, err := newService(backend).Erase(t.Context(), test.subject)
			if err != nil {
				t.Fatal(err)
			}

			if !slices.Equal(backend.writes, test.expectedWrites) {
				t.Errorf("writes: got %q, expected %q", backend.writes, test.expectedWrites)
			}

			if fmt.Sprint(result) != test.expectedResult || result.Domains == nil {
				t.Errorf("result: got %#v, expected %s", result, test.expectedResult)
			}
		})
	}
}

func TestEraseReturnsErrorOfEachStep(t *testing.T) {
	domainSubject := privacy.Subject{Kind: privacy.KindDomain, Value: assessedDomain}
	for method, subject := range map[string]privacy.Subject{
		"EraseSubscriber":      emailSubject,
		"UnsubscribeEmail":     emailSubject,
		"EraseContact":         emailSubject,
		"RejectProfileEntries": emailSubject,
		"DeleteDomainItems":    domainSubject,
		"DeleteShop":           domainSubject,
		"SuppressValue":        domainSubject,
		"RedactMentions":       emailSubject,
		"EraseDomain":          domainSubject,
	} {
		service := newService(&fakeBackend{failingMethod: method})
		if _, err := service.Erase(t.Context(), subject); !errors.Is(err, errInjected) {
			t.Errorf("%s fails: got error %v, expected %v", method, err, errInjected)
		}
	}
}

func TestEraseSubscriberValidatesEmailAndContinuesAfterFailure(t *testing.T) {
	backend := &fakeBackend{failingMethod: "EraseSubscriber"}
	service := newService(backend)

	if err := service.EraseSubscriber(t.Context(), "not an email"); !errors.Is(err, apperr.Invalid) {
		t.Errorf("got error %v, expected apperr.Invalid", err)
	}

	if err := service.EraseSubscriber(t.Context(), "Ann@Example.org"); !errors.Is(err, errInjected) {
		t.Errorf("got error %v, expected %v", err, errInjected)
	}

	expected := []string{"EraseSubscriber ann@example.org", "UnsubscribeEmail ann@example.org"}
	if !slices.Equal(backend.writes, expected) {
		t.Errorf("writes: got %q, expected %q", backend.writes, expected)
	}
}

func TestFindDataReturnsPartialResultsWithError(t *testing.T) {
	service := newService(&fakeBackend{failingMethod: "ListProfileDomains"})
	data, err := service.FindData(t.Context(), emailSubject)
	if !errors.Is(err, errInjected) {
		t.Errorf("got error %v, expected %v", err, errInjected)
	}

	expected := []privacy.Subscription{
		{Email: "ann@example.org", Kind: "new", Target: "q=geisha", Confirmed: true},
		{Email: "ann@example.org", Kind: "checks", Target: "member.example"},
	}
	if len(data.Records) != 1 || !slices.Equal(data.Subscriptions, expected) {
		t.Errorf("got %+v, expected 1 record and subscriptions %+v", data, expected)
	}
}

func TestFindDataForDomain(t *testing.T) {
	for domain, expectedRecordCount := range map[string]int{assessedDomain: 1, "unknown.example": 0} {
		subject := privacy.Subject{Kind: privacy.KindDomain, Value: domain}
		data, err := newService(new(fakeBackend)).FindData(t.Context(), subject)
		if err != nil || len(data.Records) != expectedRecordCount || len(data.Subscriptions) != 0 {
			t.Errorf("%s: got %+v, %v; expected %d records and no subscription", domain, data, err, expectedRecordCount)
		}
	}
}
