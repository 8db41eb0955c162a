package ownership

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

const (
	// CodeTTL is the lifetime of a proof code. It leaves time to involve the administrator of the site or its DNS.
	CodeTTL = 7 * 24 * time.Hour

	codePrefix = "shopwren-"
)

// Purpose is the operation that a proof authorizes.
type Purpose string

// The purposes of a proof.
const (
	PurposeOptOut Purpose = "optout"
	PurposeClaim  Purpose = "claim"
)

func (p Purpose) codePrefix() string { return codePrefix + string(p) + "-" }

// hashSecret returns the stored hash of a challenge's secret. It is empty for an opt-out, which anyone may complete.
func (p Purpose) hashSecret(secret string) string {
	if p == PurposeOptOut {
		return ""
	}

	return hashSecret(secret)
}

// Method is the way in which a code is published.
type Method string

// The verification methods.
const (
	MethodFile Method = "file"
	MethodDNS  Method = "dns"
	MethodMeta Method = "meta"
)

// Challenge is a code that the owner of Target must publish.
type Challenge struct {
	Target
	Code      string
	Secret    string // set for a claim only; never published, and required to complete the claim
	ExpiresAt time.Time
}

// MetaTag returns the element that publishes the code in the head of the home page.
func (c Challenge) MetaTag() string {
	return `<meta name="` + proofMetaName + `" content="` + c.Code + `">`
}

// CreateChallenge creates a challenge with a new code. It sends no request, and earlier codes remain valid.
func (s *Service) CreateChallenge(ctx context.Context, purpose Purpose, target Target) (Challenge, error) {
	challenge := Challenge{
		Target:    target,
		Code:      purpose.codePrefix() + strings.ToLower(rand.Text()),
		ExpiresAt: s.Clock.Now().Add(CodeTTL).Truncate(time.Second),
	}

	if purpose == PurposeClaim {
		challenge.Secret = rand.Text()
	}

	err := s.Store.CreateProofCode(ctx, ownershipstore.ProofCode{
		Code:       challenge.Code,
		Shop:       target.Shop,
		Purpose:    string(purpose),
		SecretHash: purpose.hashSecret(challenge.Secret),
		ExpiresAt:  challenge.ExpiresAt,
	})
	if err != nil {
		return Challenge{}, err
	}

	return challenge, nil
}

// ResumeChallenge rebuilds a challenge from its code and secret, and reports whether it is still valid.
func (s *Service) ResumeChallenge(ctx context.Context, purpose Purpose, target Target, code, secret string) (Challenge, bool, error) {
	attempt := VerificationAttempt{Target: target, Secret: secret}

	storedCode, failureReason, err := s.validateCode(ctx, purpose, attempt, code)
	if err != nil {
		return Challenge{}, false, err
	}

	challenge := Challenge{Target: target, Code: code, Secret: secret, ExpiresAt: storedCode.ExpiresAt}
	return challenge, failureReason == "", nil
}

// VerificationAttempt is a request to check whether a code is published on Target.
type VerificationAttempt struct {
	Target
	Method Method
	Secret string // set for a claim only
}

// location returns the URL or DNS name at which the code is expected.
func (a VerificationAttempt) location() string {
	switch a.Method {
	case MethodDNS:
		return a.DNSName
	case MethodMeta:
		return a.HomeURL()
	default:
		return a.FileURL()
	}
}

// CompleteOptOut opts a shop out if any of its opt-out codes is published.
// The error wraps a *VerificationError if none is published, and is apperr.Conflict if none is pending.
func (s *Service) CompleteOptOut(ctx context.Context, attempt VerificationAttempt) (ownershipstore.Proof, error) {
	proof, err := s.verifyOwnership(ctx, PurposeOptOut, attempt)
	if err != nil {
		return ownershipstore.Proof{}, err
	}

	if err := s.Store.SaveOptOutWithProof(ctx, proof); err != nil {
		return ownershipstore.Proof{}, mapNotFound(err, newNoPendingChallengeError(PurposeOptOut, attempt))
	}

	if s.OnOptOut != nil {
		s.OnOptOut(ctx)
	}

	return proof, nil
}

