package assess

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// MaxReportDomains is the number of domains whose evidence one report holds. It still names all domains of a cluster.
const MaxReportDomains = 500

// EvidenceReport is all that was seen on a domain or a cluster, for a third party. It has none of the operator's notes.
type EvidenceReport struct {
	Subject      string           `json:"subject"`
	CreatedAt    time.Time        `json:"created_at"`
	Cluster      *Cluster         `json:"cluster"` // null in the report of one domain
	Connections  []Connection     `json:"connections"`
	Domains      []DomainEvidence `json:"domains"`
	OmittedCount int              `json:"omitted"` // members of the cluster that are missing from Domains
}

// Connection is a value that links members of a cluster.
type Connection struct {
	Kind    string         `json:"kind"`
	Value   *string        `json:"value"` // null for text, of which each domain shares about 80% with another
	Domains []DomainPeriod `json:"domains"`
}

// Period is the time in which a value was found.
type Period struct {
	FirstSeenAt time.Time  `json:"first_seen_at"`
	EndedAt     *time.Time `json:"ended_at" doc:"the first visit that no longer found it"`
}

// DomainPeriod is the time in which a value was found on a domain.
type DomainPeriod struct {
	Domain string `json:"domain"`
	Period
}

// ValuePeriod is the time in which a domain had a value.
type ValuePeriod struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
	Period
}

// DomainEvidence is a domain's current report with its history.
type DomainEvidence struct {
	*Report
	Observations []Observation `json:"observations"` // newest first
	Hosting      []ValuePeriod `json:"hosting"`
}

func newPeriod(firstSeenAt, endedAt time.Time) Period {
	return Period{FirstSeenAt: firstSeenAt.UTC().Truncate(time.Second), EndedAt: toNullableTime(endedAt)}
}

// BuildDomainEvidence returns the report of one domain. It returns apperr.NotFound for a domain that is not assessed,
// opted out or erased.
func (a *Assessor) BuildDomainEvidence(ctx context.Context, name string, language *locale.Locale) (*EvidenceReport, error) {
	report := a.newEvidenceReport(name)
	if _, err := a.addDomainEvidence(ctx, report, name, language); err != nil {
		return nil, err
	}

	return report, nil
}

// BuildClusterEvidence is like BuildDomainEvidence for all members of the domain's cluster, oldest first.
func (a *Assessor) BuildClusterEvidence(ctx context.Context, name string, language *locale.Locale) (*EvidenceReport, error) {
	cluster, err := a.GetCluster(ctx, name)
	if err != nil {
		return nil, err
	}

	report := a.newEvidenceReport(name)
	report.Cluster = &cluster
	report.OmittedCount = max(len(cluster.Domains)-MaxReportDomains, 0)

	// The subject is first, so that it is never omitted.
	otherNames := slices.DeleteFunc(slices.Clone(cluster.Domains), func(member string) bool { return member == name })
	names := slices.Insert(otherNames, 0, name)
	statedValues := map[assessmentstore.Indicator]string{}
	reader := a.newClusterReader()

	for _, member := range names[:min(len(names), MaxReportDomains)] {
		records, err := reader.addDomainEvidence(ctx, report, member, language)
		if err != nil {
			return nil, err
		}

		for _, record := range records {
			addStatedValues(statedValues, &record.Findings)
		}
	}

	slices.SortFunc(report.Domains, func(a, b DomainEvidence) int {
		return cmp.Or(a.FirstSeenAt.Compare(*b.FirstSeenAt), cmp.Compare(a.Domain, b.Domain))
	})

	report.Connections, err = a.listConnections(ctx, cluster.linking, statedValues, language)

	return report, err
}

func (a *Assessor) newEvidenceReport(subject string) *EvidenceReport {
	return &EvidenceReport{Subject: subject, CreatedAt: *toNullableTime(a.clock.Now()), Connections: []Connection{}}
}

