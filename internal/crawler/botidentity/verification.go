package botidentity

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

const (
	// timestampTolerance allows for servers that log the start or the end of a request, by their own clock.
	timestampTolerance = 2 * time.Minute
	// logSearchWindow is the time difference up to which clock skew is as likely as impersonation.
	logSearchWindow = 15 * time.Minute
	// maxLogCandidates exceeds the number of requests that a site can receive in twice logSearchWindow.
	maxLogCandidates = 5000
)

// VerifyRequest determines whether request came from the crawler. It uses neither HTTP nor DNS.
func (s *Service) VerifyRequest(ctx context.Context, request *ObservedRequest) (*VerificationResult, error) {
	v := &verification{service: s, request: request}

	// The first check that reaches a verdict decides.
	checks := []func(context.Context) (Verdict, error){v.checkSignature, v.checkUserAgentAndMethod, v.checkRequestLog, v.checkIP}

	for _, check := range checks {
		verdict, err := check(ctx)
		if err != nil {
			return nil, err
		}

		if verdict != verdictUndecided {
			v.result.Verdict = verdict
			return &v.result, nil
		}
	}

	v.addReason("no_evidence")
	v.result.Verdict = VerdictInconclusive

	return &v.result, nil
}

// verification accumulates the result of one VerifyRequest call.
type verification struct {
	service *Service
	request *ObservedRequest
	result  VerificationResult
}

func (v *verification) addReason(id string, templateArgs ...any) {
	v.result.Reasons = append(v.result.Reasons, Reason{ID: id, templateArgs: templateArgs})
}

func (v *verification) checkSignature(ctx context.Context) (Verdict, error) {
	keys, err := v.service.ListKeys(ctx)
	if err != nil {
		return verdictUndecided, err
	}

	signature, signatureErr := v.verifyHostVariants(keys)

	switch {
	case errors.Is(signatureErr, botauth.ErrUnsigned):
		return verdictUndecided, nil
	case errors.Is(signatureErr, botauth.ErrUnknownKey):
		v.addReason("foreign_key")
		return VerdictNotOurs, nil
	case errors.Is(signatureErr, botauth.ErrMalformed):
		v.addReason("signature_damaged")
		return verdictUndecided, nil
	case v.request.Site.URL == nil:
		v.addReason("site_missing")
		return verdictUndecided, nil
	case errors.Is(signatureErr, botauth.ErrMismatch):
		v.addReason("signature_false", "Site", v.request.Site.Name)
		return VerdictNotOurs, nil
	}

	keyIndex := slices.IndexFunc(keys, func(key Key) bool { return key.ID() == signature.KeyID })
	return v.checkReplay(ctx, signature, keys[keyIndex])
}

// verifyHostVariants verifies the signature for the site's host without and with "www.", since an owner may enter either.
func (v *verification) verifyHostVariants(keys []Key) (botauth.Signature, error) {
	keyPairs := make([]botauth.Key, len(keys))
	for i, key := range keys {
		keyPairs[i] = key.Key
	}

	host := ""
	if v.request.Site.URL != nil {
		host = botauth.NormalizeAuthority(v.request.Site.URL)
		host = strings.TrimSuffix(host, ":80")
		host = strings.TrimPrefix(host, "www.")
	}

	signature, err := botauth.Verify(host, v.request.Header, keyPairs)
	if errors.Is(err, botauth.ErrMismatch) {
		return botauth.Verify("www."+host, v.request.Header, keyPairs)
	}

	return signature, err
}

