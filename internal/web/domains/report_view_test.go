package domains

import (
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
)

func TestRedirectTargetLinksToItsAssessment(t *testing.T) {
	f := newFixture(t)
	f.web.AddSite("old.example", fakeweb.RedirectToOrigin("https://"+market.LegitimateHost))

	f.expectResponse("POST /assess", "domain=old.example", 303)
	f.expectResponse("GET /domains/old.example", "", 200, `href="/en/domains/`+market.LegitimateHost+`"`, "!/domains/0x")
}
