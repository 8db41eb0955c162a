package platform_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/model"
)

func TestOversizedTextIsTruncated(t *testing.T) {
	longText := strings.Repeat("a", 1<<20)

	tags := make([]string, 300)
	for i := range tags {
		tags[i] = longText[:i+1]
	}

	if got := len(platform.SanitizeLine(longText)); got != 1000 {
		t.Errorf("line: got %d bytes, expected 1000", got)
	}

	if got := len(platform.SanitizeDescription(longText)); got != 512<<10 {
		t.Errorf("description: got %d bytes, expected 512 KiB", got)
	}

	if got := len(platform.SanitizeLines(tags)); got != 250 {
		t.Errorf("got %d tags, expected 250", got)
	}
}

func FuzzResolveHTTPURL(f *testing.F) {
	for _, seed := range []string{"https://a.test/b?c#d", "/p?q=a b\u202e", "javascript:x", "//u:p@a.test", "https://a.test/\x7f"} {
		f.Add(seed)
	}

	base := platformtest.MustParseURL("https://shop.test/")
	f.Fuzz(func(t *testing.T, link string) {
		got := platform.ResolveHTTPURL(base, link)
		isHTTP := strings.HasPrefix(got, "https://") || strings.HasPrefix(got, "http://")

		if got != "" && (!isHTTP || model.SanitizeLine(got) != got) {
			t.Errorf("link %q: got %q, expected a sanitized HTTP URL or an empty string", link, got)
		}
	})
}
