package ownership

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// maxExcerptLength is enough to recognize a text, and too short to use verification as a proxy for reading a site.
const maxExcerptLength = 100

var codePattern = regexp.MustCompile(`^` + codePrefix + `[a-z]{1,10}-[a-z2-7]{26,52}$`)

// FailureReason classifies a failed verification attempt.
type FailureReason string

// The failure reasons. Each comment describes the content of VerificationError.Found.
const (
	ReasonUnreachable      FailureReason = "unreachable" // the cause
	ReasonUnexpectedStatus FailureReason = "status"      // the HTTP status code
	ReasonRedirected       FailureReason = "redirected"  // the target URL
	ReasonOtherShop        FailureReason = "other_shop"  // the URL to which the home page redirects
	ReasonEmptyFile        FailureReason = "empty"
	ReasonNoTag            FailureReason = "no_tag"
	ReasonMisplacedTag     FailureReason = "misplaced_tag"
	ReasonNoRecord         FailureReason = "no_record"
	ReasonUnexpectedText   FailureReason = "text"    // an excerpt of the text
	ReasonCodeMismatch     FailureReason = "code"    // the published code
	ReasonCodeExpired      FailureReason = "expired" // the published code
)

// VerificationError reports what was found at Location instead of the expected code.
type VerificationError struct {
	Location string
	Reason   FailureReason
	Found    string

	expected string
}

func (e *VerificationError) Error() string {
	descriptions := map[FailureReason]string{
		ReasonUnreachable:      "got no answer: " + e.Found,
		ReasonUnexpectedStatus: "the answer had the status " + e.Found + ", not 200",
		ReasonRedirected:       "was redirected to " + e.Found + "; the file must be on this shop's own host, under /.well-known/",
		ReasonOtherShop:        "was redirected to " + e.Found + "; a tag on another shop's page proves nothing for this one",
		ReasonNoTag:            "the page has no meta tag named " + proofMetaName,
		ReasonMisplacedTag:     "the tag is not an element of the page's head; put it directly after <head>",
		ReasonEmptyFile:        "the file is empty",
		ReasonNoRecord:         "there is no TXT record; a new one can take an hour to be seen",
		ReasonUnexpectedText:   "found “" + e.Found + "”; it must hold the code and nothing else",
		ReasonCodeMismatch:     "found " + e.Found + ", which is used up, or was given for another shop, purpose or request",
		ReasonCodeExpired:      "found " + e.Found + ", which has expired; publish the new code",
	}

	return fmt.Sprintf("looked for %s at %s, but %s", e.expected, e.Location, descriptions[e.Reason])
}

// findPublishedCode returns the proof if a code that is valid for attempt is published, or else a *VerificationError.
func (s *Service) findPublishedCode(ctx context.Context, purpose Purpose, attempt VerificationAttempt) (ownershipstore.Proof, error) {
	texts, finalAttempt, err := s.readPublishedTexts(ctx, attempt)
	if fetch.GetRefusalReason(err) != 0 || fetch.GetFailureCause(err) != 0 {
		err = &VerificationError{Reason: ReasonUnreachable, Found: err.Error()}
	}

	proof := ownershipstore.Proof{
		Shop:             attempt.Shop,
		CoversSubdomains: attempt.Method == MethodDNS && attempt.IsRegistrable,
		Origin:           finalAttempt.siteOrigin(),
	}

	if err == nil {
		proof.Code, err = s.selectValidCode(ctx, purpose, attempt, texts)
	}

	if failure, ok := errors.AsType[*VerificationError](err); ok {
		failure.Location = finalAttempt.location()
	}

	return proof, err
}

// selectValidCode returns the first of texts, which must not be empty, that is a valid code for attempt.
func (s *Service) selectValidCode(ctx context.Context, purpose Purpose, attempt VerificationAttempt, texts []string) (string, error) {
	var failure *VerificationError
	for _, text := range texts {
		code := strings.Join(strings.Fields(text), "")

		storedCode, failureReason, err := s.validateCode(ctx, purpose, attempt, code)
		if err != nil {
			return "", err
		}

		if failureReason == "" {
			return code, nil
		}

		// The code belongs to another challenge for this shop. See fallbackAttemptWindow.
		if failureReason == ReasonCodeMismatch && storedCode.Shop == attempt.Shop {
			if err := s.Store.GrantOneTimePermission(ctx, buildExemptionKey(storedCode, attempt), attemptWindow); err != nil {
				return "", err
			}
		}

		// An invalid code is more informative than an unrelated TXT record.
		if failure == nil || failureReason != ReasonUnexpectedText {
			failure = &VerificationError{Reason: failureReason, Found: buildExcerpt(text)}
		}
	}

	return "", failure
}

// validateCode returns an empty FailureReason if code is unexpired and was issued for this shop, purpose and secret.
func (s *Service) validateCode(
	ctx context.Context, purpose Purpose, attempt VerificationAttempt, code string,
) (ownershipstore.ProofCode, FailureReason, error) {
	if !codePattern.MatchString(code) {
		return ownershipstore.ProofCode{}, ReasonUnexpectedText, nil
	}

	storedCode, err := s.Store.GetProofCode(ctx, code)
	if err != nil {
		return ownershipstore.ProofCode{}, ReasonCodeMismatch, mapNotFound(err, nil)
	}

	matchesAttempt := storedCode.Shop == attempt.Shop &&
		storedCode.Purpose == string(purpose) &&
		storedCode.SecretHash == purpose.hashSecret(attempt.Secret)
	if !matchesAttempt {
		return storedCode, ReasonCodeMismatch, nil
	}

	if !s.Clock.Now().Before(storedCode.ExpiresAt) {
		return storedCode, ReasonCodeExpired, nil
	}

	return storedCode, "", nil
}

func buildExcerpt(text string) string {
	return model.TruncateWithEllipsis(model.SanitizeLine(text), maxExcerptLength)
}
