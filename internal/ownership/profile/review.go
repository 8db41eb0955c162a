package profile

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// MaxEntriesPerField is the maximum number of published services, products or social profiles.
const MaxEntriesPerField = 50

// Entry is one value of a profile.
type Entry = ownershipstore.ProfileEntry

// Review is the members' view of a profile. Its entries are in the order of extract.ListFields.
type Review struct {
	Discovery ownershipstore.ProfileCrawl // zero before the first discovery
	Suggested []Entry
	Accepted  []Entry
}

// GetReview returns the state of the latest discovery and the entries of member's organization.
func (s *Service) GetReview(ctx context.Context, member ownership.Member) (Review, error) {
	// The discovery is read before the entries, so that an ended discovery is returned with all its results.
	discovery, err := s.store.GetProfileCrawl(ctx, member.Domain, s.JobPolicy().Name)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return Review{}, err
	}

	if err == nil && !discovery.Running && !discovery.Ended {
		discovery.FailureReason = interruptedMessage
	}

	suggested, accepted, err := s.listEntries(ctx, member.Domain)
	if err != nil {
		return Review{}, err
	}

	return Review{Discovery: discovery, Suggested: suggested, Accepted: accepted}, nil
}

// listEntries returns the entries of domain in field order. It omits a suggestion that equals an accepted value.
func (s *Service) listEntries(ctx context.Context, domain string) (suggested, accepted []Entry, err error) {
	entries, err := s.store.ListProfileEntries(ctx, domain)
	if err != nil {
		return nil, nil, err
	}

	fields := extract.ListFields()
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return slices.Index(fields, extract.Field(a.Field)) - slices.Index(fields, extract.Field(b.Field))
	})

	for _, entry := range entries {
		if entry.Status == ownershipstore.ProfileEntryAccepted {
			accepted = append(accepted, entry)
		}
	}

	for _, entry := range entries {
		hasSameValue := func(other Entry) bool { return other.Field == entry.Field && other.Value == entry.Value }
		if entry.Status == ownershipstore.ProfileEntrySuggested && !slices.ContainsFunc(accepted, hasSameValue) {
			suggested = append(suggested, entry)
		}
	}

	return suggested, accepted, nil
}

func newEntryNotFoundError() error {
	return apperr.NotFound.Errorf("there is no such suggestion; it was rejected, or the site no longer says so")
}

func mapEntryNotFound(err error) error {
	if errors.Is(err, db.ErrNotFound) {
		return newEntryNotFoundError()
	}

	return err
}

// AcceptEntry publishes a suggestion or updates a published entry. A non-nil value replaces the entry's value.
func (s *Service) AcceptEntry(ctx context.Context, member ownership.Member, id int64, value *string) error {
	entry, err := s.getEntry(ctx, member, id)
	if err != nil {
		return err
	}

	if value != nil {
		entry, err = s.applyEdit(entry, *value)
		if err != nil {
			return err
		}
	}

	return s.publishEntry(ctx, member, entry)
}

func (s *Service) getEntry(ctx context.Context, member ownership.Member, id int64) (Entry, error) {
	entries, err := s.store.ListProfileEntries(ctx, member.Domain)
	if err != nil {
		return Entry{}, err
	}

	index := slices.IndexFunc(entries, func(entry Entry) bool { return entry.ID == id })
	if index < 0 {
		return Entry{}, newEntryNotFoundError()
	}

	return entries[index], nil
}

// IsEdit reports whether input differs from the value of entry in more than redundant white space.
func IsEdit(entry Entry, input string) bool {
	field := extract.Field(entry.Field)
	return sanitizeValue(field, input) != sanitizeValue(field, entry.Value)
}

// applyEdit returns entry with the value of input.
func (s *Service) applyEdit(entry Entry, input string) (Entry, error) {
	if !IsEdit(entry, input) {
		return entry, nil
	}

	value, err := s.normalizeValue(extract.Field(entry.Field), input)
	entry.Value = value
	entry.Edited = true

	return entry, err
}

// AddEntry publishes a value that a member entered.
func (s *Service) AddEntry(ctx context.Context, member ownership.Member, field extract.Field, value string) error {
	value, err := s.normalizeValue(field, value)
	if err != nil {
		return err
	}

	entry := Entry{Field: string(field), Fingerprint: computeFingerprint(field, value), Value: value, Edited: true}
	return s.publishEntry(ctx, member, entry)
}

func (s *Service) publishEntry(ctx context.Context, member ownership.Member, entry Entry) error {
	_, accepted, err := s.listEntries(ctx, member.Domain)
	if err != nil {
		return err
	}

	otherEntryCount := 0
	for _, other := range accepted {
		if other.Field == entry.Field && other.ID != entry.ID {
			otherEntryCount++
		}
	}

	if otherEntryCount >= MaxEntriesPerField {
		return apperr.Conflict.Errorf("a profile lists at most %d of a kind; remove one first", MaxEntriesPerField)
	}

	replaceExisting := !extract.Field(entry.Field).IsList()
	err = s.store.AcceptProfileEntry(ctx, member.Domain, entry, replaceExisting)

	return mapEntryNotFound(err)
}

// RejectEntry erases a suggestion or a published entry. Its value is not suggested again.
// A published logo becomes a suggestion instead, because no member could enter it again.
func (s *Service) RejectEntry(ctx context.Context, member ownership.Member, id int64) error {
	entry, err := s.getEntry(ctx, member, id)
	if err == nil && entry.Field == string(extract.FieldLogo) && entry.Status == ownershipstore.ProfileEntryAccepted {
		return mapEntryNotFound(s.store.UnpublishProfileEntry(ctx, member.Domain, id))
	}

	// An entry that is not listed may be rejected already, which is no error.
	if err != nil && !errors.Is(err, apperr.NotFound) {
		return err
	}

	return mapEntryNotFound(s.store.RejectProfileEntry(ctx, member.Domain, id))
}

// ForgetRejectedLogos lets the next discovery suggest them again.
func (s *Service) ForgetRejectedLogos(ctx context.Context, member ownership.Member) error {
	return s.store.DeleteRejectedProfileEntries(ctx, member.Domain, string(extract.FieldLogo))
}

// GetEntryImage returns the thumbnail of a suggested or accepted logo. Its media type is thumbnail.ContentType.
func (s *Service) GetEntryImage(ctx context.Context, member ownership.Member, id int64) ([]byte, error) {
	image, err := s.store.GetProfileImage(ctx, member.Domain, id)
	return image, mapEntryNotFound(err)
}

// computeFingerprint identifies a value across discoveries. For URLs it ignores "www." and the query.
func computeFingerprint(field extract.Field, value string) string {
	if field == extract.FieldLogo || field == extract.FieldSocialProfile {
		value = strings.Replace(value, "://www.", "://", 1)
		value, _, _ = strings.Cut(value, "?")
	}

	sum := sha256.Sum256([]byte(string(field) + " " + extract.NormalizeValue(value)))
	return hex.EncodeToString(sum[:16])
}
