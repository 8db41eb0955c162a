package httpx

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"strconv"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
)

// Problem is the client-facing description of an error (RFC 9457).
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail,omitempty"`

	retryAfterSeconds int
	isLocalized       bool // Detail is in the request's language
}

func (p *Problem) Error() string { return cmp.Or(p.Detail, p.Title) }

// Header returns the response headers for the problem.
func (p *Problem) Header() http.Header {
	header := http.Header{"Cache-Control": {"no-store"}}
	if p.retryAfterSeconds > 0 {
		header.Set("Retry-After", strconv.Itoa(p.retryAfterSeconds))
	}

	if p.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}

	return header
}

var statusByErrorKind = map[apperr.Kind]int{
	apperr.Invalid:          http.StatusBadRequest,
	apperr.Unauthorized:     http.StatusUnauthorized,
	apperr.Forbidden:        http.StatusForbidden,
	apperr.NotFound:         http.StatusNotFound,
	apperr.Conflict:         http.StatusConflict,
	apperr.FailedDependency: http.StatusUnprocessableEntity,
	apperr.RateLimited:      http.StatusTooManyRequests,
	apperr.Unavailable:      http.StatusServiceUnavailable,
}

// ResolveProblem converts err to a Problem. It logs err if it is an internal server error.
func (s *Server) ResolveProblem(ctx context.Context, err error) *Problem {
	problem := classifyError(err)
	problem.Title = http.StatusText(problem.Status)

	if problem.Status == http.StatusInternalServerError {
		route := "none"
		if r := RequestFromContext(ctx); r != nil {
			route = r.routePattern
		}

		s.Log.ErrorContext(ctx, "request failed", "route", route, "error", err)
	}

	return problem
}

// MapErrorToStatus returns the HTTP status for err, for a page that shows the error beside its form.
func MapErrorToStatus(err error) int { return classifyError(err).Status }

// LocalizeError returns the text of err in the request's language, for a page that shows the error beside its form.
func (r *Request) LocalizeError(err error) string { return diagnostics.DescribeError(r.Locale, err) }

// NewError returns an error of kind that a page shows as the feature's message id.
func (r *Request) NewError(kind apperr.Kind, id string, values ...any) error {
	return &Problem{Status: statusByErrorKind[kind], Detail: r.T(id, values...), isLocalized: true}
}

func classifyError(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}

	if sizeErr, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &Problem{
			Status: http.StatusRequestEntityTooLarge,
			Detail: fmt.Sprintf("the request's body may have at most %d bytes", sizeErr.Limit),
		}
	}

	if appErr, ok := errors.AsType[*apperr.Error](err); ok {
		return &Problem{
			Status:            statusByErrorKind[appErr.Kind],
			Detail:            diagnostics.RemoveOperatorAdvice(appErr.Error()),
			retryAfterSeconds: int(math.Ceil(appErr.RetryAfter.Seconds())),
		}
	}

	if kind, ok := errors.AsType[apperr.Kind](err); ok {
		return &Problem{Status: statusByErrorKind[kind]}
	}

	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) || errors.Is(err, os.ErrDeadlineExceeded) {
		return &Problem{Status: http.StatusServiceUnavailable, Detail: "the request took too long; try again"}
	}

	return &Problem{Status: http.StatusInternalServerError, Detail: "something went wrong here; the cause is in the operator's log"}
}

func (r *Request) writeProblem(problem *Problem) {
	maps.Copy(r.Writer.Header(), problem.Header())
	r.Status = problem.Status
	r.IsPrivate = true

	if r.isPage {
		r.feature = r.server.baseFeature
		r.RenderToolbar = nil // its queries may be what failed

		view := r.buildErrorView(problem)
		if r.isBrowserForm() {
			r.addFormToErrorView(&view)
		}

		if err := r.Render("error", view); err == nil {
			return
		}
	}

	_ = r.SendBody("application/problem+json", must(json.Marshal(problem)))
}

type errorView struct {
	Status                  int
	Heading, Advice, Detail string
	TypedValues             []string // of a form that cannot be shown again
	FormPageURL             string   // of that form; may be empty
}

// addFormToErrorView is for a submitted form that its page no longer has.
func (r *Request) addFormToErrorView(view *errorView) {
	view.TypedValues = r.newDraft().listTypedValues()
	view.FormPageURL = r.getFormPage()

	if view.Status == http.StatusNotFound || view.Status == http.StatusConflict {
		view.Heading = r.translateBase("error.s400.heading")
		view.Advice = r.translateBase("form.outdated")
	}
}

func (r *Request) buildErrorView(problem *Problem) errorView {
	view := errorView{Status: problem.Status}
	messageGroup := "error.s" + strconv.Itoa(problem.Status)
	if !r.server.baseFeature.messages.Translator(r.Locale).HasMessage(messageGroup + ".heading") {
		messageGroup = "error.s400"
	}

	view.Heading = r.translateBase(messageGroup + ".heading")
	view.Advice = r.translateBase(messageGroup + ".advice")

	if problem.isLocalized {
		view.Detail = problem.Detail
	} else if problem.Status != http.StatusInternalServerError && problem.Status != http.StatusTooManyRequests {
		view.Detail = diagnostics.TranslateError(r.Locale, problem.Detail)
	}

	return view
}
