// Package hostile provides handlers that simulate malformed, oversized and looping responses of real sites. Each
// handler is cheap for the server, and returns when the client disconnects.
package hostile

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
)

const (
	jsonContentType      = "application/json"
	xmlContentType       = "application/xml"
	mebibyte             = 1 << 20
	mebibytesPerGibibyte = 1024

	excessiveNestingDepth = 500_000
)

// getWhitespaceBlock returns 1 MiB of spaces, and deflate blocks that decompress to it at any position in a stream.
var getWhitespaceBlock = sync.OnceValues(func() (plain, compressed []byte) {
	plain = bytes.Repeat([]byte(" "), mebibyte)

	var blocks bytes.Buffer
	compressor, _ := flate.NewWriter(&blocks, flate.DefaultCompression)
	_, _ = compressor.Write(plain)
	_ = compressor.Flush()

	return plain, blocks.Bytes()
})

// GzipBomb sends a valid gzip stream that decompresses to mebibytes MiB of spaces, at a ratio of about 1000:1.
func GzipBomb(contentType string, mebibytes int) http.Handler {
	const (
		gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
		lastBlock  = "\x01\x00\x00\xff\xff"
	)

	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, gzipHeader)
		plain, compressed := getWhitespaceBlock()

		var checksum uint32
		for range mebibytes {
			if _, err := w.Write(compressed); err != nil {
				return
			}

			checksum = crc32.Update(checksum, crc32.IEEETable, plain)
		}

		_, _ = io.WriteString(w, lastBlock)
		_ = binary.Write(w, binary.LittleEndian, [2]uint32{checksum, uint32(mebibytes) * mebibyte})
	})
}

// InfiniteBody sends prefix, and then spaces until the client disconnects.
func InfiniteBody(contentType, prefix string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		plain, _ := getWhitespaceBlock()

		_, err := io.WriteString(w, prefix)
		for err == nil {
			_, err = w.Write(plain)
		}
	})
}

// SlowBody sends one space per interval until the client disconnects.
func SlowBody(contentType string, interval time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for {
			_, _ = io.WriteString(w, " ")
			_ = http.NewResponseController(w).Flush()

			select {
			case <-time.After(interval):
			case <-r.Context().Done():
				return
			}
		}
	})
}

// newNestedDocumentHandler streams a well-formed document with depth nesting levels, without holding it in memory.
func newNestedDocumentHandler(contentType, prefix, opening, closing, suffix string, depth int) http.Handler {
	const levelsPerWrite = 4096
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, prefix)

		for _, tag := range []string{opening, closing} {
			for remaining := depth; remaining > 0; remaining -= levelsPerWrite {
				_, _ = io.WriteString(w, strings.Repeat(tag, min(remaining, levelsPerWrite)))
			}
		}

		_, _ = io.WriteString(w, suffix)
	})
}

// DeepJSON serves a Shopify feed whose only product contains arrays nested depth levels deep.
func DeepJSON(depth int) http.Handler {
	return newNestedDocumentHandler(jsonContentType, `{"products":[{"id":1,"title":"Deep","extra":`, "[", "]", "}]}", depth)
}

// DeepHTML serves a page with elements nested depth levels deep.
func DeepHTML(depth int) http.Handler {
	return newNestedDocumentHandler("text/html", "<!doctype html><title>Deep</title>", "<div>", "</div>", "", depth)
}

// DeepXML serves a sitemap with elements nested depth levels deep.
func DeepXML(depth int) http.Handler {
	const rootTag = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	return newNestedDocumentHandler(xmlContentType, rootTag, "<url>", "</url>", "</urlset>", depth)
}

// HugeImage serves a PNG of a few bytes whose header declares a width and height of sidePixels.
func HugeImage(sidePixels uint32) http.Handler {
	const (
		pngSignature    = "\x89PNG\r\n\x1a\n"
		eightBitRGBA    = "\x08\x06\x00\x00\x00"
		zlibHeader      = "\x78\x9c"
		chunkTypeLength = 4
	)

	dimension := binary.BigEndian.AppendUint32(nil, sidePixels)
	chunks := [][]byte{
		slices.Concat([]byte("IHDR"), dimension, dimension, []byte(eightBitRGBA)),
		[]byte("IDAT" + zlibHeader),
		[]byte("IEND"),
	}

	encoded := []byte(pngSignature)
	for _, chunk := range chunks {
		encoded = binary.BigEndian.AppendUint32(encoded, uint32(len(chunk)-chunkTypeLength))
		encoded = append(encoded, chunk...)
		encoded = binary.BigEndian.AppendUint32(encoded, crc32.ChecksumIEEE(chunk))
	}

	return fakeweb.Content("image/png", string(encoded))
}
