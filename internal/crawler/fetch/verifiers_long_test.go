//go:build long

package fetch_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

// verifiersEnvVar names a directory with verify-signatures.mjs and the npm packages that its header comment lists.
const verifiersEnvVar = "SHOPWREN_TEST_VERIFIERS"

func TestIndependentVerifiersAcceptRecordedRequests(t *testing.T) {
	verifierDirectory := os.Getenv(verifiersEnvVar)
	if verifierDirectory == "" {
		t.Skipf("set %s to a directory with verify-signatures.mjs and its packages", verifiersEnvVar)
	}

	withFixture(t, func(f *fixture) {
		f.addShop("a.example", fakeweb.WithHTTP())
		f.openSession(defaultPolicy.Catalog, "a.example").mustGet("http://a.example/string")

		dictionaryClient := f.newClient(func(options *fetch.Options) { options.SignatureFormat = botauth.DictionaryFormat })
		f.openInteractiveSession(dictionaryClient, defaultPolicy.Check, "a.example").mustGet("https://a.example/dictionary?x=1")

		keys, err := f.client.LoadKeys(f.Context())
		f.requireNoError(err)

		_, keyDirectory := botauth.BuildDirectory(keys.Published, "bot.example", time.Now())
		keyDirectoryFile := filepath.Join(f.TempDir(), "directory.json")
		f.requireNoError(os.WriteFile(keyDirectoryFile, keyDirectory, 0o600))

		var recordedRequests strings.Builder
		encoder := json.NewEncoder(&recordedRequests)

		for _, request := range f.web.Requests() {
			f.requireNoError(encoder.Encode(map[string]any{"url": request.URL(), "headers": request.Header}))
		}

		runVerifiers := func(input string) string {
			script := filepath.Join(verifierDirectory, "verify-signatures.mjs")
			command := exec.Command("node", script, keyDirectoryFile, fmt.Sprint("--now=", time.Now().Unix()))
			command.Stdin = strings.NewReader(input)
			output, _ := command.CombinedOutput() // the output shows any failure

			return string(output)
		}

		const expected = "ok string\nok string\nok dictionary\nok dictionary\n"

		got := runVerifiers(recordedRequests.String())
		if got != expected {
			f.Errorf("got output %q, expected %q", got, expected)
		}

		got = runVerifiers(strings.ReplaceAll(recordedRequests.String(), "//a.example", "//b.example"))
		if strings.Count(got, "fail") != 4 {
			f.Errorf("requests to another host: got output %q, expected 4 failures", got)
		}
	})
}
