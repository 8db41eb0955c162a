package assess

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/extract/imitation"
	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// MaxTextLength is the maximum length of an owner's response and of the operator's note, in characters.
const MaxTextLength = 2000

// ErrOptedOut is wrapped by the apperr.NotFound error for a domain whose owner opted out.
var ErrOptedOut = errors.New("the shop's owner opted out")

// ErrErased is wrapped by the apperr.NotFound error for a domain that the operator erased.
var ErrErased = errors.New("its data was erased")

// DomainRecord is the data stored about a domain.
type DomainRecord struct {
	assessmentstore.Assessment
	Findings Findings
	Changes  []assessmentstore.DomainChange // oldest first
	Links    []DomainLink
	// FormerLinks are those of which at least one domain no longer has the indicator. They raise no signal.
	FormerLinks []DomainLink
	OptedOut    bool

	loadedAt      time.Time
	isPublic      bool
	areLinksCut   bool
	imitation     imitation.Match
	signalPeriods []assessmentstore.SignalPeriod
	// hiddenDomains are the opted-out and erased domains that the record mentions. Reports omit them.
	hiddenDomains redact.HiddenDomains
}

// GetRecord returns a domain's full record, including the operator's data. It returns db.ErrNotFound for an unknown domain.
func (a *Assessor) GetRecord(ctx context.Context, name string) (*DomainRecord, error) {
	record, err := a.loadRecord(ctx, name)
	if err != nil {
		return nil, err
	}

	record.signalPeriods, err = a.store.ListSignalPeriods(ctx, []string{name})
	if err != nil {
		return nil, err
	}

	record.hiddenDomains, err = a.findHiddenDomains(ctx, record.joinTexts(), name)
	if err != nil {
		return nil, err
	}

	return record, nil
}

// findHiddenDomains returns the opted-out and erased domains that text mentions, other than ownName.
func (a *Assessor) findHiddenDomains(ctx context.Context, text, ownName string) (redact.HiddenDomains, error) {
	mentioned, err := redact.FindHiddenDomains(text, ownName, func(string) (bool, error) { return true, nil })
	if err != nil {
		return nil, err
	}

	hidden, err := a.optOuts.ListHiddenDomains(ctx, slices.Collect(maps.Keys(mentioned)))
	maps.DeleteFunc(mentioned, func(name string, _ bool) bool { return !hidden.Contains(name) })

	return mentioned, err
}

// joinTexts returns all text of the record that may mention another domain.
func (d *DomainRecord) joinTexts() string {
	texts := []string{d.Assessment.Findings, d.OwnerResponse, d.imitation.Name}
	for _, change := range d.Changes {
		texts = append(texts, change.OldValue, change.NewValue)
	}

	for _, link := range d.listAllLinks() {
		texts = append(texts, link.Domain)
	}

	return strings.Join(texts, " ")
}

// GetHomePage returns the URL and the platform of a domain's home page, as last assessed. Each is empty if it is unknown.
func (a *Assessor) GetHomePage(ctx context.Context, name string) (homeURL, platform string, err error) {
	_, findings, err := a.loadAssessment(ctx, name)
	if errors.Is(err, db.ErrNotFound) {
		return "", "", nil
	}

	return findings.HomeURL, findings.Home.Platform.Name, err
}

// loadRecord is GetRecord without the lookup of hidden domains. Its result must not be displayed.
func (a *Assessor) loadRecord(ctx context.Context, name string) (*DomainRecord, error) {
	assessment, findings, err := a.loadAssessment(ctx, name)
	if err != nil {
		return nil, err
	}

	record := &DomainRecord{Assessment: assessment, Findings: findings, loadedAt: a.clock.Now()}

	record.Changes, err = a.store.ListDomainChanges(ctx, name)
	if err != nil {
		return nil, err
	}

	// Most domains have no indicator but their IP addresses, and never had one.
	if findings.hasShopEvidence() || len(record.Changes) > 0 {
		links, err := a.findDomainLinks(ctx, name)
		if err != nil {
			return nil, err
		}

		record.Links = links.current
		record.FormerLinks = links.former
		record.areLinksCut = links.isCut
	}

	record.imitation, err = a.findImitation(ctx, name, &findings)
	if err != nil {
		return nil, err
	}

	record.OptedOut, err = a.optOuts.IsOptedOut(ctx, name)
	if err != nil {
		return nil, err
	}

	return record, nil
}

// GetOperatorRecord is like GetRecord, but returns apperr.NotFound unless the domain has been assessed.
func (a *Assessor) GetOperatorRecord(ctx context.Context, name string) (*DomainRecord, error) {
	record, err := a.GetRecord(ctx, name)
	if errors.Is(err, db.ErrNotFound) || err == nil && record.Findings.State == "" {
		return nil, apperr.NotFound
	}

	return record, err
}

// getRecordOrOptOutStub is like GetRecord, but the record of an opted-out domain has only its name and state.
func (a *Assessor) getRecordOrOptOutStub(ctx context.Context, name string) (*DomainRecord, error) {
	optedOut, err := a.optOuts.IsOptedOut(ctx, name)
	if err != nil {
		return nil, err
	}

	if optedOut {
		return &DomainRecord{Name: name, Findings: Findings{State: StateOptedOut}, OptedOut: true}, nil
	}

	return a.GetRecord(ctx, name)
}

// GetPublicRecord returns the public record of the domain in input, without sending a request.
// An opted-out or erased domain has no public record.
func (a *Assessor) GetPublicRecord(ctx context.Context, input string) (*DomainRecord, error) {
	shopURL, err := model.ParseShopURL(input)
	if err != nil {
		return nil, apperr.Invalid.Errorf("%w", err)
	}

	if err := a.verifyNotErased(ctx, shopURL.Name); err != nil {
		return nil, err
	}

	record, err := a.getRecordOrOptOutStub(ctx, shopURL.Name)
	switch {
	case errors.Is(err, db.ErrNotFound) || err == nil && record.Findings.State == "":
		return nil, newNotAssessedError(shopURL.Name)
	case err != nil:
		return nil, err
	case record.OptedOut:
		return nil, apperr.NotFound.Errorf("%s is neither visited nor shown: %w", shopURL.Name, ErrOptedOut)
	}

	record.isPublic = true
	return record, nil
}

func (a *Assessor) verifyNotErased(ctx context.Context, name string) error {
	isErased, err := a.optOuts.IsDomainErased(ctx, name)
	if err != nil || !isErased {
		return err
	}

	return apperr.NotFound.Errorf("%s is neither visited nor shown: %w", name, ErrErased)
}

func newNotAssessedError(name string) error {
	return apperr.NotFound.Errorf("%s has not been assessed", name)
}

// SetOwnerResponse publishes the owner's response with a domain's assessment. An empty text deletes it.
// The caller must have verified that the author is a member of the domain's organization.
func (a *Assessor) SetOwnerResponse(ctx context.Context, name, text string) error {
	text, err := normalizeMultilineText(text)
	if err != nil {
		return err
	}

	if _, err := a.GetPublicRecord(ctx, name); err != nil {
		return err
	}

	return a.store.SaveOwnerResponse(ctx, name, text)
}

// normalizeMultilineText sanitizes user input, keeps its paragraphs, and enforces MaxTextLength.
func normalizeMultilineText(input string) (string, error) {
	text := model.SanitizeParagraphs(input)
	if length := utf8.RuneCountInString(text); length > MaxTextLength {
		return "", apperr.Invalid.Errorf("the text has %d characters, and may have %d", length, MaxTextLength)
	}

	return text, nil
}
