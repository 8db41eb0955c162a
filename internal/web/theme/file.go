// Package theme reads the operator's images and stylesheet, and derives a palette from the operator's colors.
package theme

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/shopwren/shopwren/internal/config"
)

const maxFileBytes = 2 << 20

// SVGContentType is that of the only accepted format that can contain scripts.
const SVGContentType = "image/svg+xml"

// contentTypeByExtension is also the allowlist of the files that a stylesheet or a text may publish.
var contentTypeByExtension = map[string]string{
	".svg":   SVGContentType,
	".png":   "image/png",
	".jpg":   "image/jpeg",
	".jpeg":  "image/jpeg",
	".gif":   "image/gif",
	".webp":  "image/webp",
	".avif":  "image/avif",
	".ico":   "image/x-icon",
	".woff2": "font/woff2",
	".woff":  "font/woff",
	".ttf":   "font/ttf",
	".otf":   "font/otf",
	".eot":   "application/vnd.ms-fontobject",
}

// File is a static file that pages refer to.
type File struct {
	Name        string // safe in a URL
	ContentType string
	Body        []byte
}

// PublishFunc serves a file, and returns its URL path.
type PublishFunc func(File) string

// ReadImage reads the image at path, and checks that it has an image format.
func ReadImage(path string) (File, error) {
	file, err := readFile(path)
	if err != nil {
		return File{}, err
	}

	if !hasImageSignature(file) {
		return File{}, fmt.Errorf("%s does not contain an image of the type that its extension names", path)
	}

	return file, nil
}

// readFile reads an image or a font. The result's Name does not disclose the name on disk.
func readFile(path string) (File, error) {
	extension := strings.ToLower(filepath.Ext(path))

	contentType, ok := contentTypeByExtension[extension]
	if !ok {
		extensions := slices.Sorted(maps.Keys(contentTypeByExtension))
		return File{}, fmt.Errorf("%s: expected an image or a font with one of the extensions %s", path, strings.Join(extensions, " "))
	}

	source, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer source.Close()

	body, err := io.ReadAll(io.LimitReader(source, maxFileBytes+1))
	if err != nil {
		return File{}, err
	}

	if len(body) > maxFileBytes {
		return File{}, fmt.Errorf("%s is larger than %d MiB", path, maxFileBytes>>20)
	}

	return File{Name: "file" + extension, ContentType: contentType, Body: body}, nil
}

// hasImageSignature accepts any raster format for another, because browsers detect it from the content.
func hasImageSignature(file File) bool {
	switch file.ContentType {
	case SVGContentType:
		return hasSVGRoot(file.Body)
	case "image/avif":
		return len(file.Body) > 4 && bytes.HasPrefix(file.Body[4:], []byte("ftyp"))
	default:
		return strings.HasPrefix(file.ContentType, "image/") && strings.HasPrefix(http.DetectContentType(file.Body), "image/")
	}
}

func hasSVGRoot(body []byte) bool {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict = false // editors declare entities, which the decoder does not read
	decoder.CharsetReader = charset.NewReaderLabel

	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}

		if element, ok := token.(xml.StartElement); ok {
			return element.Name.Local == "svg" && element.Name.Space != ""
		}
	}
}

// PublishReference publishes the file that reference names relative to directory, and returns its new URL.
// A reference that starts with a slash or a number sign is returned unchanged, and one to another host is an error.
func PublishReference(reference, directory string, publish PublishFunc) (string, error) {
	if config.IsLocalPath(reference) || strings.HasPrefix(reference, "#") {
		return reference, nil
	}

	parsed, err := url.Parse(reference)
	if err != nil || parsed.Scheme != "" || parsed.Host != "" {
		return "", fmt.Errorf("%.80q is not a relative path: pages load nothing from other hosts or data URLs, so save it as a file", reference)
	}

	file, err := readFile(filepath.Join(directory, filepath.FromSlash(parsed.Path)))
	if err != nil {
		return "", err
	}

	publishedURL := url.URL{Path: publish(file), Fragment: parsed.Fragment}

	return publishedURL.String(), nil
}
