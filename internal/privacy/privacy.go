// Package privacy serves access and erasure requests (GDPR articles 15 and 17). It finds and erases the data about a
// domain, an email address, a phone number, a VAT ID or a company name in all products.
package privacy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/privacystore"
)

const siteCheckSubscriptionKind = "checks"

// Assessments reads and erases domain assessments.
type Assessments interface {
	GetRecord(ctx context.Context, domain string) (*assess.DomainRecord, error)
	ListRecordsByContact(ctx context.Context, contact assess.Contact) ([]*assess.DomainRecord, error)
	ListDomainsByOperator(ctx context.Context, redactor *redact.Redactor) (assess.OperatorDomains, error)
	SuppressValue(ctx context.Context, kind, value string) error
	EraseDomain(ctx context.Context, domain string) error
	EraseFromHistory(ctx context.Context, domain string) error
	EraseContact(ctx context.Context, contact assess.Contact) (domains []string, err error)
}

// ProfileStore finds and erases a value in the owners' profiles.
type ProfileStore interface {
	ListProfileDomainsByIndicator(ctx context.Context, indicator assessmentstore.Indicator) ([]string, error)
	RejectProfileEntriesByIndicator(ctx context.Context, indicator assessmentstore.Indicator) (domains []string, err error)
}

// Store finds and erases data across the tables of all products.
type Store interface {
	ListDomainItems(ctx context.Context, domain string) ([]privacystore.Item, error)
	DeleteDomainItems(ctx context.Context, domain string) error
	PurgeDeletedContent(ctx context.Context) error
	ListLegalNames(ctx context.Context) ([]privacystore.Item, error)
	ListMentions(ctx context.Context, redactor *redact.Redactor) ([]privacystore.Item, error)
	RedactMentions(ctx context.Context, redactor *redact.Redactor) ([]privacystore.Item, error)
}

// ShopStore deletes a shop with its products and history.
type ShopStore interface {
	DeleteShop(ctx context.Context, name string) error
	DeleteShopsByCatalogHost(ctx context.Context, hostName string) error
}

// PriceAlerts lists and erases a shopper's alerts. Erasure also cancels their undelivered messages.
type PriceAlerts interface {
	ListSubscriptionsByEmail(ctx context.Context, email string) ([]alert.Subscription, error)
	EraseSubscriber(ctx context.Context, email string) error
}

// CheckAlerts lists and erases a member's site check subscriptions. Erasure also cancels their undelivered messages.
type CheckAlerts interface {
	ListSubscriptionsByEmail(ctx context.Context, email string) ([]check.Subscription, error)
	UnsubscribeEmail(ctx context.Context, email string) error
}

// Service finds and erases the data about a Subject. All fields are required.
type Service struct {
	Assessments Assessments
	Profiles    ProfileStore
	Store       Store
	Shops       ShopStore
	PriceAlerts PriceAlerts
	CheckAlerts CheckAlerts
}

// SubjectData is the data stored about a subject.
type SubjectData struct {
	Records        []*assess.DomainRecord // assessments that contain the subject in their findings or history
	ProfileDomains []string               // domains whose profile contains the subject
	Subscriptions  []Subscription
	Items          []privacystore.Item // the other data of the subject's domains, and all texts that mention the subject
}

// Subscription is a shopper's price alert or a member's site check alert.
type Subscription struct {
	Email     string `json:"address"`
	Kind      string `json:"kind"` // the price alert's kind, or "checks"
	Target    string `json:"about"`
	Confirmed bool   `json:"confirmed"`
}

// ErasureResult describes what Erase removed.
type ErasureResult struct {
	Domains           []string // domains whose data contained the subject; never nil
	ErasedDomains     []string // domains that were erased as a whole, because the subject operates them
	SubscriptionCount int
}

// FindData returns the data stored about subject. If a lookup fails, it returns the results of the others with the error.
func (s *Service) FindData(ctx context.Context, subject Subject) (SubjectData, error) {
	var data SubjectData

	domains, domainsErr := s.listSubjectDomains(ctx, subject)
	errs := []error{domainsErr}

	for _, domain := range domains.Operated {
		errs = append(errs, s.addDomainData(ctx, &data, domain))
	}

	for _, domain := range domains.Former {
		errs = append(errs, s.addRecord(ctx, &data, domain))
	}

	if subject.Kind != KindDomain {
		errs = append(errs, s.addMentions(ctx, &data, subject))
	}

	return data, errors.Join(errs...)
}

func (s *Service) addMentions(ctx context.Context, data *SubjectData, subject Subject) error {
	var recordsErr, profilesErr, subscriptionsErr error

	if !subject.isOperator() {
		data.Records, recordsErr = s.Assessments.ListRecordsByContact(ctx, assess.Contact(subject))
		data.ProfileDomains, profilesErr = s.Profiles.ListProfileDomainsByIndicator(ctx, assessmentstore.Indicator(subject))
		data.Subscriptions, subscriptionsErr = s.listSubscriptions(ctx, subject)
	}

	mentions, mentionsErr := s.Store.ListMentions(ctx, subject.newRedactor())
	data.Items = append(data.Items, mentions...)

	return errors.Join(recordsErr, profilesErr, subscriptionsErr, mentionsErr)
}

