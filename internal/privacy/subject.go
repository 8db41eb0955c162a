package privacy

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/extract/legalnotice/vat"
	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/model"
)

// The kinds of subject.
const (
	KindDomain  = redact.KindDomain
	KindEmail   = redact.KindEmail
	KindPhone   = redact.KindPhone
	KindVATID   = redact.KindVATID
	KindCompany = redact.KindCompany
)

const phoneNumberCharacters = "+0123456789 ()/.-"

var (
	vatIDPattern      = regexp.MustCompile(`^[A-Z]{2,4}\d[A-Z]?\d{5}[0-9A-Z]{0,8}$`)
	hostSuffixPattern = regexp.MustCompile(`\.[a-z]{2,}/?$`)
)

// Subject is a domain, an email address, a phone number, a VAT ID or a company name about which data may be stored.
type Subject struct {
	Kind  string
	Value string // a shop name, a lowercase email address, a phone number in E.164 format, an uppercase VAT ID, or a company name
}

// ParseSubject detects the kind of input by its syntax and normalizes it. Its errors are apperr.Invalid.
func ParseSubject(input string) (Subject, error) {
	text := strings.ToLower(model.SanitizeLine(input))
	if strings.Contains(text, "@") && !strings.Contains(text, "/") {
		return Subject{Kind: KindEmail, Value: strings.TrimPrefix(text, "mailto:")}, nil
	}

	// A notice may state a malformed VAT ID, so only the general shape is required.
	if vatID := vat.Normalize(text); vatIDPattern.MatchString(vatID) && !hostSuffixPattern.MatchString(text) {
		return Subject{Kind: KindVATID, Value: vatID}, nil
	}

	shopURL, err := model.ParseShopURL(text)
	if err == nil {
		return Subject{Kind: KindDomain, Value: shopURL.Name}, nil
	}

	text = strings.TrimPrefix(text, "tel:")
	if strings.ContainsFunc(text, unicode.IsLetter) && !strings.Contains(text, "://") {
		return Subject{Kind: KindCompany, Value: model.SanitizeLine(input)}, nil
	}

	if text == "" || strings.Trim(text, phoneNumberCharacters) != "" {
		return Subject{}, apperr.Invalid.Errorf("%q is not a domain, an email address, a phone number, a VAT ID or a company name", input)
	}

	if digits, hasExitCode := strings.CutPrefix(text, "00"); hasExitCode {
		text = "+" + digits
	}

	number, err := phonenumbers.Parse(text, "")
	if err != nil {
		return Subject{}, apperr.Invalid.Errorf("phone number %q could be of any country: add its country code, such as +49", input)
	}

	return Subject{Kind: KindPhone, Value: phonenumbers.Format(number, phonenumbers.E164)}, nil
}

// isOperator reports whether the subject identifies the business that operates domains.
func (s Subject) isOperator() bool { return s.Kind == KindCompany || s.Kind == KindVATID }

func (s Subject) newRedactor() *redact.Redactor {
	return redact.New(redact.ListHashes(s.Kind, s.Value))
}
