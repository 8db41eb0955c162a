package domains

import (
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// reportView is the template data of a report.
type reportView struct {
	*assess.Report
	formatter
	DomainPathPrefix string // the prefix of links to related domains
	FilterQuery      string // their suffix, which is empty or starts with "?"
}

func newReportView(r *httpx.Request, record *assess.DomainRecord, domainPathPrefix string) *reportView {
	return &reportView{Report: record.BuildReport(r.Locale), language: r.Locale, DomainPathPrefix: domainPathPrefix}
}

// Facts returns the localized facts about the site and its operator.
func (v *reportView) Facts() []assess.Fact { return v.ListFacts(v.language) }