// checkReplay looks for signs that a valid signature was replayed. A signature covers neither the path,
// the method nor the User-Agent.
func (v *verification) checkReplay(ctx context.Context, signature botauth.Signature, key Key) (Verdict, error) {
	request := v.request

	v.result.KeyID = key.ID()
	v.addReason("signature_valid", "Site", request.Site.Name, "Time", signature.CreatedAt)

	entries, err := v.service.Store.ListLoggedRequests(ctx, crawlerstore.RequestFilter{
		Shop:  request.Site.Name,
		Nonce: signature.Nonce,
		From:  signature.CreatedAt.Add(-logSearchWindow),
		Until: signature.ExpiresAt.Add(logSearchWindow),
	})
	if err != nil {
		return verdictUndecided, err
	}

	isLogged := len(entries) > 0
	jobName := ""

	if isLogged {
		v.recordLogMatch(entries[0])
		jobName = entries[0].Job
	}

	hasOtherTarget := isLogged && request.Target != "" && !v.matchesTarget(entries[0])

	switch {
	case !isLogged && key.State == KeyWithdrawn:
		v.addReason("key_withdrawn", "Time", key.RetiredAt)
		return VerdictInconclusive, nil
	case !request.mayBeGET() || hasOtherTarget:
		v.addReason("other_request")
		return VerdictInconclusive, nil
	case v.hasChangedUserAgent(jobName):
		v.addReason("changed_agent")
		return VerdictInconclusive, nil
	case request.ReceivedAt.IsZero():
		v.addReason("compare_time")
		return VerdictOurs, nil
	case request.computeTimeDifference(signature.CreatedAt) > timestampTolerance:
		v.addReason("other_time", "Time", request.ReceivedAt)
		return VerdictInconclusive, nil
	}

	return VerdictOurs, nil
}

func (v *verification) recordLogMatch(entry crawlerstore.LoggedRequest) {
	job := policy.Job{Name: entry.Job}

	v.result.Request = &entry
	v.addReason("logged", "Job", job.Token(v.service.Client.BotName()), "Time", entry.SentAt)

	if !v.request.matchesURL(entry.URL) && v.matchesTarget(entry) {
		v.addReason("path_redacted")
	}
}

// parseJobName returns the job that the User-Agent names, or "". It ignores the bot name, which may have changed.
func (v *verification) parseJobName() string {
	userAgent := v.request.Header.Get("User-Agent")

	for _, job := range v.service.Client.Policy().Jobs() {
		if strings.Contains(userAgent, job.Token("")+"/") {
			return job.Name
		}
	}

	return ""
}

func (v *verification) checkUserAgentAndMethod(context.Context) (Verdict, error) {
	userAgent := v.request.Header.Get("User-Agent")
	botName := v.service.Client.BotName()

	if userAgent != "" && v.parseJobName() == "" && !strings.Contains(userAgent, botName) {
		v.addReason("other_agent", "Name", botName)
		return VerdictNotOurs, nil
	}

	if !v.request.mayBeGET() {
		v.addReason("other_method")
		return VerdictNotOurs, nil
	}

	return verdictUndecided, nil
}

func (v *verification) checkRequestLog(ctx context.Context) (Verdict, error) {
	request := v.request
	age := v.service.Clock.Now().Sub(request.ReceivedAt)

	switch {
	case request.ReceivedAt.IsZero() || request.Target == "":
		return verdictUndecided, nil
	case request.Site.URL == nil:
		v.addReason("site_missing_for_log")
		return verdictUndecided, nil
	case age < -timestampTolerance:
		v.addReason("in_future", "Time", request.ReceivedAt)
		return verdictUndecided, nil
	}

	entry, err := v.findClosestLogEntry(ctx)
	if err != nil {
		return verdictUndecided, err
	}

	if entry == nil {
		return v.checkMissingLogEntry(ctx)
	}

	v.recordLogMatch(*entry)

	if v.hasChangedUserAgent(entry.Job) {
		v.addReason("changed_agent")
		return VerdictInconclusive, nil
	}

	if request.computeTimeDifference(entry.SentAt) > timestampTolerance {
		v.addReason("other_time", "Time", request.ReceivedAt)
		return VerdictInconclusive, nil
	}

	if v.classifyIP() == VerdictNotOurs {
		v.addReason("address_unlisted", "Address", request.IP)
		return VerdictInconclusive, nil
	}

	return VerdictOurs, nil
}

// findClosestLogEntry returns the entry with the request's job and target that is closest in time, or nil.
func (v *verification) findClosestLogEntry(ctx context.Context) (*crawlerstore.LoggedRequest, error) {
	request := v.request

	entries, err := v.service.Store.ListLoggedRequests(ctx, crawlerstore.RequestFilter{
		Shop:  request.Site.Name,
		From:  request.ReceivedAt.Add(-logSearchWindow),
		Until: request.ReceivedAt.Add(logSearchWindow),
		Limit: maxLogCandidates,
	})
	if err != nil {
		return nil, err
	}

	jobName := v.parseJobName()

	var closest *crawlerstore.LoggedRequest
	for i, entry := range entries {
		if jobName != "" && jobName != entry.Job || !v.matchesTarget(entry) {
			continue
		}

		if closest == nil || request.computeTimeDifference(entry.SentAt) < request.computeTimeDifference(closest.SentAt) {
			closest = &entries[i]
		}
	}

	return closest, nil
}

