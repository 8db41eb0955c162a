package fakeweb

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// WithETags adds a weak ETag of the body to each successful response of handler, and honors If-None-Match.
// Like many proxies, it sends none of handler's headers with status 304.
func WithETags(handler http.Handler) http.Handler {
	return withValidator(handler, "ETag", "If-None-Match", func(_ *http.Request, digest [sha256.Size]byte) string {
		return fmt.Sprintf(`W/"%x"`, digest[:12])
	})
}

// WithConstantETag is WithETags for a faulty server, which has one ETag for all URLs and all versions.
func WithConstantETag(handler http.Handler) http.Handler {
	return WithVersionETag(handler, func() int { return 0 })
}

// WithVersionETag is WithETags for a handler whose body has a timestamp, so that the ETag is the result of getVersion.
func WithVersionETag(handler http.Handler, getVersion func() int) http.Handler {
	return withValidator(handler, "ETag", "If-None-Match", func(*http.Request, [sha256.Size]byte) string {
		return fmt.Sprintf(`W/"%d"`, getVersion())
	})
}

// WithLastModified is WithETags for Last-Modified and If-Modified-Since.
// A body counts as modified one second before it is first served.
func WithLastModified(handler http.Handler) http.Handler {
	type version struct {
		digest     [sha256.Size]byte
		modifiedAt time.Time
	}

	var mu sync.Mutex

	versionsByTarget := map[string]version{}

	return withValidator(handler, "Last-Modified", "If-Modified-Since", func(r *http.Request, digest [sha256.Size]byte) string {
		mu.Lock()
		defer mu.Unlock()

		target := r.URL.RequestURI()
		if versionsByTarget[target].digest != digest {
			versionsByTarget[target] = version{digest: digest, modifiedAt: time.Now().Add(-time.Second)}
		}

		return versionsByTarget[target].modifiedAt.UTC().Format(http.TimeFormat)
	})
}

func withValidator(
	handler http.Handler, responseHeader, requestHeader string, computeValidator func(*http.Request, [sha256.Size]byte) string,
) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, r)

		if response.Code == http.StatusOK || response.Code == http.StatusPartialContent {
			validator := computeValidator(r, sha256.Sum256(response.Body.Bytes()))
			response.Header().Set(responseHeader, validator)

			if r.Header.Get(requestHeader) == validator {
				w.Header().Set(responseHeader, validator)
				w.WriteHeader(http.StatusNotModified)

				return
			}
		}

		maps.Copy(w.Header(), response.Header())
		w.WriteHeader(response.Code)
		_, _ = w.Write(response.Body.Bytes())
	})
}
