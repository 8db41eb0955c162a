package assess

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// assessRequest holds the parameters of one assessment session.
type assessRequest struct {
	domain           string
	origin           string // where to start; empty to keep the stored origin
	priority         policy.Priority
	isScheduled      bool
	isRedirectTarget bool // origin comes from another site's redirect, not from the operator
}

// assessDomain runs one session and stores its results. It returns the origin that the domain redirects to, or "".
func (a *Assessor) assessDomain(ctx context.Context, request assessRequest, lease db.Lease) (string, error) {
	stored, previous, err := a.loadAssessment(ctx, request.domain)
	if err != nil {
		return "", err
	}

	now := a.clock.Now()
	domain := stored.Domain
	isDue := !domain.DueAt.IsZero() && !domain.DueAt.After(now)

	if request.isScheduled && !isDue {
		return "", nil
	}

	isErased, err := a.optOuts.IsDomainErased(ctx, request.domain)
	if err != nil {
		return "", err
	}

	if isErased {
		return "", a.store.ScheduleDomain(ctx, assessmentstore.Domain{Name: request.domain, IsRevisit: true}, lease)
	}

	optedOut, err := a.optOuts.IsOptedOut(ctx, request.domain)
	if err != nil {
		return "", err
	}

	if optedOut {
		return "", a.store.ScheduleDomain(ctx, scheduleOptOutRecheck(domain, now), lease)
	}

	session := a.newSession(request, previous, lease)
	defer session.fetchSession.Close()

	group, err := session.resolveStartURL(ctx)
	if err != nil {
		return "", err
	}

	if session.startURL != nil {
		sessionCount := a.activeSessions.addCount(group, 1)
		defer a.activeSessions.addCount(group, -1)

		// Move the domain to the wait queue of a saturated rate limit group, unless it was just taken from there.
		if sessionCount > a.maxSessionsPerGroup() && request.isScheduled && domain.RateLimitGroup != group {
			domain.RateLimitGroup = group
			return "", a.store.ScheduleDomain(ctx, domain, lease)
		}

		if err := session.fetchSite(ctx); err != nil {
			return "", err
		}
	}

	// Release the session's memory before the registry lookups, which can be slow.
	session.RequestCount = session.fetchSession.RequestCount()
	session.fetchSession.Close()

	if err := a.recordSessionResult(ctx, session, &previous, domain, lease); err != nil {
		return "", err
	}

	return session.MovedTo, nil
}

func (a *Assessor) newSession(request assessRequest, previous Findings, lease db.Lease) *assessmentSession {
	options := fetch.SessionOptions{Priority: request.priority, Lease: lease}
	session := &assessmentSession{
		Findings:      previous,
		assessRequest: request,
		client:        a.client,
		fetchSession:  a.client.OpenSession(a.client.Policy().Assess, request.domain, options),
		clock:         a.clock,
		noticeByLink:  map[string]Notice{},
		digestByURL:   map[string]ResponseDigest{},
		earlier:       newEarlierExtraction(&previous),
	}

	session.VisitedAt = a.clock.Now().Truncate(storedTimePrecision)
	session.Reason = ""

	if session.FirstVisitedAt.IsZero() {
		session.FirstVisitedAt = session.VisitedAt
	}

	// Another site's redirect must not change the origin of a domain that was already assessed.
	maySetOrigin := request.origin != "" && (!request.isRedirectTarget || previous.State == "")
	if maySetOrigin && request.origin != buildDefaultOrigin(request.domain) && request.origin != session.Origin {
		session.Origin = request.origin
		session.HomeURL = ""
	}

	return session
}

func (a *Assessor) recordSessionResult(
	ctx context.Context,
	session *assessmentSession,
	previous *Findings,
	domain assessmentstore.Domain,
	lease db.Lease,
) error {
	a.registries.updateFindings(ctx, a.config.Assessment, session, &domain)

	session.updateNoticeResponse()

	findings := &session.Findings
	if err := a.removeErasedValues(ctx, findings); err != nil {
		return err
	}

	findings.updatePhase(previous)
	domain = scheduleNextAssessment(domain, findings, session.backoffUntil)

	// Load the links before saving, because a domain that is no longer linked loses a signal.
	var previousLinks linkSet
	var err error

	if previous.hasShopEvidence() {
		previousLinks, err = a.findDomainLinks(ctx, domain.Name)
		if err != nil {
			return err
		}
	}

	update := findingsUpdate{previous: previous, current: findings}
	update.isNoticeCorrected = session.earlier != nil && session.earlier.isSupersededBy(findings)

	snapshot, err := a.archiveFindings(ctx, domain.Name, update, previousLinks.current)
	if err != nil {
		return err
	}

	if err := a.saveAssessment(ctx, lease, domain, update, snapshot); err != nil {
		return err
	}

	if err := a.enqueueRedirectTarget(ctx, domain, findings.MovedTo); err != nil {
		return err
	}

	record, err := a.refreshSignals(ctx, domain.Name)
	if err != nil {
		return err
	}

	if err := a.refreshLinkedSignals(ctx, previousLinks.current, record.Links); err != nil {
		return err
	}

	return a.applyJoinRules(ctx, lease, record)
}

