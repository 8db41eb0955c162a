//go:build long

package webtest

import (
	"net/http/httptest"

	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

// OpenOperatorBrowser serves the installation on loopback, requests path in a browser, and signs in as the operator.
func (i *Installation) OpenOperatorBrowser(viewport browsertest.Viewport, path string) *browsertest.Browser {
	i.t.Helper()
	i.EnableOperator()

	server := httptest.NewServer(i.Handler)
	i.t.Cleanup(server.Close)

	browser := browsertest.Open(i.t, viewport)
	browser.Navigate(server.URL + path)
	browser.SendKeys("[name=password]", OperatorPassword)
	browser.ClickAndWaitForNavigation("main button")

	return browser
}
