package dnscheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/miekg/dns"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

// The limits of RFC 7208, section 4.6.4.
const (
	maxSPFLookups  = 10
	maxVoidLookups = 2
	maxMXRecords   = 10 // per "mx" mechanism
)

// The SPF qualifiers that the evaluation distinguishes (RFC 7208, section 4.6.2).
const (
	qualifierPass     = '+'
	qualifierSoftFail = '~'
	qualifierNeutral  = '?'
)

// spfPermError is the "permerror" result of RFC 7208: receivers cannot interpret the record. Its texts appear in reports.
type spfPermError struct{ message, advice string }

func (e *spfPermError) Error() string { return e.message }

func newSPFPermError(advice, format string, args ...any) error {
	return &spfPermError{message: fmt.Sprintf(format, args...), advice: advice}
}

func isSPF(record string) bool { return record == "v=spf1" || strings.HasPrefix(record, "v=spf1 ") }

func (c checker) checkSPF(ctx context.Context) (rules.Finding, error) {
	records, err := c.queryTXTRecords(ctx, c.domain, isSPF)
	if err != nil {
		return rules.Finding{}, err
	}

	if len(records) == 0 {
		const advice = "Publish this record, with an include: for each service that sends your mail. " +
			"If the domain sends none, publish “v=spf1 -all”."

		return rules.NewFinding(rules.Warn, "%s has no SPF record, so any server may send mail in its name.", c.domain).
			WithAdvice(advice, c.domain+`. IN TXT "v=spf1 mx ~all"`), nil
	}

	finding := rules.NewFinding(rules.Pass, "The record is %s.", rules.QuoteText(records[0]))
	evaluator := spfEvaluator{checker: c}
	qualifier, err := evaluator.evaluateRecords(ctx, c.domain, records)

	if permErr, ok := errors.AsType[*spfPermError](err); ok {
		finding.Status = rules.Fail
		return finding.WithEvidence("Receivers cannot use it: %s.", permErr.message).WithAdvice(permErr.advice), nil
	}

	if err != nil {
		return rules.Finding{}, err
	}

	const allAdvice = "End the record with this, in place of any other “all”, and remove what admits the whole internet."
	finding = finding.WithEvidence("It takes %d of the %d look-ups allowed.", evaluator.lookupCount, maxSPFLookups)

	switch {
	case qualifier == qualifierPass:
		finding.Status = rules.Fail
		finding = finding.WithEvidence("It lets any server send mail in the domain's name.").WithAdvice(allAdvice, "~all")
	case qualifier == qualifierNeutral:
		finding.Status = rules.Warn
		finding = finding.WithEvidence("It says nothing against servers that it does not list.").WithAdvice(allAdvice, "~all")
	case len(evaluator.voidTerms) > maxVoidLookups:
		const evidence = "%d of them find nothing public, and receivers may give up after %d: %s."

		finding.Status = rules.Warn // the limit is only a recommendation, and a receiver may use another
		finding = finding.WithEvidence(evidence, len(evaluator.voidTerms), maxVoidLookups, rules.FormatList(evaluator.voidTerms)).
			WithAdvice("Remove those terms, or correct their names.")
	}

	return finding, nil
}

// spfEvaluator evaluates a record as a receiver does for a sender that the record does not list.
type spfEvaluator struct {
	checker
	lookupCount int
	voidTerms   []string // terms whose lookup is empty for every sender
}

// evaluateRecords returns the qualifier that the SPF records of name assign to an unlisted sender.
func (e *spfEvaluator) evaluateRecords(ctx context.Context, name string, records []string) (byte, error) {
	if len(records) == 0 {
		return 0, newSPFPermError("Remove the term that names it, or correct its spelling.", "%s has no SPF record", name)
	}

	if len(records) > 1 {
		return 0, newSPFPermError("Merge them into one record.", "%s has %d SPF records", name, len(records))
	}

	terms, redirect, err := parseSPF(name, records[0])
	if err != nil {
		return 0, err
	}

	for _, term := range terms {
		matches, err := e.matchesAnyServer(ctx, name, term)
		if err != nil {
			return 0, err
		}

		if matches {
			return term.qualifier, nil
		}
	}

	if redirect == "" {
		return qualifierNeutral, nil
	}

	return e.evaluateDomain(ctx, redirect)
}

// matchesAnyServer reports whether a term in the record of owner matches every sender. It counts the term's lookups.
func (e *spfEvaluator) matchesAnyServer(ctx context.Context, owner string, term spfTerm) (bool, error) {
	switch term.mechanism {
	case "all":
		return true, nil
	case "ip4", "ip6":
		return term.qualifier == qualifierPass && strings.HasSuffix(term.value, "/0"), nil
	case "include":
		qualifier, err := e.evaluateDomain(ctx, term.value)
		return qualifier == qualifierPass, err
	}

	if err := e.countLookup(); err != nil {
		return false, err
	}

	if hasMacro(term.value) {
		return false, nil
	}

	target := strings.TrimSuffix(cmp.Or(term.value, owner), ".")
	isVoid, err := e.isVoidLookup(ctx, owner, term.mechanism, target)
	if err != nil {
		return false, err
	}

	if isVoid {
		e.voidTerms = append(e.voidTerms, rules.QuoteText(term.mechanism+":"+target))
	}

	return false, nil
}

// isVoidLookup reports whether a mechanism's lookup is empty. It must not reveal which internal names exist, so it ignores
// IP addresses that may not be dialed, and queries MX records only within the site of owner.
// It is false for "ptr" and "exists", whose results depend on the sender.
func (e *spfEvaluator) isVoidLookup(ctx context.Context, owner, mechanism, target string) (bool, error) {
	switch {
	case mechanism == "a":
		for _, recordType := range []uint16{dns.TypeA, dns.TypeAAAA} {
			ips, err := e.queryPublicIPs(ctx, target, recordType)
			if err != nil || len(ips) > 0 {
				return false, err
			}
		}

		return true, nil
	case mechanism == "mx" && model.DeriveSite(target) == model.DeriveSite(strings.TrimSuffix(owner, ".")):
		response, err := e.queryRecords(ctx, target, dns.TypeMX)
		if err != nil {
			return false, err
		}

		if len(response.Records) > maxMXRecords {
			const advice = "Write their addresses with ip4: or ip6: in place of mx."
			return false, newSPFPermError(advice, "%s has more than the %d mail servers that mx may name", target, maxMXRecords)
		}

		return len(response.Records) == 0, nil
	}

	return false, nil
}

func (e *spfEvaluator) countLookup() error {
	const advice = "Remove the includes of services that no longer send your mail, and write ip4: or ip6: in place of a and mx."

	e.lookupCount++
	if e.lookupCount > maxSPFLookups {
		return newSPFPermError(advice, "it takes more than the %d look-ups allowed", maxSPFLookups)
	}

	return nil
}

// evaluateDomain evaluates the target of an "include" or "redirect". A name with a macro is assumed to reject the sender.
func (e *spfEvaluator) evaluateDomain(ctx context.Context, name string) (byte, error) {
	if err := e.countLookup(); err != nil {
		return 0, err
	}

	if hasMacro(name) {
		return qualifierSoftFail, nil
	}

	records, err := e.queryTXTRecords(ctx, name, isSPF)
	if err != nil {
		return 0, err
	}

	return e.evaluateRecords(ctx, name, records)
}
