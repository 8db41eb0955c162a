package dnscheck

import (
	"context"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

const (
	caaCriticalFlag = 128
	caaAdvice       = "Name every authority that issues your certificates, your platform's included: " +
		"one that is left out can no longer renew. For Let's Encrypt:"
)

var knownCAATags = []string{"issue", "issuewild", "iodef", "issuemail", "issuevmc", "contactemail", "contactphone"}

func (c checker) formatCAAExample() string { return c.domain + `. IN CAA 0 issue "letsencrypt.org"` }

// checkCAA evaluates the records of the closest name that has any, as a certificate authority does (RFC 8659, section 3).
func (c checker) checkCAA(ctx context.Context) (rules.Finding, error) {
	for name := range walkDomainAndParents(c.host) {
		response, err := c.queryRecords(ctx, name, dns.TypeCAA)
		if err != nil {
			return rules.Finding{}, err
		}

		if len(response.Records) > 0 {
			return c.evaluateCAA(name, response.Records), nil
		}
	}

	const evidence = "Neither %s nor a name above it has a CAA record, so any authority may issue certificates for it."
	return rules.NewFinding(rules.Warn, evidence, c.host).WithAdvice(caaAdvice, c.formatCAAExample()), nil
}

func (c checker) evaluateCAA(name string, records []dns.RR) rules.Finding {
	var issuers []string
	hasIssueTag := false

	for _, record := range records {
		caa, ok := record.(*dns.CAA)
		if !ok {
			continue
		}

		tag := strings.ToLower(caa.Tag)
		if caa.Flag&caaCriticalFlag != 0 && !slices.Contains(knownCAATags, tag) {
			const evidence = "A CAA record of %s marks the unknown tag %s as critical, so no authority may issue."
			return rules.NewFinding(rules.Fail, evidence, name, rules.QuoteText(caa.Tag)).
				WithAdvice("Remove that record. "+caaAdvice, c.formatCAAExample())
		}

		hasIssueTag = hasIssueTag || tag == "issue"
		issuer, _, _ := strings.Cut(caa.Value, ";")
		issuer = strings.TrimSpace(issuer)

		if issuer != "" && (tag == "issue" || tag == "issuewild") {
			issuers = append(issuers, issuer)
		}
	}

	if !hasIssueTag {
		return rules.NewFinding(rules.Warn, "The CAA records of %s have no issue tag, so any authority may issue.", name).
			WithAdvice(caaAdvice, c.formatCAAExample())
	}

	if len(issuers) == 0 {
		return rules.NewFinding(rules.Fail, "The CAA records of %s allow no authority, so no certificate can be issued or renewed.", name).
			WithAdvice(caaAdvice, c.formatCAAExample())
	}

	slices.Sort(issuers)
	return rules.NewFinding(rules.Pass, "The CAA records of %s allow %s.", name, rules.FormatList(slices.Compact(issuers)))
}
