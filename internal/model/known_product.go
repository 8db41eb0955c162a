package model

// KnownProduct is what a crawl needs of a stored product to detect that it is unchanged.
type KnownProduct struct {
	Fingerprint uint64 // 0 if the product must be treated as changed
	Number      uint32
	IsListed    bool
	IsWithheld  bool // its page requires a password, so it must not be stored again
}

// IsUnchanged reports whether a product with this fingerprint need not be decoded and stored.
func (p KnownProduct) IsUnchanged(fingerprint uint64) bool {
	if p.IsWithheld {
		return true
	}

	return p.IsListed && fingerprint != 0 && fingerprint == p.Fingerprint
}