// addDomainEvidence adds a domain to report, and returns the records of its observations.
func (a *Assessor) addDomainEvidence(
	ctx context.Context, report *EvidenceReport, name string, language *locale.Locale,
) ([]*DomainRecord, error) {
	record, err := a.GetPublicRecord(ctx, name)
	if err != nil {
		return nil, err
	}

	records, err := a.loadHistory(ctx, record)
	if err != nil {
		return nil, err
	}

	indicators, err := a.store.ListDomainIndicators(ctx, record.Name)
	if err != nil {
		return nil, err
	}

	evidence := DomainEvidence{
		Report:       record.BuildReport(language),
		Observations: buildObservations(records, language),
		Hosting:      []ValuePeriod{},
	}

	for _, indicator := range indicators {
		if slices.Contains(hostingIndicators, indicator.Kind) {
			period := newPeriod(indicator.FirstSeenAt, indicator.EndedAt)
			evidence.Hosting = append(evidence.Hosting, ValuePeriod{Kind: indicator.Kind, Value: indicator.Value, Period: period})
		}
	}

	record.hiddenDomains.RedactFields(&evidence.Hosting, GetTranslator(language).Translate("sharing.unnamed"))
	report.Domains = append(report.Domains, evidence)

	return records, nil
}

// addStatedValues maps the indicators of findings, which are normalized, to the values as the site stated them.
func addStatedValues(statedValues map[assessmentstore.Indicator]string, findings *Findings) {
	details := findings.noticeDetails()
	accountIDs := slices.Concat(findings.Home.Accounts.AnalyticsIDs, findings.Home.Accounts.PaymentIDs)

	valueByKind := map[string]string{
		vatIndicator:      details.VATID,
		companyIndicator:  joinNonEmpty(details.Company, details.PostalCode),
		registerIndicator: joinNonEmpty(details.RegisterNumber, details.RegisterCourt),
	}

	for _, indicator := range extractIndicators(findings) {
		statedValues[indicator] = valueByKind[indicator.Kind]
		if index := slices.IndexFunc(accountIDs, func(id string) bool { return strings.EqualFold(id, indicator.Value) }); index >= 0 {
			statedValues[indicator] = accountIDs[index]
		}
	}
}

// listConnections groups indicators by their value, with the value that most domains share first.
func (a *Assessor) listConnections(
	ctx context.Context,
	indicators []assessmentstore.DomainIndicator,
	statedValues map[assessmentstore.Indicator]string,
	language *locale.Locale,
) ([]Connection, error) {
	groups := indicatorGroups{}
	for _, indicator := range indicators {
		if indicator.Kind == textIndicator {
			indicator.Value = ""
		}

		groups[indicator.Indicator] = append(groups[indicator.Indicator], indicator)
	}

	connections := []Connection{}
	var values []string

	for indicator, group := range groups {
		value := cmp.Or(statedValues[indicator], indicator.Value)
		values = append(values, value)
		connections = append(connections, Connection{Kind: indicator.Kind, Value: model.NilIfZero(value), Domains: mergePeriods(group)})
	}

	slices.SortFunc(connections, func(a, b Connection) int {
		return cmp.Or(len(b.Domains)-len(a.Domains), cmp.Compare(a.Kind, b.Kind), cmp.Compare(emptyIfNil(a.Value), emptyIfNil(b.Value)))
	})

	// A shared email address may be at a hidden domain.
	hiddenDomains, err := a.findHiddenDomains(ctx, strings.Join(values, " "), "")
	if err != nil {
		return nil, err
	}

	redactConnections(connections, hiddenDomains, GetTranslator(language).Translate("sharing.unnamed"))

	return connections, nil
}

func redactConnections(connections []Connection, hiddenDomains redact.HiddenDomains, replacement string) {
	for _, connection := range connections {
		if connection.Value != nil {
			*connection.Value = hiddenDomains.RedactText(*connection.Value, replacement)
		}
	}
}

// mergePeriods returns one period for each domain in group, from its earliest start to its latest end.
func mergePeriods(group []assessmentstore.DomainIndicator) []DomainPeriod {
	slices.SortFunc(group, compareFirstSeen)

	var periods []DomainPeriod
	indexByDomain := map[string]int{}

	for _, indicator := range group {
		period := newPeriod(indicator.FirstSeenAt, indicator.EndedAt)

		index, isListed := indexByDomain[indicator.Domain]
		if !isListed {
			indexByDomain[indicator.Domain] = len(periods)
			periods = append(periods, DomainPeriod{Domain: indicator.Domain, Period: period})

			continue
		}

		if endedAt := periods[index].EndedAt; endedAt != nil && (period.EndedAt == nil || period.EndedAt.After(*endedAt)) {
			periods[index].EndedAt = period.EndedAt
		}
	}

	return periods
}
