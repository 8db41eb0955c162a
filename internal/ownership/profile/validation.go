package profile

import (
	"net/mail"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nyaruka/phonenumbers"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
)

// normalizeValue validates a member's input for field and returns it in its stored form.
func (s *Service) normalizeValue(field extract.Field, input string) (string, error) {
	if !slices.Contains(extract.ListFields(), field) {
		return "", apperr.Invalid.Errorf("a profile has no such field; there are %v", extract.ListFields())
	}

	value := sanitizeValue(field, input)
	if value == "" {
		return "", apperr.Invalid.Errorf("the value is empty")
	}

	length := utf8.RuneCountInString(value)
	if length > field.MaxLength() {
		return "", apperr.Invalid.Errorf("the value has %d characters, and may have %d", length, field.MaxLength())
	}

	switch field {
	case extract.FieldLogo:
		return "", apperr.Invalid.Errorf("a logo is copied from your site, and cannot be typed")
	case extract.FieldFoundingYear:
		year, err := strconv.Atoi(value)
		if err != nil || len(value) != 4 || year < 1000 || year > s.clock.Now().Year() {
			return "", apperr.Invalid.Errorf("the founding year must have four digits, and cannot lie in the future")
		}
	case extract.FieldEmail:
		email, err := mail.ParseAddress(value)
		if err != nil || email.Address != value || strings.ContainsAny(value, "?&%") {
			return "", apperr.Invalid.Errorf("give an e-mail address such as info@shop.example")
		}
	case extract.FieldPhone:
		return normalizePhone(value)
	case extract.FieldOpeningHours:
		return normalizeHours(value)
	case extract.FieldSocialProfile:
		profileURL, err := url.Parse(value)
		if err != nil || !extract.IsHTTPURL(profileURL) {
			return "", apperr.Invalid.Errorf("give the profile's whole address, beginning with https://")
		}
	}

	return value, nil
}

func sanitizeValue(field extract.Field, input string) string {
	if field == extract.FieldDescription {
		return model.SanitizeParagraphs(input)
	}

	return model.SanitizeLine(input)
}

func normalizePhone(value string) (string, error) {
	number, err := phonenumbers.Parse(value, "")
	if err != nil || !phonenumbers.IsPossibleNumber(number) {
		return "", apperr.Invalid.Errorf("give the phone number with its country's prefix, such as +49 40 66969120")
	}

	return phonenumbers.Format(number, phonenumbers.E164), nil
}

// normalizeHours rejects a value that parses only in part, so that no input is dropped silently.
func normalizeHours(value string) (string, error) {
	hours, parsedParts := extract.ParseHours(value)

	remainder := value
	for _, part := range parsedParts {
		remainder = strings.ReplaceAll(remainder, part, "")
	}

	if hours == "" || extract.NormalizeValue(remainder) != "" {
		return "", apperr.Invalid.Errorf("give only days and times, such as: Mo-Fr 09:00-18:00; Sa 10:00-14:00")
	}

	return hours, nil
}