// checkMissingLogEntry treats a missing entry as evidence only if the log is complete for the time of the request.
func (v *verification) checkMissingLogEntry(ctx context.Context) (Verdict, error) {
	request := v.request

	completeSince, err := v.service.Store.GetRequestLogCompleteSince(ctx)
	if err != nil {
		return verdictUndecided, err
	}

	if request.ReceivedAt.Add(-logSearchWindow).Before(completeSince) {
		v.addReason("log_expired")
		return verdictUndecided, nil
	}

	v.addReason("not_logged", "Site", request.Site.Name, "Time", request.ReceivedAt)

	if v.classifyIP() == VerdictOurs {
		v.addReason("address_listed", "Address", request.IP)
		return VerdictInconclusive, nil
	}

	return VerdictNotOurs, nil
}

func (v *verification) checkIP(context.Context) (Verdict, error) {
	ip := v.request.IP
	if !ip.IsValid() {
		return verdictUndecided, nil
	}

	verdict := v.classifyIP()

	switch {
	case verdict == VerdictOurs:
		v.addReason("address_listed", "Address", ip)
	case verdict == VerdictNotOurs:
		v.addReason("address_unlisted", "Address", ip)
	case len(v.service.Config.Bot.IPRanges) == 0:
		v.addReason("no_addresses")
	default:
		v.addReason("address_inner", "Address", ip)
	}

	return verdict, nil
}

// classifyIP returns the verdict that the IP alone supports. A private IP belongs to the owner's proxy, and is no evidence.
func (v *verification) classifyIP() Verdict {
	ip := v.request.IP
	ranges, _ := v.service.Config.Bot.ParseIPRanges() // the configuration has been validated

	if slices.ContainsFunc(ranges, func(prefix netip.Prefix) bool { return prefix.Contains(ip) }) {
		return VerdictOurs
	}

	if len(ranges) > 0 && ip.IsGlobalUnicast() && !ip.IsPrivate() {
		return VerdictNotOurs
	}

	return verdictUndecided
}

// mayBeGET reports whether the method is GET or unknown.
func (r *ObservedRequest) mayBeGET() bool { return r.Method == "" || r.Method == http.MethodGet }

// matchesTarget reports whether entry has the request's target, as far as the log holds it.
func (v *verification) matchesTarget(entry crawlerstore.LoggedRequest) bool {
	isRedacted := entry.Job == v.service.Client.Policy().Profile.Name
	return v.request.matchesURL(entry.URL) || isRedacted && v.request.matchesRedactedURL(entry.URL)
}

// matchesRedactedURL reports whether the request's target fits redactedURL, which has no query, an unescaped path,
// and "*" for a run of hyphenated words.
func (r *ObservedRequest) matchesRedactedURL(redactedURL string) bool {
	target, err := url.ParseRequestURI(r.Target)
	if err != nil {
		return false
	}

	_, hostAndPath, _ := strings.Cut(redactedURL, "://")
	_, path, _ := strings.Cut(hostAndPath, "/")
	pattern := strings.ReplaceAll(regexp.QuoteMeta(path), `\*`, `[\pL*_-]+`)
	isMatch, err := regexp.MatchString("^/"+pattern+"$", target.Path)

	return err == nil && isMatch
}

// matchesURL reports whether loggedURL has the request's target. It allows for access logs that omit the query.
func (r *ObservedRequest) matchesURL(loggedURL string) bool {
	parsed, err := url.Parse(loggedURL)
	if err != nil {
		return false
	}

	return r.Target == parsed.RequestURI() || r.Target == parsed.EscapedPath() || r.Target == parsed.Path
}

func (r *ObservedRequest) computeTimeDifference(other time.Time) time.Duration {
	return r.ReceivedAt.Sub(other).Abs()
}
