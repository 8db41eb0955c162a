package httpx

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/cputime"
	"github.com/shopwren/shopwren/internal/web/theme"
)

// Options configure a Server. Only Config is required.
type Options struct {
	Config          *config.Config
	Log             *slog.Logger
	Now             func() time.Time
	OnRequestServed func(RequestStats) // called after each request
	Submissions     SubmissionStore    // without it, a repeated form runs its handler again
}

// RequestStats describes a completed request. It has the route's pattern and never the URL, which may contain a secret.
type RequestStats struct {
	Route    string
	Status   int
	Duration time.Duration
}

// Server is an http.Handler. All routes must be registered before it serves requests.
type Server struct {
	Options
	mux                   *http.ServeMux
	gzipHandler           http.Handler
	crossOriginProtection *http.CrossOriginProtection
	rateLimiter           *clientRateLimiter
	cpuBudget             *cpuBudget
	baseFeature           *Feature
	patterns              []string
	assets                map[string]theme.File
	languages             []string // of all sites
	menuLinkProviders     map[MenuPosition][]func(*Request) []Link
	hasPageByPrefix       map[string]func(*config.Site, string) bool
	siteLoaders           []func(*config.Site) error
	loadSitesOnce         func() error
	themes                map[string]*siteTheme // by collection name

	// FindRedirect, if set, returns the new URL for a request for the home page or a missing page, or "".
	FindRedirect func(*Request) string
}

// New returns a server with only assets and error pages. options.Config must have passed Validate.
func New(options Options) *Server {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	if options.Now == nil {
		options.Now = time.Now
	}

	s := &Server{
		Options:               options,
		languages:             options.Config.ListLanguages(),
		mux:                   http.NewServeMux(),
		crossOriginProtection: http.NewCrossOriginProtection(),
		rateLimiter:           newClientRateLimiter(options.Config),
		cpuBudget:             newCPUBudget(options.Config.RateLimit),
		assets:                map[string]theme.File{},
		hasPageByPrefix:       map[string]func(*config.Site, string) bool{},
		themes:                map[string]*siteTheme{},
		menuLinkProviders:     map[MenuPosition][]func(*Request) []Link{},
	}

	s.loadSitesOnce = sync.OnceValue(s.loadSites)

	wrapWithGzip := must(gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed)))
	s.gzipHandler = wrapWithGzip(s.mux)
	s.baseFeature = s.NewFeature(baseFiles, baseMessages)

	s.Handle("GET /assets/{name}", StaticLimits, s.serveAsset)
	s.mux.Handle(unmatchedPattern, route{
		server:  s,
		pattern: "unknown",
		limits:  ReadLimits,
		feature: s.baseFeature,
		isPage:  true,
		handle:  s.handleUnmatchedRoute,
	})

	return s
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}

	return value
}

// Handler writes a response, or returns an error for the server to write.
type Handler func(*Request) error

// Handle adds a route without a language prefix. The pattern has the syntax of http.ServeMux, and errors are sent as problem+json.
func (s *Server) Handle(pattern string, limits Limits, handle Handler) {
	s.baseFeature.Handle(pattern, limits, handle)
}

// HandlePage is like Feature.HandlePage, for a route that renders only error pages.
func (s *Server) HandlePage(pattern string, limits Limits, handle Handler) {
	s.baseFeature.HandlePage(pattern, limits, handle)
}

const contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"font-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.LoadSites(); err != nil {
		s.Log.ErrorContext(r.Context(), "loading the sites failed", "error", err)
		http.Error(w, http.StatusText(http.StatusInternalServerError), http.StatusInternalServerError)

		return
	}

	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "strict-origin-when-cross-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")

	if isCORSAllowed(r) {
		header.Set("Access-Control-Allow-Origin", "*")
		header.Set("Access-Control-Expose-Headers", "Retry-After")
	}

	s.gzipHandler.ServeHTTP(w, r)
}

// isCORSAllowed reports whether scripts of other origins may read the response. This exposes nothing private: under "*" a
// browser hides responses to requests with cookies, and it sends a bearer token only after a preflight, which is rejected.
func isCORSAllowed(r *http.Request) bool {
	return r.Method == http.MethodGet && (strings.HasPrefix(r.URL.Path, "/api/") || r.URL.Path == "/openapi.json")
}

