// Package redact removes erased values and hidden host names from text.
//
// An erased value is known only by its hashes, so a Redactor hashes each candidate in a text and looks it up.
package redact

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nyaruka/phonenumbers"
)

// The kinds of erased value. They are part of its stored hashes.
const (
	KindDomain  = "domain"
	KindEmail   = "email"
	KindPhone   = "phone"
	KindVATID   = "vat_id"
	KindCompany = "company"
)

// Placeholder replaces an erased value.
const Placeholder = "[erased]"

// These kinds of hash are stored in addition to that of the value.
const (
	kindNationalNumber = "national_number" // a phone number without its country code and trunk prefix
	kindInitial        = "initial"         // the first character of a company name or VAT ID
	kindMarker         = "marker"          // present if any company name or VAT ID is erased
)

var jsonStringPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// ComputeHash returns the key of a value in the suppression list. It is a stored format.
func ComputeHash(kind, value string) string {
	if kind == KindCompany || kind == KindVATID {
		value = NormalizeName(value)
	}

	sum := sha256.Sum256([]byte(kind + " " + strings.ToLower(value)))
	return hex.EncodeToString(sum[:])
}

// ListHashes returns all hashes that a Redactor needs to find value. A phone number must be in E.164 format.
func ListHashes(kind, value string) []string {
	hashes := []string{ComputeHash(kind, value)}

	switch kind {
	case KindPhone:
		if number, err := phonenumbers.Parse(value, ""); err == nil {
			hashes = append(hashes, ComputeHash(kindNationalNumber, strconv.FormatUint(number.GetNationalNumber(), 10)))
		}
	case KindCompany, KindVATID:
		initial, _ := utf8.DecodeRuneInString(NormalizeName(value))
		hashes = append(hashes, ComputeHash(kindInitial, string(initial)), ComputeHash(kindMarker, ""))
	}

	return hashes
}

// NormalizeName returns the letters and digits of name in lowercase.
func NormalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}

		return -1
	}, name)
}

// Redactor replaces erased values with Placeholder. It is safe for concurrent use.
type Redactor struct {
	hashes   map[string]bool
	hasNames bool
}

// New returns a Redactor for the results of ListHashes.
func New(hashes []string) *Redactor {
	redactor := &Redactor{hashes: make(map[string]bool, len(hashes))}
	for _, hash := range hashes {
		redactor.hashes[hash] = true
	}

	redactor.hasNames = redactor.IsErased(kindMarker, "")
	return redactor
}

// IsEmpty reports whether nothing is erased.
func (r *Redactor) IsEmpty() bool { return len(r.hashes) == 0 }

// IsErased reports whether value as a whole is erased.
func (r *Redactor) IsErased(kind, value string) bool {
	return !r.IsEmpty() && r.hashes[ComputeHash(kind, value)]
}

// RedactText returns text without erased values. A JSON object or array stays valid, because only its strings change.
func (r *Redactor) RedactText(text string) string {
	if r.IsEmpty() {
		return text
	}

	isContainer := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	if isContainer && json.Valid([]byte(text)) {
		return jsonStringPattern.ReplaceAllStringFunc(text, r.redactJSONString)
	}

	text = r.redactEmails(text)
	text = r.redactNames(text)

	return r.redactPhones(text)
}

func (r *Redactor) redactJSONString(literal string) string {
	var text string
	if json.Unmarshal([]byte(literal), &text) != nil {
		return literal
	}

	redacted := r.RedactText(text)
	if redacted == text {
		return literal
	}

	encoded, _ := json.Marshal(redacted) // encoding a string cannot fail
	return string(encoded)
}
