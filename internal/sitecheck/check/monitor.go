package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

const (
	// MonitorPriority is the request priority of daily checks.
	MonitorPriority = policy.PriorityAssessment

	// maxScheduleLag is how long a due check can wait for a running scheduler.
	maxScheduleLag = 15 * time.Minute

	finalExpiryNoticeWindow = 3 * 24 * time.Hour
)

// Monitor checks each organization's site daily, and alerts its members and the operator to regressions.
type Monitor struct {
	Checker       *Checker
	Store         MonitorStore
	Organizations OrganizationStore
	Outbox        Outbox
	Config        *config.Config
}

// Alert lists the regressions since the previous daily check.
type Alert struct {
	Domain      string          `json:"domain"`
	CheckedAt   time.Time       `json:"checked_at"`
	ReportID    string          `json:"check_id,omitempty"` // empty if the domain has no public IP address
	Regressions []StatusChange  `json:"worse"`
	Findings    []rules.Finding `json:"checks"` // the regressed checks, and a certificate that expires soon
}

// monitorState is carried from one daily check to the next. It is separate from Report.Changes, because a visitor's
// check in between would consume those. Its JSON encoding is a stored format.
type monitorState struct {
	LastStatuses        statusByCheckID `json:"known"`
	LastExpiryNoticeKey string          `json:"notice"`
	LastAlert           *Alert          `json:"last_alert"`
}

// ListDueDomains returns up to limit domains of organizations whose daily check is due.
func (m *Monitor) ListDueDomains(ctx context.Context, limit int) ([]string, error) {
	return m.Store.ListDueCheckWatches(ctx, limit)
}

// Schedule is the state of an organization's daily checks.
type Schedule struct {
	DueAt     time.Time
	IsDue     bool
	IsStalled bool // the check is overdue, so no process runs scheduled jobs
}

// GetSchedule returns when the next daily check of a claimed domain is due. The first is due at the claim.
func (m *Monitor) GetSchedule(ctx context.Context, domain string) (Schedule, error) {
	dueAt, err := m.Store.GetCheckDueTime(ctx, domain)
	if err != nil {
		return Schedule{}, err
	}

	lag := m.Checker.clock.Now().Sub(dueAt)

	return Schedule{DueAt: dueAt, IsDue: lag >= 0, IsStalled: lag > maxScheduleLag}, nil
}

// loadState returns an empty state before a domain's first daily check.
func (m *Monitor) loadState(ctx context.Context, domain string) (monitorState, error) {
	stateJSON, err := m.Store.GetCheckWatchState(ctx, domain)
	if errors.Is(err, db.ErrNotFound) {
		return monitorState{}, nil
	}

	if err != nil {
		return monitorState{}, err
	}

	var state monitorState
	if err := json.Unmarshal([]byte(stateJSON), &state); err != nil {
		return monitorState{}, fmt.Errorf("decode monitor state of %s: %w", domain, err)
	}

	return state, nil
}

// GetLastAlert returns a domain's newest alert, or nil.
func (m *Monitor) GetLastAlert(ctx context.Context, domain string) (*Alert, error) {
	state, err := m.loadState(ctx, domain)
	return state.LastAlert, err
}

// RunScheduledCheck checks one organization's site, enqueues any alert, and schedules the next check.
func (m *Monitor) RunScheduledCheck(ctx context.Context, domain string) error {
	organization, err := m.Organizations.GetOrganization(ctx, domain)
	if errors.Is(err, db.ErrNotFound) {
		return nil // it opted out after it became due
	}

	if err != nil {
		return err
	}

	report, interval, err := m.checkOrganization(ctx, organization)
	if err != nil {
		return err
	}

	state, err := m.loadState(ctx, domain)
	if err != nil {
		return err
	}

	var messages []notifystore.OutboxMessage
	alert := state.applyReport(report)

	if alert != nil {
		messages, err = m.buildOutboxMessages(ctx, alert)
		if err != nil {
			return err
		}
	}

	stateJSON, err := json.Marshal(state)
	if err != nil {
		return fmt.Errorf("encode monitor state of %s: %w", domain, err)
	}

	dueAt := m.Checker.clock.Now().Add(interval)
	return m.Store.SaveCheckWatch(ctx, domain, string(stateJSON), dueAt, messages)
}

// checkOrganization returns a report and the interval until the next check. A domain without a public IP address
// yields a failed "https" check. Any other refusal yields an empty report, which raises no alert.
func (m *Monitor) checkOrganization(ctx context.Context, organization ownershipstore.Organization) (*Report, time.Duration, error) {
	report, err := m.Checker.runCheckWithPriority(ctx, organization.Origin, MonitorPriority)
	if _, isRefusal := errors.AsType[*apperr.Error](err); !isRefusal || ctx.Err() != nil {
		return report, policy.SiteCheckInterval, err
	}

	report = &Report{Domain: organization.Domain, CheckedAt: m.Checker.clock.Now().Truncate(time.Second)}
	if !isNoPublicIPError(err) {
		return report, policy.SiteCheckRetryInterval, nil
	}

	finding := rules.NewFinding(rules.Fail, "%s has no public address.", organization.Domain).
		WithAdvice("See that the domain is still registered, and that its A record is in place.")
	finding.ID = httpsCheckID
	report.Checks = []rules.Finding{finding}

	return report, policy.SiteCheckInterval, nil
}

// applyReport updates the state from report, and returns the resulting alert or nil.
func (s *monitorState) applyReport(report *Report) *Alert {
	changes, statuses := s.LastStatuses.diffReport(report)
	regressions := slices.DeleteFunc(changes, func(change StatusChange) bool { return !change.IsRegression() })
	s.LastStatuses = statuses

	noticeKey := buildExpiryNoticeKey(report)
	isExpiryNoticeDue := noticeKey != "" && noticeKey != s.LastExpiryNoticeKey

	if isExpiryNoticeDue {
		s.LastExpiryNoticeKey = noticeKey
	}

	var findings []rules.Finding
	for _, finding := range report.Checks {
		hasRegressed := slices.ContainsFunc(regressions, func(change StatusChange) bool { return change.ID == finding.ID })
		if hasRegressed || finding.ID == certificateCheckID && isExpiryNoticeDue {
			findings = append(findings, finding)
		}
	}

	if len(findings) == 0 {
		return nil
	}

	s.LastAlert = &Alert{
		Domain:      report.Domain,
		CheckedAt:   report.CheckedAt,
		ReportID:    report.ID,
		Regressions: regressions,
		Findings:    findings,
	}

	return s.LastAlert
}

// buildExpiryNoticeKey identifies the expiry notice that is due for the report's certificate, or returns "".
// Each certificate gets a first notice, and a last one within finalExpiryNoticeWindow.
func buildExpiryNoticeKey(report *Report) string {
	expiresAt := report.CertificateExpiresAt
	if expiresAt == nil || !report.GetFinding(certificateCheckID).Status.IsWorseThan(rules.Pass) {
		return ""
	}

	if expiresAt.Sub(report.CheckedAt) < finalExpiryNoticeWindow {
		return "last " + expiresAt.Format(time.RFC3339)
	}

	return "first " + expiresAt.Format(time.RFC3339)
}
