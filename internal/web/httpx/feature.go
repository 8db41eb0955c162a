package httpx

import (
	"embed"
	"io/fs"
	"mime"
	"path"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/web/theme"
)

//go:embed layout.html parts pages messages assets
var baseFiles embed.FS

var baseMessages = locale.Register("site", baseFiles)

// Feature is a set of pages with its own templates, messages and assets.
type Feature struct {
	server        *Server
	files         fs.FS
	messages      *locale.Messages
	assetPaths    map[string]string // URL paths by file name
	templateCache sync.Map          // *template.Template by templateKey, parsed on first use
}

// NewFeature creates a feature from its embedded files and their message catalog.
func (s *Server) NewFeature(files fs.FS, messages *locale.Messages) *Feature {
	feature := &Feature{server: s, files: files, messages: messages.WithBase(baseMessages), assetPaths: map[string]string{}}
	for _, source := range []fs.FS{baseFiles, files} {
		for _, filePath := range must(fs.Glob(source, "assets/*")) {
			name := path.Base(filePath)
			file := theme.File{Name: name, ContentType: mime.TypeByExtension(path.Ext(name)), Body: must(fs.ReadFile(source, filePath))}
			feature.assetPaths[name] = s.addAsset(file)
		}
	}

	return feature
}

// HandlePage adds a route in every language. The pattern is a method and a path in the syntax of http.ServeMux.
// The form of a POST request is parsed before the handler runs.
func (f *Feature) HandlePage(pattern string, limits Limits, handle Handler) {
	page := route{server: f.server, pattern: pattern, limits: limits, feature: f, isPage: true, handle: handle}
	f.server.mux.Handle(pattern, page)
	f.server.patterns = append(f.server.patterns, pattern)

	for _, language := range f.server.languages {
		f.server.mux.Handle(strings.Replace(pattern, " /", " /"+language+"/", 1), page)
	}
}

// Handle is like Server.Handle, for a route that uses the feature's messages.
func (f *Feature) Handle(pattern string, limits Limits, handle Handler) {
	f.server.mux.Handle(pattern, route{server: f.server, pattern: pattern, limits: limits, feature: f, handle: handle})
	f.server.patterns = append(f.server.patterns, pattern)
}

// Patterns returns the patterns of all registered pages and routes, without language prefixes.
func (s *Server) Patterns() []string { return s.patterns }

// T translates one of this feature's messages into the language of r, which may be a request for another feature's page.
func (f *Feature) T(r *Request, id string, values ...any) string {
	return f.messages.Translator(r.Locale).Translate(id, values...)
}
