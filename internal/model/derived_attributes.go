package model

import "cmp"

// DerivedAttributes are canonical English values in lower case, such as "strawberry cream" or "whole bean".
// An empty value is unknown. The JSON names are a storage format.
type DerivedAttributes struct {
	Flavor    string `json:"flavor,omitempty"`
	Origin    string `json:"origin,omitempty"` // a country
	Roast     string `json:"roast,omitempty"`
	Process   string `json:"process,omitempty"`
	Grind     string `json:"grind,omitempty"`
	IsIsolate bool   `json:"isolate,omitempty"`
}

// WithDefaults returns a with its unknown values taken from defaults.
func (a DerivedAttributes) WithDefaults(defaults DerivedAttributes) DerivedAttributes {
	return DerivedAttributes{
		Flavor:    cmp.Or(a.Flavor, defaults.Flavor),
		Origin:    cmp.Or(a.Origin, defaults.Origin),
		Roast:     cmp.Or(a.Roast, defaults.Roast),
		Process:   cmp.Or(a.Process, defaults.Process),
		Grind:     cmp.Or(a.Grind, defaults.Grind),
		IsIsolate: a.IsIsolate || defaults.IsIsolate,
	}
}

// ResolveAttributes returns the attributes of offer, including those that all variants of the product share.
func (f *Facts) ResolveAttributes(offer *Offer) DerivedAttributes {
	return offer.Facts.Attributes.WithDefaults(f.SharedAttributes)
}

// AttributesRecord is the published form of [DerivedAttributes].
type AttributesRecord struct {
	Flavor  *string `json:"flavor" parquet:"flavor"`
	Origin  *string `json:"origin" parquet:"origin"`
	Roast   *string `json:"roast" parquet:"roast"`
	Process *string `json:"process" parquet:"process"`
	Grind   *string `json:"grind" parquet:"grind"`
	Isolate *bool   `json:"isolate" parquet:"isolate" doc:"True for a protein isolate, else null."`
}

// Record returns the published form of the attributes.
func (a DerivedAttributes) Record() AttributesRecord {
	return AttributesRecord{
		Flavor:  NilIfZero(a.Flavor),
		Origin:  NilIfZero(a.Origin),
		Roast:   NilIfZero(a.Roast),
		Process: NilIfZero(a.Process),
		Grind:   NilIfZero(a.Grind),
		Isolate: NilIfZero(a.IsIsolate),
	}
}
