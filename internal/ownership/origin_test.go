package ownership_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestOrganizationOriginFollowsLatestClaim(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		service := ownership.NewOperatorService(store.Ownership)

		for claimedURL, expected := range map[string]string{
			"a.test":                  "https://a.test",
			"http://WWW.a.test/about": "https://www.a.test",
			"http://a.test:8080":      "http://a.test:8080",
		} {
			if _, err := service.Claim(t.Context(), claimedURL, ""); err != nil {
				t.Fatal(err)
			}

			organization, err := store.Ownership.GetOrganization(t.Context(), "a.test")
			if organization.Origin != expected {
				t.Errorf("%s: got origin %q (error %v), expected %q", claimedURL, organization.Origin, err, expected)
			}
		}
	})
}
