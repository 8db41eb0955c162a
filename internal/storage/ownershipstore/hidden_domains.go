package ownershipstore

import (
	"context"
	"fmt"

	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// HiddenDomains are two sets of domain names. A domain can be in both.
type HiddenDomains struct {
	OptedOut, Erased map[string]bool
}

// Contains reports whether a domain is opted out or erased.
func (h HiddenDomains) Contains(domain string) bool { return h.OptedOut[domain] || h.Erased[domain] }

// ListHiddenDomains is IsOptedOut and IsDomainErased for many domains, with one query.
func (r *Repository) ListHiddenDomains(ctx context.Context, domains []string) (HiddenDomains, error) {
	const query = `SELECT 'opt_out', shop FROM opt_outs WHERE shop {in texts}
		UNION ALL SELECT 'site_opt_out', shop FROM opt_outs WHERE shop {in texts} AND covers_subdomains = 1
		UNION ALL SELECT 'opt_in', shop FROM opt_ins WHERE shop {in texts}
		UNION ALL SELECT 'erasure', hash FROM suppressed_indicators WHERE hash {in texts}`

	hidden := HiddenDomains{OptedOut: map[string]bool{}, Erased: map[string]bool{}}
	if len(domains) == 0 {
		return hidden, nil
	}

	sites := make([]string, len(domains))
	hashes := make([]string, len(domains))

	for i, domain := range domains {
		sites[i] = model.DeriveSite(domain)
		hashes[i] = redact.ComputeHash(redact.KindDomain, domain)
	}

	isFound := map[[2]string]bool{}
	domainList := db.EncodeList(r.db.Session, domains)

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var kind, key string
		err := row.Scan(&kind, &key)
		isFound[[2]string{kind, key}] = true

		return err
	}, query, domainList, db.EncodeList(r.db.Session, sites), domainList, db.EncodeList(r.db.Session, hashes))
	if err != nil {
		return HiddenDomains{}, fmt.Errorf("look up opt-outs and erasures of %d domains: %w", len(domains), err)
	}

	for i, domain := range domains {
		isCovered := isFound[[2]string{"opt_out", domain}] || isFound[[2]string{"site_opt_out", sites[i]}]
		hidden.OptedOut[domain] = isCovered && !isFound[[2]string{"opt_in", domain}]
		hidden.Erased[domain] = isFound[[2]string{"erasure", hashes[i]}]
	}

	return hidden, nil
}
