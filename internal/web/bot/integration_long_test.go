//go:build long

package bot_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

// verifiersEnvVar names a directory with verify-signatures.mjs and the npm packages that its header comment lists.
const verifiersEnvVar = "SHOPWREN_TEST_VERIFIERS"

// downloadKeyDirectory saves the key directory as a verifier would fetch it now, and returns the path of the file.
func (f *fixture) downloadKeyDirectory() string {
	response, err := f.web.Client().Get("https://bot.example" + botauth.DirectoryPath)
	requireNoError(f.t, err)
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	requireNoError(f.t, err)

	path := filepath.Join(f.t.TempDir(), "directory.json")
	requireNoError(f.t, os.WriteFile(path, body, 0o600))

	return path
}

// The script verifies the string format with Cloudflare's web-bot-auth, and the dictionary format with
// http-message-signatures.
func TestThirdPartyVerifiersHandleKeyRotation(t *testing.T) {
	verifierDirectory := os.Getenv(verifiersEnvVar)
	if verifierDirectory == "" {
		t.Skipf("set %s to a directory with verify-signatures.mjs and its packages", verifiersEnvVar)
	}

	script := filepath.Join(verifierDirectory, "verify-signatures.mjs")

	for _, format := range []string{"string", "dictionary"} {
		t.Run(format, func(t *testing.T) {
			f := newFixture(t, fmt.Sprintf("bot.signature_agent = %q", format), fetchtest.DisableRateLimits)
			f.web.AddSite("bot.example", f.handler)

			assertVerifierOutput := func(step, keyFile string, request fakeweb.Request, sentAt time.Time, expectedPrefix string) {
				input, err := json.Marshal(map[string]any{"url": request.URL(), "headers": request.Header})
				requireNoError(t, err)

				command := exec.Command("node", script, keyFile, fmt.Sprint("--now=", sentAt.Unix()))
				command.Stdin = bytes.NewReader(input)

				output, _ := command.CombinedOutput() // the output shows any failure
				if !strings.HasPrefix(string(output), expectedPrefix) {
					t.Errorf("%s: got %q, expected prefix %q", step, output, expectedPrefix)
				}
			}

			verifyNewRequest := func(step, keyFile, expectedPrefix string) {
				request := f.crawlPath("/")
				assertVerifierOutput(step, keyFile, request, f.Store.DB.Now(), expectedPrefix)
			}

			accepted := "ok " + format
			unknownKey := "fail keyid"

			keysBeforeRotation := f.downloadKeyDirectory()
			firstRequest := f.crawlPath("/")
			firstSentAt := f.Store.DB.Now()
			assertVerifierOutput("before rotation", keysBeforeRotation, firstRequest, firstSentAt, accepted)

			requireNoError(t, f.NewBotIdentity().RotateKey(t.Context()))
			keysDuringRotation := f.downloadKeyDirectory()
			verifyNewRequest("new key announced", keysDuringRotation, accepted)

			f.advanceClock(botauth.DirectoryTTL - time.Hour)
			verifyNewRequest("oldest cacheable directory", keysBeforeRotation, accepted)

			f.advanceClock(2 * time.Hour)
			verifyNewRequest("new key active", f.downloadKeyDirectory(), accepted)
			verifyNewRequest("new key active, cached directory", keysDuringRotation, accepted)
			verifyNewRequest("new key active, expired directory", keysBeforeRotation, unknownKey)
			assertVerifierOutput("old key during overlap", f.downloadKeyDirectory(), firstRequest, firstSentAt, accepted)

			f.advanceClock(botauth.DirectoryTTL)
			verifyNewRequest("after rotation", f.downloadKeyDirectory(), accepted)
			assertVerifierOutput("old key after rotation", f.downloadKeyDirectory(), firstRequest, firstSentAt, unknownKey)
		})
	}
}

func TestBotPagesInBrowser(t *testing.T) {
	f := newFixture(t, botConfigTOML, fetchtest.DisableRateLimits)
	f.shopSite.SetRobots("User-agent: *\nDisallow: /products.json\nNoindex: /x\nUser-agent: Price_Finch-Check\nCrawl-delay: 5\nAllow: /")

	request := f.crawlPath("/tea")
	headers := strings.ReplaceAll(formatRawRequest(request), "\r", "")

	server := httptest.NewServer(f.handler)
	defer server.Close()

	browser := browsertest.Open(t, browsertest.Desktop)
	assertPage := func(name, selector, expected string) {
		text := browser.ReadText(selector)
		if !strings.Contains(text, expected) {
			t.Errorf("%s: got %q, expected it to contain %q", name, text, expected)
		}

		for _, viewport := range []browsertest.Viewport{browsertest.DarkPhone, browsertest.Desktop} {
			browser.SetViewport(viewport)
			browser.CheckAccessibility()
			browser.SaveScreenshot(name)
		}
	}

	browser.Navigate(server.URL + "/de/bot")
	assertPage("bot", "h1", "Der Crawler")

	browser.Navigate(server.URL + "/en/bot/verify")
	browsertest.Evaluate[string](browser, fmt.Sprintf("document.getElementById('request').value = %q", headers))
	browser.ClickAndWaitForNavigation("main button")
	assertPage("verify", "[role=status]", "Yes, that was us")

	browser.ClickAndWaitForNavigation(".tools [href$=robots]")
	browser.SendKeys("#site", "shop.example")
	browser.ClickAndWaitForNavigation("main button")
	assertPage("robots", ".job", "line 2")
}
