package assess

import "cmp"

// addLegalDutySignals notes where a site lags behind the law. None is a warning, because many honest sites do.
func (d *DomainRecord) addLegalDutySignals(signals *signalList) {
	findings := &d.Findings
	details := findings.noticeDetails()
	market := findings.Home.FindMarket(d.Name)

	addIf := signals.newAppender(d.homeURL(), findings.ReadAt)
	addIf(findings.IsShop() && market.IsEU && findings.Home.LacksWithdrawalFunction, "withdrawal_function_not_found", "Market", market.Evidence)
	addIf(findings.Home.ODRLink != "" && details.ODRLink == "", "odr_link_outdated", "URL", findings.Home.ODRLink)

	addIf = signals.newAppender(cmp.Or(findings.Notice.URL, d.homeURL()), findings.Notice.ReadAt)
	addIf(details.ODRLink != "", "odr_link_outdated", "URL", details.ODRLink)
	addIf(details.TMGCitation != "", "tmg_cited", "Quotation", details.TMGCitation)
}