// findingsUpdate holds a domain's findings before and after a session.
type findingsUpdate struct {
	previous, current *Findings
	isNoticeCorrected bool // see earlierExtraction
}

// buildBaseline returns the findings that current is compared with to detect changes of the site.
func (u findingsUpdate) buildBaseline() *Findings {
	baseline := *u.previous
	if u.isNoticeCorrected {
		baseline.Notice = u.current.Notice
	}

	return &baseline
}

// saveAssessment stores update. snapshot may be nil.
func (a *Assessor) saveAssessment(
	ctx context.Context,
	lease db.Lease,
	domain assessmentstore.Domain,
	update findingsUpdate,
	snapshot *assessmentstore.Snapshot,
) error {
	previous, findings := update.buildBaseline(), update.current

	findingsJSON, err := findings.encodeJSON()
	if err != nil {
		return err
	}

	searchText, err := a.buildSearchText(ctx, domain.Name, findings)
	if err != nil {
		return err
	}

	assessment := assessmentstore.Assessment{
		Domain:     domain,
		Kind:       findings.Kind(),
		VisitedAt:  findings.VisitedAt,
		SearchText: searchText,
		Findings:   findingsJSON,
	}

	if findings.IsShop() {
		assessment.ShopSeenAt = findings.ReadAt
		assessment.Fingerprint = encodeFingerprint(findings.Home.Fingerprint)
	}

	// A site's text changes daily, so only that of a snapshot is kept.
	indicators := assessmentstore.IndicatorUpdate{
		Current:             extractIndicators(findings),
		PreviousFingerprint: encodeFingerprint(previous.Home.Fingerprint),
	}

	if snapshot == nil || !isTextWorthKeeping(previous, findings) {
		indicators.TransientKinds = []string{textIndicator}
	}

	// A misread value, such as the hosting provider's VAT ID, must not keep the domain in a cluster.
	if update.isNoticeCorrected {
		indicators.TransientKinds = append(indicators.TransientKinds, identityIndicators...)
	}

	return a.store.SaveAssessment(ctx, lease, assessment, indicators, diffFindings(previous, findings), snapshot)
}

// buildSearchText returns the text that the review filter and the watch words are matched against.
// It includes a watch word that name imitates, which look-alike characters would otherwise hide.
func (a *Assessor) buildSearchText(ctx context.Context, name string, findings *Findings) (string, error) {
	match, err := a.findImitation(ctx, name, findings)
	if err != nil {
		return "", err
	}

	parts := slices.Compact([]string{name, model.DecodeDomainName(name), findings.Title, findings.noticeDetails().Company})
	if match.IsBrand {
		parts = append(parts, match.Name)
	}

	return normalizeSearchText(strings.Join(parts, " ")), nil
}

// enqueueRedirectTarget schedules the domain of targetOrigin for its own assessment. Only one hop is followed,
// so that a chain of redirects cannot add an unbounded number of domains.
func (a *Assessor) enqueueRedirectTarget(ctx context.Context, domain assessmentstore.Domain, targetOrigin string) error {
	if targetOrigin == "" || domain.Source == redirectSource {
		return nil
	}

	targetURL, err := model.ParseShopURL(targetOrigin)
	if err != nil {
		return fmt.Errorf("parse redirect target of %s: %w", domain.Name, err)
	}

	target := assessmentstore.Domain{Name: targetURL.Name, Source: redirectSource, SeenAt: a.clock.Now()}
	_, err = a.store.CreateDomains(ctx, []assessmentstore.Domain{target})

	return err
}

// diffFindings returns the changed fields. A field that is read for the first time is not a change.
func diffFindings(before, after *Findings) []assessmentstore.DomainChange {
	var changes []assessmentstore.DomainChange
	compare := func(field, oldValue, newValue string) {
		if strings.EqualFold(oldValue, newValue) {
			return
		}

		changes = append(changes, assessmentstore.DomainChange{
			ChangedAt: after.VisitedAt,
			Field:     field,
			OldValue:  model.SanitizeLine(oldValue),
			NewValue:  model.SanitizeLine(newValue),
		})
	}

	if before.wasKindObserved() {
		compare(kindField, before.Kind(), after.Kind())
	}

	if before.IsShop() && after.IsShop() {
		oldMethods := strings.Join(before.Home.ListPaymentMethods(), ", ")
		newMethods := strings.Join(after.Home.ListPaymentMethods(), ", ")

		compare(platformField, before.Home.Platform.Name, after.Home.Platform.Name)
		compare(paymentMethodsField, oldMethods, newMethods)
	}

	wasNoticeChecked := before.Notice.State != "" && before.Notice.State != NoticeNotChecked
	if before.Notice.Details != nil || wasNoticeChecked {
		oldDetails := before.noticeDetails()
		newDetails := after.noticeDetails()

		compare(companyIndicator, oldDetails.Company, newDetails.Company)
		compare(postalAddressField, oldDetails.Address, newDetails.Address)
		compare(vatIndicator, oldDetails.VATID, newDetails.VATID)
		compare(registerIndicator, oldDetails.RegisterNumber, newDetails.RegisterNumber)
		compare(EmailIndicator, oldDetails.Email, newDetails.Email)
		compare(PhoneIndicator, oldDetails.Phone, newDetails.Phone)
	}

	return changes
}
