package profile

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Profile holds the entries that an organization's members accepted.
type Profile struct {
	Domain  string
	entries []Entry
}

// BuildPagePath returns the path of a domain's public profile, without a language prefix.
func BuildPagePath(domain string) string { return "/profile/" + url.PathEscape(domain) }

// GetPublicProfile returns the possibly empty profile of domain, which may be in any spelling.
// It returns apperr.NotFound if the domain is unclaimed or opted out.
func (s *Service) GetPublicProfile(ctx context.Context, domain string) (Profile, error) {
	shopURL, err := model.ParseShopURL(domain)
	if err != nil {
		return Profile{}, newProfileNotFoundError()
	}

	_, err = s.store.GetOrganization(ctx, shopURL.Name)
	if errors.Is(err, db.ErrNotFound) {
		return Profile{}, newProfileNotFoundError()
	}

	if err != nil {
		return Profile{}, err
	}

	_, accepted, err := s.listEntries(ctx, shopURL.Name)
	if err != nil {
		return Profile{}, err
	}

	return Profile{Domain: shopURL.Name, entries: accepted}, nil
}

// newProfileNotFoundError does not reveal why the domain has no profile.
func newProfileNotFoundError() error {
	return apperr.NotFound.Errorf("this domain has no public profile")
}

// GetLogo returns the thumbnail of the accepted logo. Its media type is thumbnail.ContentType.
func (s *Service) GetLogo(ctx context.Context, domain string) ([]byte, error) {
	profile, err := s.GetPublicProfile(ctx, domain)
	if err != nil {
		return nil, err
	}

	logo := profile.findEntry(extract.FieldLogo)

	image, err := s.store.GetProfileImage(ctx, profile.Domain, logo.ID)
	if errors.Is(err, db.ErrNotFound) {
		return nil, apperr.NotFound.Errorf("this profile has no logo")
	}

	return image, err
}

// IsEmpty reports whether the profile has no entries.
func (p Profile) IsEmpty() bool { return len(p.entries) == 0 }

func (p Profile) findEntry(field extract.Field) Entry {
	for _, entry := range p.entries {
		if entry.Field == string(field) {
			return entry
		}
	}

	return Entry{}
}

// Value returns the first value of field, or "" if it has none.
func (p Profile) Value(field extract.Field) string { return p.findEntry(field).Value }

// Values returns all values of field. The result is never nil.
func (p Profile) Values(field extract.Field) []string {
	values := []string{}
	for _, entry := range p.entries {
		if entry.Field == string(field) {
			values = append(values, entry.Value)
		}
	}

	return values
}

// OpeningHours returns the opening hours in schema.org format, such as "Mo-Fr 09:00-18:00". The result is never nil.
func (p Profile) OpeningHours() []string {
	if hours := p.Value(extract.FieldOpeningHours); hours != "" {
		return strings.Split(hours, "; ")
	}

	return []string{}
}

// LogoPath returns the path at which this installation serves the logo, or "" if there is none.
func (p Profile) LogoPath() string {
	if logo := p.findEntry(extract.FieldLogo); logo.HasImage {
		return BuildPagePath(p.Domain) + "/logo?v=" + strconv.FormatInt(logo.ID, 10)
	}

	return ""
}

// BuildJSONLD returns the profile as a schema.org Organization. origin is the origin of this installation.
func (p Profile) BuildJSONLD(origin string) map[string]any {
	node := map[string]any{
		"@context":         "https://schema.org",
		"@type":            "Organization",
		"url":              "https://" + p.Domain + "/",
		"mainEntityOfPage": origin + BuildPagePath(p.Domain),
		"name":             p.Value(extract.FieldName),
		"legalName":        p.Value(extract.FieldLegalName),
		"description":      p.Value(extract.FieldDescription),
		"foundingDate":     p.Value(extract.FieldFoundingYear),
		"address":          p.Value(extract.FieldPostalAddress),
		"email":            p.Value(extract.FieldEmail),
		"telephone":        p.Value(extract.FieldPhone),
	}

	maps.DeleteFunc(node, func(_ string, value any) bool { return value == "" })

	if path := p.LogoPath(); path != "" {
		node["logo"] = origin + path
	}

	// LocalBusiness is the subtype of Organization that has the openingHours property.
	if hours := p.OpeningHours(); len(hours) > 0 {
		node["@type"] = "LocalBusiness"
		node["openingHours"] = hours
	}

	if socialURLs := p.Values(extract.FieldSocialProfile); len(socialURLs) > 0 {
		node["sameAs"] = socialURLs
	}

	services := buildOffers("Service", p.Values(extract.FieldService))
	products := buildOffers("Product", p.Values(extract.FieldProduct))

	if offers := slices.Concat(services, products); len(offers) > 0 {
		node["makesOffer"] = offers
	}

	return node
}

func buildOffers(itemType string, names []string) []any {
	var offers []any
	for _, name := range names {
		item := map[string]string{"@type": itemType, "name": name}
		offers = append(offers, map[string]any{"@type": "Offer", "itemOffered": item})
	}

	return offers
}
