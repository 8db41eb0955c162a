package check

import (
	"maps"
	"time"

	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

// Group is a named set of related checks.
type Group struct {
	Name string
	IDs  []string
}

// ListGroups returns all checks, in report order.
func ListGroups() []Group {
	return []Group{
		{Name: "connection", IDs: []string{"https", "https_redirect", "certificate", "tls_version"}},
		{Name: "headers", IDs: []string{"hsts", "csp", "frame_options", "content_type_options", "referrer_policy", "cookies"}},
		{Name: "dns", IDs: []string{"dns_a", "dns_aaaa", "dns_ns", "dnssec", "caa"}},
		{Name: "mail", IDs: []string{"dns_mx", "spf", "dmarc"}},
		{Name: "content", IDs: []string{"structured_data", "robots", "sitemap", "llms_txt", "security_txt"}},
	}
}

// Report is the result of a finished check.
type Report struct {
	ID                   string          `json:"id" doc:"The report's page is /checks/ID."`
	Domain               string          `json:"domain"`
	URL                  string          `json:"url" doc:"Where the visit began."`
	CheckedAt            time.Time       `json:"checked_at"`
	RequestCount         int             `json:"requests"`
	Checks               []rules.Finding `json:"checks"`
	MovedTo              *string         `json:"moved_to" doc:"The other domain to which the home page redirects."`
	CertificateExpiresAt *time.Time      `json:"certificate_expires"`
	Previous             *Previous       `json:"previous,omitempty" doc:"The check before this one."`
	Changes              []StatusChange  `json:"changes" doc:"Statuses that differ from when each was last checked."`
}

// BuildReportPath returns the permanent path of a report's page, without a language prefix.
func BuildReportPath(id string) string { return "/checks/" + id }

// Previous identifies an earlier report.
type Previous struct {
	ID        string    `json:"id"`
	CheckedAt time.Time `json:"checked_at"`
}

// StatusChange is a check whose status differs from its last known status.
type StatusChange struct {
	ID   string       `json:"id"`
	From rules.Status `json:"from"`
	To   rules.Status `json:"to"`
}

// IsRegression reports whether the new status is worse than the old one.
func (c StatusChange) IsRegression() bool { return c.To.IsWorseThan(c.From) }

// GetFinding returns the finding of one check. An absent check has the status rules.NotChecked.
func (r *Report) GetFinding(id string) rules.Finding {
	for _, finding := range r.Checks {
		if finding.ID == id {
			return finding
		}
	}

	return rules.Finding{ID: id, Status: rules.NotChecked}
}

// CountByStatus returns the number of checks with the given status.
func (r *Report) CountByStatus(status rules.Status) int {
	count := 0
	for _, finding := range r.Checks {
		if finding.Status == status {
			count++
		}
	}

	return count
}

// statusByCheckID holds the last known status of each check, so that a session that skips a check hides no change.
type statusByCheckID map[string]rules.Status

// diffReport returns the status changes in report, and the statuses after it. It does not modify the receiver.
func (s statusByCheckID) diffReport(report *Report) ([]StatusChange, statusByCheckID) {
	changes := []StatusChange{}
	updated := statusByCheckID{}
	maps.Copy(updated, s)

	for _, finding := range report.Checks {
		if finding.Status == rules.NotChecked {
			continue
		}

		if previous, seen := s[finding.ID]; seen && previous != finding.Status {
			changes = append(changes, StatusChange{ID: finding.ID, From: previous, To: finding.Status})
		}

		updated[finding.ID] = finding.Status
	}

	return changes, updated
}