// CompleteClaim makes the holder of attempt.Secret the only member of the domain's organization, if the code
// of that secret is published. A claim revokes an opt-out. The errors are those of CompleteOptOut.
func (s *Service) CompleteClaim(ctx context.Context, attempt VerificationAttempt, memberName string) (MemberCredentials, error) {
	memberName, err := normalizeTextField("name", memberName, MaxNameLength)
	if err != nil {
		return MemberCredentials{}, err
	}

	proof, err := s.verifyOwnership(ctx, PurposeClaim, attempt)
	if err != nil {
		return MemberCredentials{}, err
	}

	credentials, err := claimDomain(ctx, s.Store, proof, memberName)
	if err != nil {
		return MemberCredentials{}, mapNotFound(err, newNoPendingChallengeError(PurposeClaim, attempt))
	}

	return credentials, nil
}

func claimDomain(ctx context.Context, store domainClaimer, proof ownershipstore.Proof, memberName string) (MemberCredentials, error) {
	token := generateToken()

	manager, err := store.ClaimDomain(ctx, proof, memberName, hashSecret(token))
	if err != nil {
		return MemberCredentials{}, err
	}

	return MemberCredentials{Member: manager, Token: token}, nil
}

func newNoPendingChallengeError(purpose Purpose, attempt VerificationAttempt) error {
	summary := "no opt-out of " + attempt.Shop + " is pending"
	if purpose == PurposeClaim {
		summary = "no claim of " + attempt.Shop + " with this secret is pending"
	}

	return apperr.Conflict.Errorf("%s: it was never begun, has expired or is finished already; begin again for a new code", summary)
}

func (s *Service) verifyOwnership(ctx context.Context, purpose Purpose, attempt VerificationAttempt) (ownershipstore.Proof, error) {
	if !slices.Contains([]Method{MethodFile, MethodDNS, MethodMeta}, attempt.Method) {
		return ownershipstore.Proof{}, apperr.Invalid.Errorf("the method must be %q, %q or %q", MethodFile, MethodDNS, MethodMeta)
	}

	if attempt.Method == MethodDNS && attempt.DNSName == "" {
		return ownershipstore.Proof{}, apperr.Invalid.Errorf("%s is an IP address and has no DNS records; use the file", attempt.Shop)
	}

	pendingCode, err := s.Store.GetPendingProofCode(ctx, attempt.Shop, string(purpose), purpose.hashSecret(attempt.Secret))
	if err != nil {
		return ownershipstore.Proof{}, mapNotFound(err, newNoPendingChallengeError(purpose, attempt))
	}

	if err := s.consumeAttemptQuota(ctx, attempt, pendingCode); err != nil {
		return ownershipstore.Proof{}, err
	}

	proof, err := s.findPublishedCode(ctx, purpose, attempt)
	if failure, ok := errors.AsType[*VerificationError](err); ok {
		failure.expected = describeExpectedCode(purpose, attempt.Shop, pendingCode.Code)
		return ownershipstore.Proof{}, apperr.FailedDependency.Errorf("%w", failure)
	}

	return proof, err
}

// describeExpectedCode omits the code of an opt-out, because the newest pending code may have been issued to someone else.
func describeExpectedCode(purpose Purpose, shopName, pendingCode string) string {
	if purpose == PurposeOptOut {
		return fmt.Sprintf("an opt-out code of %s (%s…)", shopName, purpose.codePrefix())
	}

	return "the code " + pendingCode
}

// IsOptedOut reports whether an opt-out covers the shop.
func (s *Service) IsOptedOut(ctx context.Context, shopName string) (bool, error) {
	return s.Store.IsOptedOut(ctx, shopName)
}