func (s *Server) handleUnmatchedRoute(r *Request) error {
	if strings.HasPrefix(r.URL.Path, "/api/") || r.Method != http.MethodGet && r.Method != http.MethodHead {
		r.isPage = false
	}

	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		probe := &http.Request{Method: method, Host: r.Host, URL: r.URL}
		if _, pattern := s.mux.Handler(probe); pattern != unmatchedPattern {
			allowed = append(allowed, method)
		}
	}

	if len(allowed) == 0 {
		return apperr.NotFound
	}

	r.Writer.Header().Set("Allow", strings.Join(allowed, ", "))
	return &Problem{Status: http.StatusMethodNotAllowed, Detail: "this address takes only " + strings.Join(allowed, ", ")}
}

type route struct {
	server  *Server
	pattern string
	limits  Limits
	feature *Feature
	isPage  bool
	handle  Handler
}

func (rt route) ServeHTTP(w http.ResponseWriter, httpRequest *http.Request) {
	startedAt := time.Now()
	s := rt.server
	ctx, cancel := context.WithTimeout(httpRequest.Context(), rt.limits.Timeout)
	defer cancel()

	r := &Request{
		Request:      httpRequest,
		Site:         s.Config.ResolveSiteByHost(httpRequest.Host),
		server:       s,
		routePattern: rt.pattern,
		feature:      rt.feature,
		isPage:       rt.isPage,
		recorder:     statusRecorder{ResponseWriter: w},
	}

	cpuRecorder := r.newCPURecorder(rt.limits)
	ctx = cputime.WithRecorder(ctx, cpuRecorder)
	ctx = context.WithValue(ctx, requestContextKey{}, r)

	r.Request = httpRequest.WithContext(ctx)
	r.Writer = &r.recorder

	if r.IsSecure() {
		w.Header().Set("Strict-Transport-Security", "max-age=31536000")
	}

	var err error
	cpuRecorder.Measure(func() {
		err = apperr.RunWithRecover(func() error { return r.redirectIfMoved(rt.dispatch(r)) })
	})

	isTruncated := err != nil && r.recorder.status != 0

	if err != nil {
		problem := s.ResolveProblem(r.Context(), err)
		if !isTruncated && !r.sendFormPageWithError(httpRequest.Context(), err, problem) {
			r.writeProblem(problem)
		}
	}

	stats := RequestStats{Route: rt.pattern, Status: cmp.Or(r.recorder.status, http.StatusOK), Duration: time.Since(startedAt)}
	s.Log.DebugContext(ctx, "request", "route", stats.Route, "status", stats.Status, "duration", stats.Duration)

	if s.OnRequestServed != nil {
		s.OnRequestServed(stats)
	}

	if isTruncated {
		panic(http.ErrAbortHandler) // closes the connection, so that the client detects the truncated response
	}
}

func (rt route) dispatch(r *Request) error {
	isLanguageOffered := r.resolveLocale()
	if r.isPage {
		r.SetMarketUnits(r.selectUnitMarket())
	}

	// enforce sets the connection's deadlines, so it must run for a rate-limited request too.
	rateLimitErr := r.ConsumeRateLimit(rt.limits)
	sizeErr := rt.limits.enforce(r)

	if sizeErr != nil {
		return cmp.Or(rateLimitErr, sizeErr)
	}

	if err := rt.server.crossOriginProtection.Check(r.Request); err != nil {
		return apperr.Forbidden.Errorf("this request came from another site; open the form on this site and send it from there")
	}

	if !isLanguageOffered {
		return apperr.NotFound
	}

	// A small form is read despite the rate limit, so that its text can be shown again.
	if rateLimitErr != nil && (r.ContentLength < 0 || r.ContentLength > FormLimits.MaxBodyBytes) {
		return rateLimitErr
	}

	var formErr error
	if r.isPage && r.Method == http.MethodPost {
		formErr = r.parseForm(rt.limits)
	}

	if err := cmp.Or(rateLimitErr, formErr); err != nil {
		return err
	}

	// Some former sites have their pages at URLs such as /?p=1.
	if r.path == "/" && r.findRedirect() != "" {
		return apperr.NotFound
	}

	if r.isBrowserForm() && !rt.limits.IsStateless && rt.server.Submissions != nil {
		return r.handleOnce(rt.handle, rt.limits.Timeout)
	}

	return rt.handle(r)
}

// statusRecorder records the status of a response.
type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *statusRecorder) Write(body []byte) (int, error) {
	r.status = cmp.Or(r.status, http.StatusOK)
	return r.ResponseWriter.Write(body)
}

func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
