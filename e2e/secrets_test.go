//go:build long

package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
)

// secretMarker is part of every secret that the tests choose.
const secretMarker = "hushhush"

// secretsConfigFormat takes the SMTP port, a base URL, secretMarker and the webhook secret.
const secretsConfigFormat = `rate_limit = 0
mail = {host = "127.0.0.1", port = %[1]d, user = "wren", from = "alerts@prices.test"}
channel = [
	{name = "hook", webhook = "%[2]s/%[3]s", secret = %[4]q},
	{name = "phone", ntfy = "%[2]s/%[3]s", token = %[3]q},
	{name = "me", email = "me@prices.test"},
]
alert = [{name = "cheap", kind = "new"}]`

// captureOutput runs a command and returns its standard output and standard error, regardless of its exit status.
func (f *fixture) captureOutput(args ...string) string {
	p := f.start(args...)
	_ = p.Wait()

	return p.getCombinedOutput()
}

func (f *fixture) assertNoSecrets(output string, secrets ...string) {
	f.Helper()

	for line := range strings.Lines(output) {
		for _, secret := range secrets {
			if strings.Contains(line, secret) {
				f.Errorf("the output contains the secret %s: %.500s", secret, line)
			}
		}
	}
}

// captureServerOutput sends secrets to every route, and returns the response bodies, the metrics and the server's log.
func (f *fixture) captureServerOutput(domain, memberToken string) string {
	server, baseURL := f.startServer("--no-crawl")
	requestBodies := []string{
		"",
		"password=almost-" + secretMarker + "&token=" + memberToken + "x",
		`{"secret": "` + secretMarker + `"}`,
	}

	var output strings.Builder

	for _, route := range listRoutes(f.T, domain) {
		for _, requestBody := range requestBodies {
			_, body := f.sendRequest(route.method, baseURL+route.path, requestBody, "Authorization", "Bearer "+memberToken)
			output.WriteString(body)
		}
	}

	_, metrics := f.sendRequest(http.MethodGet, baseURL+"/metrics", "", "Authorization", "Bearer metrics-"+secretMarker)
	f.stop(server)

	return output.String() + metrics + server.stderr.String()
}

func TestOutputContainsNoSecrets(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	smtp := notifytest.StartServer(t)

	rejectingServer := httptest.NewServer(fakeweb.Status(http.StatusForbidden))
	defer rejectingServer.Close()

	webhookSecret := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("signing", 4)))

	f.setChildEnv("SHOPWREN_OPERATOR_PASSWORD", "operator-"+secretMarker)
	f.setChildEnv("SHOPWREN_METRICS_TOKEN", "metrics-"+secretMarker)
	f.setChildEnv("SHOPWREN_MAIL_PASSWORD", "wrong-"+secretMarker)
	f.setChildEnv("SHOPWREN_PUBLIC_URL", rejectingServer.URL)
	f.setConfig(fmt.Sprintf(secretsConfigFormat, smtp.Config.Port, rejectingServer.URL, secretMarker, webhookSecret))

	shopURL := f.addShopifySite("a.test", 3).URL()
	memberToken := f.claimDomain("a.test")

	output := f.captureOutput("crawl", shopURL)
	output += f.captureOutput("assess", shopURL)
	output += f.captureServerOutput("a.test", memberToken)

	for _, commandLine := range []string{
		"doctor", "channels list", "channels test hook", "channels test phone", "channels test me",
		"alerts send", "alerts list", "keys list", "owner list", "shops", "export offers", "export history",
		"domains review --export jsonl", "domains show a.test", "serve --help",
	} {
		output += f.captureOutput(strings.Fields(commandLine)...)
		output += f.captureOutput(strings.Fields(commandLine + " --json")...)
	}

	// These messages prove that the code that handles secrets has run.
	f.assertContains(output, "returned status 403", "Authentication failed", "shopwren_database_up 1", "a wrong operator password")

	application := openApp(t, f.resolvePath("data"))

	keys, err := application.Store.Crawler.GetOrCreateSigningKeys(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}

	seedPrefix := keys[0].Seed[:30] // a multiple of 3 bytes, so that its base64 form has no padding

	f.assertNoSecrets(output,
		secretMarker,
		webhookSecret,
		memberToken,
		hex.EncodeToString(seedPrefix),
		base64.StdEncoding.EncodeToString(seedPrefix),
		base64.URLEncoding.EncodeToString(seedPrefix))
}

func TestConfigErrorsContainNoSecrets(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.env = []string{"SHOPWREN_DATA=" + f.directory, "SHOPWREN_RESOLVER=" + f.web.DNS.Addr()}

	nonDatabaseServer := httptest.NewServer(http.NotFoundHandler())
	defer nonDatabaseServer.Close()

	replacer := strings.NewReplacer("SECRET", secretMarker, "HOST", nonDatabaseServer.Listener.Addr().String())

	for _, setting := range []string{
		`db = "postgres://wren:SECRET@HOST/shops"`,
		`db = "postgres://wren@HOST/shops?password=SECRET"`,
		`db = "postgres://wren:SECRET%zz@HOST/shops"`,
		`db = "mysql://wren:SECRET@HOST/shops"`,
		`db = "wren:SECRET@HOST"`,
		`db = "postgres://wren:SECRET@HOST/shops?sslmode=odd"`,
		`db = ["SECRET"]`,
		`operator_password = "SECRET"`,
		`operator_password = SECRET`,
		`metrics_token = "SECRET`,
		`operator_pasword = "SECRET"`,
		`mail.password = "SECRET"`,
		`public_url = "https://wren:SECRET@bot.example/x"`,
		`channel = [{name = "a", webhook = "ftp://HOST/SECRET"}]`,
		`channel = [{name = "a", webhook = "http://HOST/", secret = "SECRET"}]`,
		`channel = [{name = "a", ntfy = "http://HOST/%zzSECRET"}]`,
	} {
		configPath := f.writeFile("invalid.toml", replacer.Replace(setting))

		output := f.captureOutput("shops", "--config", configPath)
		output += f.captureOutput("doctor", "--config", configPath)

		if !strings.Contains(output, errorPrefix) {
			t.Errorf("%s: got %s, expected an error", setting, output)
		}

		f.assertNoSecrets(output, secretMarker)
	}
}
