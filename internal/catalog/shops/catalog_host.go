package shops

import (
	"context"
	"fmt"

	"github.com/shopwren/shopwren/internal/model"
)

// parseCatalogHost validates the catalog host of the shop named shopName. An empty input yields the zero value.
func parseCatalogHost(shopName, input string) (model.CatalogHost, error) {
	if input == "" {
		return model.CatalogHost{}, nil
	}

	host, err := model.ParseCatalogHost(input)
	if err != nil {
		return model.CatalogHost{}, err
	}

	if host.Name == shopName {
		return model.CatalogHost{}, fmt.Errorf("invalid catalog host: %q is the shop's own host", input)
	}

	return host, nil
}

func (s *Service) saveCatalogHost(ctx context.Context, shopName, input string) error {
	host, err := parseCatalogHost(shopName, input)
	if err != nil {
		return err
	}

	return s.catalog.SetCatalogHost(ctx, shopName, host)
}
