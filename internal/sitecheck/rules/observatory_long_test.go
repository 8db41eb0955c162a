//go:build long

package rules

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// observatoryScript prints the results of all Observatory tests for each HTTPS port. Its HTTP port is a test server too.
const observatoryScript = `
import { retrieve } from "./src/retriever/retriever.js";
import { ALL_TESTS } from "./src/constants.js";
const [httpPort, ...ports] = process.argv.slice(1).map(Number), results = [];
for (const httpsPort of ports) {
  const seen = await retrieve("127.0.0.1", { httpPort, httpsPort });
  results.push(Object.fromEntries(ALL_TESTS.map((test) => test(seen)).map((out) => [out.constructor.name, out])));
}
console.log(JSON.stringify(results));`

var observatoryTestByRuleID = map[string]string{
	"hsts": "strict-transport-security", "csp": "content-security-policy", "frame_options": "x-frame-options",
	"content_type_options": "x-content-type-options", "referrer_policy": "referrer-policy", "cookies": "cookies",
}

func TestHeaderRulesMatchHTTPObservatory(t *testing.T) {
	directory := os.Getenv("SHOPWREN_TEST_OBSERVATORY")
	if directory == "" {
		t.Skip("set SHOPWREN_TEST_OBSERVATORY to the directory of the npm package @mdn/mdn-http-observatory")
	}

	// The package's install script would download the HSTS preload list, which contains no loopback address.
	if preload := filepath.Join(directory, "conf", "hsts-preload.json"); !fileExists(preload) {
		if err := os.WriteFile(preload, []byte("{}"), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	testCases := loadHeaderCases(t)
	agreementCount := 0
	for i, results := range runObservatory(t, directory, testCases) {
		for id, name := range observatoryTestByRuleID {
			finding := headerRules[id](newHomePage(testCases[i].header, testCases[i].headHTML))
			observatoryFinding := results[name]

			agrees := (finding.Status == Pass) == observatoryFinding.Pass
			expectAgreement := !testCases[i].differsFromObservatory || testCases[i].ruleID != id

			if observatoryFinding.Result == "" || agrees != expectAgreement {
				t.Errorf("%s\n%s: got %s and Observatory result %+v, expected agreement=%t", testCases[i].text, id, finding.Status, observatoryFinding, expectAgreement)
			} else if agrees {
				agreementCount++
			} else {
				t.Logf("%q: known difference, Observatory result is %s", testCases[i].text, observatoryFinding.Result)
			}
		}
	}

	t.Logf("%d header sets: %d of %d findings agree", len(testCases), agreementCount, len(testCases)*len(observatoryTestByRuleID))
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

type observatoryResult struct {
	Pass   bool
	Result string
}

func runObservatory(t *testing.T, directory string, testCases []headerCase) (results []map[string]observatoryResult) {
	registerServer := func(server *httptest.Server) string {
		t.Cleanup(server.Close)

		return fmt.Sprint(server.Listener.Addr().(*net.TCPAddr).Port)
	}

	httpPort := registerServer(httptest.NewServer(http.NotFoundHandler()))
	arguments := []string{"--input-type=module", "--eval", observatoryScript, httpPort}

	var certificateDER []byte
	for _, testCase := range testCases {
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			maps.Copy(w.Header(), testCase.header)
			fmt.Fprintf(w, "<!doctype html><html><head>%s</head><body>A shop</body></html>", testCase.headHTML)
		}))

		arguments = append(arguments, registerServer(server))
		certificateDER = server.Certificate().Raw
	}

	rootFile := filepath.Join(t.TempDir(), "root.pem")
	if err := os.WriteFile(rootFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificateDER}), 0o600); err != nil {
		t.Fatal(err)
	}

	node := exec.CommandContext(t.Context(), "node", arguments...)
	node.Dir = directory
	node.Env = []string{"NODE_EXTRA_CA_CERTS=" + rootFile} // excludes inherited proxy variables
	node.Stderr = t.Output()

	output, err := node.Output()
	if err != nil {
		t.Fatalf("run the Observatory: %v", err)
	}

	if err := json.Unmarshal(output, &results); err != nil {
		t.Fatalf("decode Observatory results: %v", err)
	}

	if len(results) != len(testCases) {
		t.Fatalf("got %d results, expected %d", len(results), len(testCases))
	}

	return results
}
