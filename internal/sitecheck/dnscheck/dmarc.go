package dnscheck

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

func parseDMARCTags(record string) map[string]string {
	tags := map[string]string{}
	for pair := range strings.SplitSeq(strings.ToLower(record), ";") {
		name, value, _ := strings.Cut(pair, "=")
		tags[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}

	return tags
}

func isDMARC(record string) bool {
	firstTag, _, _ := strings.Cut(record, ";")
	return parseDMARCTags(firstTag)["v"] == "dmarc1"
}

func formatDMARCRecord(domain, policy string) string {
	return "_dmarc." + domain + `. IN TXT "v=DMARC1; p=` + policy + "; rua=mailto:dmarc@" + domain + `"`
}

// checkDMARC falls back to the record of the registrable domain, as mail receivers do (RFC 7489, section 6.6.3).
// It never quotes a whole record, because its report addresses may identify a person.
func (c checker) checkDMARC(ctx context.Context) (rules.Finding, error) {
	for _, name := range slices.Compact([]string{c.domain, model.DeriveSite(c.domain)}) {
		records, err := c.queryTXTRecords(ctx, "_dmarc."+name, isDMARC)
		switch {
		case err != nil:
			return rules.Finding{}, err
		case len(records) > 1:
			return rules.NewFinding(rules.Fail, "_dmarc.%s has %d DMARC records, so receivers use none.", name, len(records)).
				WithAdvice("Keep only one of them."), nil
		case len(records) == 1:
			return evaluateDMARC(name, parseDMARCTags(records[0]), name != c.domain), nil
		}
	}

	const advice = "Publish this record, with a mailbox that exists. " +
		"Once its reports show that all your mail passes, change p=none to p=quarantine."

	return rules.NewFinding(rules.Warn, "There is no DMARC record at _dmarc.%s.", c.domain).
		WithAdvice(advice, formatDMARCRecord(c.domain, "none")), nil
}

// evaluateDMARC evaluates the record at name. isInherited means that it applies to a subdomain of name.
func evaluateDMARC(name string, tags map[string]string, isInherited bool) rules.Finding {
	const advice = "Once the reports show that all your mail passes, have the rest set aside:"

	policyTag := "p"
	if isInherited && tags["sp"] != "" {
		policyTag = "sp"
	}

	policy := tags[policyTag]
	description := "The record at _dmarc." + name + " has " + rules.QuoteText(policyTag+"="+policy)
	percent, percentErr := strconv.Atoi(cmp.Or(tags["pct"], "100"))

	switch {
	case !slices.Contains([]string{"none", "quarantine", "reject"}, policy):
		return rules.NewFinding(rules.Fail, "%s, which is none of none, quarantine and reject.", description).
			WithAdvice("Replace the record with this one.", formatDMARCRecord(name, "none"))
	case policy == "none":
		return rules.NewFinding(rules.Warn, "%s, so forged mail is still delivered.", description).
			WithAdvice(advice, formatDMARCRecord(name, "quarantine"))
	case percentErr == nil && percent < 100:
		return rules.NewFinding(rules.Warn, "%s, but only for %d%% of forged mail.", description, percent).
			WithAdvice(advice, formatDMARCRecord(name, policy))
	case tags["t"] == "y":
		return rules.NewFinding(rules.Warn, "%s, but only as a test (t=y).", description).
			WithAdvice(advice, formatDMARCRecord(name, policy))
	}

	return rules.NewFinding(rules.Pass, "%s.", description)
}
