package assess

import (
	"fmt"
	"net/url"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// outageGracePeriod is how long after its last successful fetch a page may be replaced by a placeholder, an unreadable
// page or a temporary redirect before that counts as a change. It exceeds the interval between two assessments of a shop.
const outageGracePeriod = 2 * week

func newMaintenanceError(pageURL *url.URL) *pageError {
	return &pageError{state: StateUnreachable, reason: fmt.Sprintf("%s shows a maintenance page", pageURL)}
}

func (s *assessmentSession) wasShopReadRecently() bool {
	return s.IsShop() && s.VisitedAt.Sub(s.ReadAt) < outageGracePeriod
}

// detectHomePageOutage returns a *pageError if document, whose facts are given, temporarily replaces the home page.
func (s *assessmentSession) detectHomePageOutage(document *htmldoc.Document, facts homepage.Facts) error {
	if homepage.IsMaintenancePage(document) {
		return newMaintenanceError(document.URL)
	}

	if facts.Kind == homepage.KindParked && s.wasShopReadRecently() && homepage.IsPlaceholderPage(document) {
		return &pageError{state: StateUnreachable, reason: fmt.Sprintf("%s shows a placeholder", document.URL)}
	}

	if facts.Kind == homepage.KindUnknown && s.wasShopReadRecently() {
		return &pageError{state: StateUnreachable, reason: facts.Evidence[0]}
	}

	return nil
}
