package htmldoc

import (
	"bytes"
	"testing"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// BenchmarkScanTags compares the tag scanner with html.Tokenizer, and both with parsing, on real product pages.
func BenchmarkScanTags(b *testing.B) {
	var pages [][]byte
	var totalBytes int64
	for _, name := range shareddata.Glob(b, "product-pages/*.gz") {
		page := shareddata.ReadFile(b, name)
		pages = append(pages, page)
		totalBytes += int64(len(page))
	}

	runBenchmark := func(name string, scan func(page []byte)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(totalBytes)

			for b.Loop() {
				for _, page := range pages {
					scan(page)
				}
			}
		})
	}

	runBenchmark("scanner", func(page []byte) { EstimateTreeBytes(page, "") })
	runBenchmark("html.Parse", func(page []byte) { _, _ = html.Parse(bytes.NewReader(page)) })

	runBenchmark("html.Tokenizer", func(page []byte) {
		tokenizer := html.NewTokenizer(bytes.NewReader(page))
		for tokenizer.Next() != html.ErrorToken {
			tokenizer.TagName()
		}
	})
}
