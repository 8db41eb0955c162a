package htmldoc

import (
	"strings"
	"testing"
)

func TestEstimateTreeBytesIsUpperBound(t *testing.T) {
	for prefix, repeated := range map[string]string{
		"":                                    "<p>x",
		"<p><b id=1><i><font a b>":            "<p>x",
		"<svg><style>":                        "<g>x</g>",
		"<svg><title><p><b id=1><b id=2><i>":  "<p>x",
		"<!-- a comment that ends oddly --!>": "<br>x",
	} {
		body := prefix + strings.Repeat(repeated, 200)
		var nodeCount int64
		for range parseDocument(t, body).Root.Descendants() {
			nodeCount++
		}

		const minNodeBytes = 104
		if size := EstimateTreeBytes([]byte(body), ""); size < nodeCount*minNodeBytes {
			t.Errorf("%q: got %d nodes, but an estimate of %d bytes", prefix, nodeCount, size)
		}
	}
}

func TestAttributeAndJSONLDLimitsAreEnforced(t *testing.T) {
	oversizedPage := strings.Repeat("<br"+strings.Repeat(" a", 1000)+">", maxAttributes/1000+1)
	if _, err := Parse([]byte(oversizedPage), "", nil); err == nil || !strings.Contains(err.Error(), "500000 attributes") {
		t.Errorf("got %v", err)
	}

	oversizedBlock := buildJSONLDScript(`{"@type":"Thing","name":"` + strings.Repeat("a", maxJSONLDBytes) + `"}`)

	data := parseDocument(t, oversizedBlock).ParseStructuredData()
	if len(data.Items) > 0 || len(data.Errors) != 1 || !strings.Contains(data.Errors[0].Error(), "2 MiB") {
		t.Errorf("got %d items and errors %v", len(data.Items), data.Errors)
	}
}
