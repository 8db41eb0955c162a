package htmldoc_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

func FuzzFragmentPrefixIsPrefixOfWholeText(f *testing.F) {
	f.Add("<p>Caf&eacute; &amp; th&#233;  vert,&nbsp;250 g</p><script>a < b</script> <b>née</b> \xff à Lyon", uint8(0))
	f.Add("<table><tr><td>Fat per 100 g</td><td></td><td> <0.5 g &lt 1 &</td></tr></table><!-- a b --> end <a title='", uint8(2))

	f.Fuzz(func(t *testing.T, markup string, step uint8) {
		text := htmldoc.StripTags(markup)
		fragment := htmldoc.NewFragment(markup)

		for maxBytes := 0; maxBytes <= len(text); maxBytes += 1 + int(step) {
			if actual := fragment.ExtractPrefix(maxBytes); actual != text[:maxBytes] {
				t.Fatalf("ExtractPrefix(%d) = %q, expected %q", maxBytes, actual, text[:maxBytes])
			}
		}

		if actual := fragment.ExtractText(); actual != text || strings.Contains(text, "  ") {
			t.Errorf("ExtractText() = %q, expected %q with single spaces", actual, text)
		}
	})
}
