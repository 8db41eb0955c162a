package storefront

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
)

const (
	htmlContentType = "text/html; charset=utf-8"
	jsonContentType = "application/json; charset=utf-8"
	textContentType = "text/plain; charset=utf-8"
	xmlContentType  = "application/xml; charset=utf-8"

	// minCompressedBytes is the minimum body size that is compressed, as on real servers.
	minCompressedBytes = 1024
)

var gzipWriterPool = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// writeResponse writes body, compressed with gzip if the request accepts that encoding.
func writeResponse(w http.ResponseWriter, r *http.Request, status int, contentType string, body []byte) {
	if len(body) >= minCompressedBytes && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		var compressed bytes.Buffer
		gzipWriter := gzipWriterPool.Get().(*gzip.Writer)
		gzipWriter.Reset(&compressed)
		_, _ = gzipWriter.Write(body)
		_ = gzipWriter.Close()
		gzipWriterPool.Put(gzipWriter)

		body = compressed.Bytes()
		w.Header().Set("Content-Encoding", "gzip")
	}

	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

type jsonObject = map[string]any

// encodeJSON encodes value as Shopify and WooCommerce do, with escaped slashes.
func encodeJSON(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}

	return bytes.ReplaceAll(encoded, []byte("/"), []byte(`\/`))
}

func encodeJSONArray(items [][]byte) []byte {
	return fmt.Appendf(nil, "[%s]", bytes.Join(items, []byte(",")))
}

// getRequestOrigin returns the origin of r including the requested port, so that links work with and without a port map.
func getRequestOrigin(r *http.Request) string {
	if r.TLS == nil {
		return "http://" + r.Host
	}

	return "https://" + r.Host
}

func resolveURL(origin, link string) string {
	if strings.HasPrefix(link, "/") {
		return origin + link
	}

	return link
}

func parsePositiveParameter(query url.Values, name string, fallback int) int {
	if value, err := strconv.ParseInt(query.Get(name), 10, 32); err == nil && value > 0 {
		return int(value)
	}

	return fallback
}

// computePageBounds returns the index range of the 1-based page in a list of length items.
func computePageBounds(length, page, pageSize int) (start, end int) {
	return min(length, (page-1)*pageSize), min(length, page*pageSize)
}

func formatDecimal(hundredths int64) string {
	return fmt.Sprintf("%d.%02d", hundredths/100, hundredths%100)
}

var currencySymbols = map[string]string{"USD": "$", "GBP": "£", "EUR": "€"}

func getCurrencySymbol(currency string) string {
	if symbol, ok := currencySymbols[currency]; ok {
		return symbol
	}

	return currency
}

// FormatMoney formats an amount as the shop's pages display it.
func (i Info) FormatMoney(hundredths int64) string {
	if i.Language == "en" {
		return getCurrencySymbol(i.Currency) + formatDecimal(hundredths)
	}

	return strings.Replace(formatDecimal(hundredths), ".", ",", 1) + "\u00a0" + getCurrencySymbol(i.Currency)
}

// formatNumber returns an amount as a JSON number.
func formatNumber(hundredths int64) json.Number { return json.Number(formatDecimal(hundredths)) }

func writeJSON(w http.ResponseWriter, r *http.Request, status int, value any) {
	writeResponse(w, r, status, jsonContentType, encodeJSON(value))
}
