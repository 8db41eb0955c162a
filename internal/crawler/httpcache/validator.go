// Package httpcache decides when a request may be conditional (RFC 9110, section 13). It stores no responses.
package httpcache

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	maxETagBytes = 256

	// distrustPeriod is the time for which requests are unconditional after a validator has hidden a change.
	distrustPeriod = 30 * 24 * time.Hour
)

// Validator is the ETag or the modification time of a response with status 200.
// The zero value makes a request unconditional. The JSON names are a stored format.
type Validator struct {
	ETag         string    `json:"etag,omitempty"`
	LastModified time.Time `json:"last_modified,omitzero"` // zero if there is an ETag, which takes precedence

	// URLHash identifies the URL after redirects. Servers use the same validator for different URLs.
	URLHash uint64 `json:"url_hash,omitzero"`

	FetchedAt       time.Time `json:"fetched_at,omitzero"` // a response with status 304 does not advance it
	DistrustedUntil time.Time `json:"distrusted_until,omitzero"`
}

// ParseValidator returns the validator in the header of a response from responseURL, or the zero value.
func ParseValidator(responseURL *url.URL, header http.Header, now time.Time) Validator {
	var validator Validator

	if etag := header.Get("ETag"); isValidETag(etag) {
		validator.ETag = etag
	} else {
		validator.LastModified = parseLastModified(header, now)
	}

	if validator.IsZero() {
		return Validator{}
	}

	validator.URLHash = hashURL(responseURL)
	validator.FetchedAt = now.UTC().Truncate(time.Second)

	return validator
}

// isValidETag accepts an ETag without quotes, which is common. It rejects one that a server could read as a list or a wildcard.
func isValidETag(etag string) bool {
	opaque := strings.TrimPrefix(etag, "W/")
	forbidden := `",*`

	if len(opaque) >= 2 && opaque[0] == '"' && opaque[len(opaque)-1] == '"' {
		opaque = opaque[1 : len(opaque)-1]
		forbidden = `"`
	}

	hasInvalidByte := strings.ContainsFunc(opaque, func(char rune) bool { return char <= ' ' || char > '~' })

	return opaque != "" && len(etag) <= maxETagBytes && !hasInvalidByte && !strings.ContainsAny(opaque, forbidden)
}

// parseLastModified returns zero unless the time precedes the response: it cannot show a further change in the same
// second. The Unix epoch is a placeholder.
func parseLastModified(header http.Header, now time.Time) time.Time {
	modifiedAt, err := http.ParseTime(header.Get("Last-Modified"))
	if err != nil {
		return time.Time{}
	}

	respondedAt, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		respondedAt = now.Truncate(time.Second)
	}

	if !modifiedAt.Before(respondedAt) || modifiedAt.Unix() <= 0 {
		return time.Time{}
	}

	return modifiedAt.UTC()
}

func hashURL(target *url.URL) uint64 { return xxh3.HashString(target.String()) }

// IsZero reports whether there is neither an ETag nor a modification time.
func (v Validator) IsZero() bool { return v.ETag == "" && v.LastModified.IsZero() }

// AppliesTo reports whether v came from target.
func (v Validator) AppliesTo(target *url.URL) bool {
	return !v.IsZero() && v.URLHash == hashURL(target)
}

// IsUsable reports whether a request may be conditional. After maxAge, a full response checks the validator.
func (v Validator) IsUsable(now time.Time, maxAge time.Duration) bool {
	return !v.IsZero() && now.Sub(v.FetchedAt).Abs() < maxAge && !now.Before(v.DistrustedUntil)
}

// SetPrecondition makes a request with header conditional, unless v is zero.
func (v Validator) SetPrecondition(header http.Header) {
	switch {
	case isValidETag(v.ETag):
		header.Set("If-None-Match", v.ETag)
	case !v.LastModified.IsZero():
		header.Set("If-Modified-Since", v.LastModified.UTC().Format(http.TimeFormat))
	}
}

// IsContradictedBy reports whether the header of a 304 response states another modification time.
// Servers also respond with 304 after a file was replaced by an older one.
func (v Validator) IsContradictedBy(header http.Header) bool {
	modifiedAt, err := http.ParseTime(header.Get("Last-Modified"))

	return v.ETag == "" && err == nil && !modifiedAt.Equal(v.LastModified)
}

// Renew returns the validator to store after a full response that had next.
// It is distrusted if the content has changed although the validator has not.
func (v Validator) Renew(next Validator, hasContentChanged bool) Validator {
	if next.IsZero() {
		return next
	}

	isSame := v.ETag == next.ETag && v.LastModified.Equal(next.LastModified) && v.URLHash == next.URLHash

	switch {
	case isSame && hasContentChanged:
		next.DistrustedUntil = next.FetchedAt.Add(distrustPeriod)
	case v.DistrustedUntil.After(next.FetchedAt):
		next.DistrustedUntil = v.DistrustedUntil
	}

	return next
}
