//go:build long

package overview_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestOverviewInBrowser(t *testing.T) {
	installation := openInstallation(t)
	storetest.RequireNoError(t, installation.Statistics.Refresh(t.Context()))

	for _, viewport := range []browsertest.Viewport{browsertest.Desktop, browsertest.DarkPhone} {
		browser := installation.OpenOperatorBrowser(viewport, "/operator")
		browser.CheckAccessibility()
		browser.SaveScreenshot("operator-overview")
		browser.Click(".activity:last-child summary")

		if table := browser.ReadText(".activity:last-child table"); !strings.Contains(table, "12 May\t21") {
			t.Errorf("got the table %q, expected 21 clicks on 12 May", table)
		}

		browser.CheckAccessibility()
	}
}
