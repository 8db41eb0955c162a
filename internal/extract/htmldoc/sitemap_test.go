package htmldoc

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"time"
)

func compressGzip(text string) string {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()

	return compressed.String()
}

func formatSitemapEntries(body string) string {
	var parts []string
	for entry, err := range ParseSitemap([]byte(body)) {
		if err != nil {
			parts = append(parts, err.Error())
			continue
		}

		parts = append(parts, fmt.Sprint(entry.URL, " ", entry.ModifiedAt.Format(time.DateTime), " ", entry.IsSitemap))
	}

	return strings.Join(parts, "; ")
}

const urlsetFixture = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc> https://a.example/é?a=1&amp;b=2&c </loc>
	<image:image><image:loc>https://a.example/1.jpg</image:loc></image:image><lastmod>2026-03-04T05:06+01:00</lastmod></url></urlset>`

const expectedURLSetEntry = "https://a.example/é?a=1&b=2&c 2026-03-04 04:06:00 false"

var sitemapCases = map[string]string{
	urlsetFixture:               expectedURLSetEntry,
	compressGzip(urlsetFixture): expectedURLSetEntry,
	"\uFEFF\n" + `<?xml version="1.0" encoding="UTF-8"?><?xml-stylesheet href="s.xsl"?>` + urlsetFixture + "<p>cached":                                expectedURLSetEntry,
	`<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.Replace(urlsetFixture, "é", "\xe9", 1):                                                    expectedURLSetEntry,
	`<s:sitemapindex><s:sitemap><s:loc><![CDATA[/1.xml]]></s:loc><s:lastmod>2026-03-04</s:lastmod></s:sitemap></s:sitemapindex>`:                      "/1.xml 2026-03-04 00:00:00 true",
	"https://a.example/1\r\n\r\nhttps://a.example/2":                                                                                                  "https://a.example/1 0001-01-01 00:00:00 false; https://a.example/2 0001-01-01 00:00:00 false",
	`<rss><channel><link>/</link><image><link>/</link></image><item><title>A</title><atom:link href="/a.rss"/><link>/a</link></item></channel></rss>`: "/a 0001-01-01 00:00:00 false",
	`<feed><link href="/"/><entry><link href="/a/comments" rel="replies"/><link href="/a"/></entry></feed>`:                                           "/a 0001-01-01 00:00:00 false",
	"<urlset/>": "",
	strings.TrimSuffix(urlsetFixture, "</urlset>"): expectedURLSetEntry + "; the sitemap is truncated before </urlset>",
	"<!DOCTYPE html><html><p>Not found":            ErrNotSitemap.Error(),
	"":                                             ErrNotSitemap.Error(),
	"<urlset>" + strings.Repeat("<a>", 100):        "the sitemap is nested more than 32 elements deep",
}

func TestParseSitemap(t *testing.T) {
	for body, expected := range sitemapCases {
		if got := formatSitemapEntries(body); got != expected {
			t.Errorf("%.60q: got %q, expected %q", body, got, expected)
		}
	}
}

func TestSitemapDecompressionBombsAreRejected(t *testing.T) {
	megabyte := compressGzip(strings.Repeat(strings.Repeat(" ", 1<<15-1)+"\n", 32))
	for cause, body := range map[string]string{
		"more than 50 MiB":  compressGzip("https://a.example/\n") + strings.Repeat(megabyte, 51),
		"longer than 1 MiB": compressGzip("<urlset><url><loc>") + strings.Repeat(megabyte, 51),
	} {
		if got := formatSitemapEntries(body); !strings.Contains(got, cause) {
			t.Errorf("got %q, expected %q", got, cause)
		}
	}
}

func FuzzParseSitemap(f *testing.F) {
	for body := range sitemapCases {
		f.Add([]byte(body))
	}

	f.Fuzz(func(t *testing.T, body []byte) {
		for entry, err := range ParseSitemap(body) {
			if (entry.URL == "") == (err == nil) || len(entry.URL) > maxURLBytes {
				t.Errorf("got %+v with %v", entry, err)
			}
		}
	})
}
