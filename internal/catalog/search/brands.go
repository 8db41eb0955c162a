package search

import (
	"context"
	"slices"
)

// BrandResolver maps a spelling or an alias of a brand to the name under which its products are indexed.
type BrandResolver interface {
	ResolveBrand(ctx context.Context, spelling string) (string, error)
}

// addCanonicalBrands keeps the given spellings, because a product that is not matched yet is indexed under its own.
func (s *Searcher) addCanonicalBrands(ctx context.Context, query *Query) error {
	if s.BrandResolver == nil {
		return nil
	}

	brands := slices.Clone(query.Brands)

	for _, spelling := range query.Brands {
		name, err := s.BrandResolver.ResolveBrand(ctx, spelling)
		if err != nil {
			return err
		}

		if !slices.Contains(brands, name) {
			brands = append(brands, name)
		}
	}

	query.Brands = brands

	return nil
}
