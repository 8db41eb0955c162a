package htmldoc

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

const (
	maxSitemapDepth  = 32
	maxURLBytes      = 2048 // from the sitemaps protocol
	maxXMLTokenBytes = 1 << 20
)

// ErrNotSitemap is returned for a body of another type, such as an error page.
var ErrNotSitemap = errors.New("not a sitemap: no urlset, sitemapindex, feed or list of URLs")

// SitemapEntry is a URL that a sitemap lists.
type SitemapEntry struct {
	URL        string    // as written, not validated
	ModifiedAt time.Time // zero if absent
	IsSitemap  bool      // the entry is from an index, and refers to another sitemap
	IsInFeed   bool      // the entry is from a feed, which lists only recent pages
}

// ParseSitemap yields the entries of a urlset, an index, an RSS or Atom feed or a plain list of URLs, gzipped or not.
// An error is yielded last, after the entries that precede it.
func ParseSitemap(body []byte) iter.Seq2[SitemapEntry, error] {
	return func(yield func(SitemapEntry, error) bool) {
		if err := readSitemap(body, func(entry SitemapEntry) bool { return yield(entry, nil) }); err != nil {
			yield(SitemapEntry{}, err)
		}
	}
}

func readSitemap(body []byte, yield func(SitemapEntry) bool) error {
	var source io.Reader = bytes.NewReader(body)
	if bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		decompressed, err := gzip.NewReader(source)
		if err != nil {
			return fmt.Errorf("decompress the sitemap: %w", err)
		}

		source = decompressed
	}

	text := bufio.NewReader(transform.NewReader(&sizeLimitedReader{source: source}, unicode.BOMOverride(transform.Nop)))
	if start, _ := text.Peek(512); bytes.HasPrefix(bytes.TrimSpace(start), []byte("http")) {
		return readURLList(text, yield)
	}

	return readXMLSitemap(text, yield)
}

type sizeLimitedReader struct {
	source    io.Reader
	bytesRead int64
}

func (r *sizeLimitedReader) Read(buffer []byte) (int, error) {
	length, err := r.source.Read(buffer)
	r.bytesRead += int64(length)
	if r.bytesRead > policy.Sitemap.MaxBytes {
		return 0, fmt.Errorf("it decompresses to more than %d MiB", policy.Sitemap.MaxBytes>>20)
	}

	return length, err
}

func readURLList(text io.Reader, yield func(SitemapEntry) bool) error {
	lines := bufio.NewScanner(text)
	for lines.Scan() {
		entryURL := strings.TrimSpace(lines.Text())
		if strings.HasPrefix(entryURL, "http") && len(entryURL) <= maxURLBytes && !yield(SitemapEntry{URL: entryURL}) {
			return nil
		}
	}

	if err := lines.Err(); err != nil {
		return fmt.Errorf("read the sitemap: %w", err)
	}

	return nil
}

// tokenLimitedReader rejects a token over maxXMLTokenBytes, since xml.Decoder buffers each token whole.
type tokenLimitedReader struct {
	*bufio.Reader
	tokenBytes int
}

func (r *tokenLimitedReader) ReadByte() (byte, error) {
	r.tokenBytes++
	if r.tokenBytes > maxXMLTokenBytes {
		return 0, fmt.Errorf("a tag or text is longer than %d MiB", maxXMLTokenBytes>>20)
	}

	return r.Reader.ReadByte()
}

func readXMLSitemap(text *bufio.Reader, yield func(SitemapEntry) bool) error {
	tokens := &tokenLimitedReader{Reader: text}
	decoder := xml.NewDecoder(tokens)
	decoder.Strict = false // an unescaped & in a URL is common

	decoder.CharsetReader = func(label string, _ io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") {
			return tokens, nil // already decoded according to the byte order mark
		}

		decoded, err := charset.NewReaderLabel(label, tokens.Reader)
		tokens.Reader = bufio.NewReader(decoded)

		return tokens, err
	}

	var parser sitemapParser
	for {
		tokens.tokenBytes = 0
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return parser.buildEOFError()
		}

		if err != nil {
			return fmt.Errorf("read the sitemap: %w", err)
		}

		switch token := token.(type) {
		case xml.StartElement:
			if err := parser.handleStartElement(token); err != nil {
				return err
			}
		case xml.CharData:
			parser.handleCharData(token)
		case xml.EndElement:
			entry := parser.handleEndElement()
			isStopped := entry.URL != "" && !yield(entry)
			if isStopped || parser.depth == 0 {
				return nil
			}
		}
	}
}

// entryDepths maps each root element that the sitemaps protocol allows to the depth of its entries.
var entryDepths = map[string]int{"urlset": 2, "sitemapindex": 2, "feed": 2, "rss": 3}

// sitemapParser tracks the three levels of a sitemap: the root, an entry and its fields.
type sitemapParser struct {
	root, field       xml.Name
	depth, entryDepth int
	text              []byte
	entry             SitemapEntry
}

func (p *sitemapParser) handleStartElement(element xml.StartElement) error {
	name := element.Name
	p.depth++

	switch {
	case p.depth == 1 && entryDepths[name.Local] == 0:
		return ErrNotSitemap
	case p.depth == 1:
		p.root = name
		p.entryDepth = entryDepths[name.Local]
	case p.depth == p.entryDepth:
		p.entry = SitemapEntry{IsSitemap: name.Local == "sitemap", IsInFeed: name.Local == "item" || name.Local == "entry"}
	case p.depth == p.entryDepth+1:
		p.field = name
		p.text = append(p.text[:0], extractAtomLinkURL(element)...)
	case p.depth > maxSitemapDepth:
		return fmt.Errorf("the sitemap is nested more than %d elements deep", maxSitemapDepth)
	}

	return nil
}

// extractAtomLinkURL returns the page URL of an Atom link, or "" for a link with another relation, such as comments.
func extractAtomLinkURL(link xml.StartElement) string {
	var target string
	for _, attribute := range link.Attr {
		if attribute.Name.Local == "rel" && attribute.Value != "alternate" {
			return ""
		}

		if attribute.Name.Local == "href" {
			target = attribute.Value
		}
	}

	return target
}

func (p *sitemapParser) handleCharData(text []byte) {
	if p.depth == p.entryDepth+1 && len(p.text) <= maxURLBytes {
		p.text = append(p.text, bytes.TrimSpace(text)...)
	}
}

// handleEndElement returns the entry that an end tag completes, or the zero value.
func (p *sitemapParser) handleEndElement() SitemapEntry {
	p.depth--
	switch {
	case p.depth+1 == p.entryDepth:
		return p.entry
	case p.depth != p.entryDepth, p.field.Space != p.root.Space, len(p.text) > maxURLBytes:
	case p.field.Local == "loc", p.field.Local == "link" && p.entry.IsInFeed && p.entry.URL == "":
		p.entry.URL = string(p.text)
	case p.field.Local == "lastmod":
		p.entry.ModifiedAt = parseLastModified(string(p.text))
	}

	return SitemapEntry{}
}

func (p *sitemapParser) buildEOFError() error {
	if p.root.Local == "" {
		return ErrNotSitemap
	}

	return fmt.Errorf("the sitemap is truncated before </%s>", p.root.Local)
}

// lastModifiedLayouts are the W3C datetime formats, and those that databases print.
var lastModifiedLayouts = []string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01", "2006",
}

func parseLastModified(text string) time.Time {
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range lastModifiedLayouts {
		if modified, err := time.Parse(layout, text); err == nil {
			return modified.UTC()
		}
	}

	return time.Time{}
}