func (s *Service) listSubscriptions(ctx context.Context, subject Subject) ([]Subscription, error) {
	email, canSubscribe := parseSubscriberEmail(subject)
	if !canSubscribe {
		return nil, nil
	}

	priceAlerts, priceErr := s.PriceAlerts.ListSubscriptionsByEmail(ctx, email)
	checkAlerts, checkErr := s.CheckAlerts.ListSubscriptionsByEmail(ctx, email)

	var subscriptions []Subscription
	for _, priceAlert := range priceAlerts {
		subscriptions = append(subscriptions, Subscription{
			Email:     email,
			Kind:      priceAlert.Kind,
			Target:    alert.DescribeWatch(priceAlert.Watch),
			Confirmed: priceAlert.Confirmed,
		})
	}

	for _, checkAlert := range checkAlerts {
		subscriptions = append(subscriptions, Subscription{
			Email:     email,
			Kind:      siteCheckSubscriptionKind,
			Target:    checkAlert.Domain,
			Confirmed: checkAlert.Confirmed,
		})
	}

	return subscriptions, errors.Join(priceErr, checkErr)
}

// parseSubscriberEmail normalizes subject as the subscription forms do. A value that they reject has no subscriptions.
func parseSubscriberEmail(subject Subject) (email string, ok bool) {
	email, err := notify.ParseEmail(subject.Value)
	return email, err == nil
}

// Erase erases the data about subject, and keeps crawls and visitors from storing it again. A company name or VAT ID
// is erased with the domains that it operates. Erase can be retried after an error.
func (s *Service) Erase(ctx context.Context, subject Subject) (ErasureResult, error) {
	subscriptionCount, err := s.eraseSubscriptions(ctx, subject)
	if err != nil {
		return ErasureResult{}, fmt.Errorf("erase subscriptions: %w", err)
	}

	var domains, formerDomains []string
	if subject.Kind == KindEmail || subject.Kind == KindPhone {
		domains, err = s.eraseContact(ctx, assess.Contact(subject))
	} else {
		domains, formerDomains, err = s.eraseSubjectDomains(ctx, subject)
	}

	if err != nil {
		return ErasureResult{}, fmt.Errorf("erase %s: %w", subject.Kind, err)
	}

	var mentions []privacystore.Item
	if subject.Kind != KindDomain {
		mentions, err = s.Store.RedactMentions(ctx, subject.newRedactor())
		if err != nil {
			return ErasureResult{}, fmt.Errorf("erase %s from stored texts: %w", subject.Kind, err)
		}
	}

	if err := s.Store.PurgeDeletedContent(ctx); err != nil {
		return ErasureResult{}, fmt.Errorf("erase %s: %w", subject.Kind, err)
	}

	result := ErasureResult{Domains: append([]string{}, slices.Concat(domains, formerDomains)...), SubscriptionCount: subscriptionCount}
	if subject.isOperator() {
		result.ErasedDomains = domains
	}

	for _, mention := range mentions {
		if mention.Domain != "" && !slices.Contains(result.Domains, mention.Domain) {
			result.Domains = append(result.Domains, mention.Domain)
		}
	}

	return result, nil
}

// eraseSubscriptions returns the number of erased subscriptions. It erases them even if they cannot be listed.
func (s *Service) eraseSubscriptions(ctx context.Context, subject Subject) (int, error) {
	email, canSubscribe := parseSubscriberEmail(subject)
	if !canSubscribe {
		return 0, nil
	}

	subscriptions, listErr := s.listSubscriptions(ctx, subject)
	eraseErr := s.EraseSubscriber(ctx, email)

	return len(subscriptions), errors.Join(listErr, eraseErr)
}

// EraseSubscriber erases the price alerts and site check alerts of an email address, with their undelivered messages.
// It returns apperr.Invalid if input is not an email address.
func (s *Service) EraseSubscriber(ctx context.Context, input string) error {
	email, err := notify.ParseEmail(input)
	if err != nil {
		return err
	}

	priceErr := s.PriceAlerts.EraseSubscriber(ctx, email)
	checkErr := s.CheckAlerts.UnsubscribeEmail(ctx, email)

	return errors.Join(priceErr, checkErr)
}

func (s *Service) eraseContact(ctx context.Context, contact assess.Contact) ([]string, error) {
	// EraseContact runs first because it suppresses the contact, which keeps a profile discovery from adding it again.
	assessedDomains, err := s.Assessments.EraseContact(ctx, contact)
	if err != nil {
		return nil, err
	}

	domains, err := s.Profiles.RejectProfileEntriesByIndicator(ctx, assessmentstore.Indicator(contact))
	if err != nil {
		return nil, err
	}

	for _, domain := range assessedDomains {
		if !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	}

	return domains, nil
}
