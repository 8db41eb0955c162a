// Package domains serves the assessment pages: the public report, the form for the owner's response,
// and the operator's review list.
package domains

import (
	"embed"
	"errors"
	"net/http"
	"net/url"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/operator"
	"github.com/shopwren/shopwren/internal/web/owners"
)

//go:embed pages parts documents messages assets
var files embed.FS

var messageCatalog = locale.Register("domains", files)

const (
	formPath          = "/assess"
	publicPathPrefix  = "/domains/"
	ownerResponsePath = "/assessment" // relative to an organization's member area
)

type handler struct {
	assessor *assess.Assessor
	server   *httpx.Server
	admin    *operator.AdminHandler
}

// Register adds the pages for visitors, owners and the operator.
func Register(server *httpx.Server, assessor *assess.Assessor, memberArea *owners.MemberArea, admin *operator.AdminHandler) {
	h := &handler{assessor: assessor, server: server, admin: admin}
	feature := server.NewFeature(files, messageCatalog)

	feature.AddOptionalMenuLink(httpx.FooterMenu, formPath, "form.title", config.AssessmentsLink)
	feature.HandlePage("GET "+formPath, httpx.ReadLimits, showForm)
	feature.HandlePage("POST "+formPath, httpx.ExpensiveLimits, h.requestAssessment)
	feature.HandlePage("GET "+publicPathPrefix+"{domain}", httpx.ReadLimits, h.showAssessment)

	memberArea.AddTab(feature, ownerResponsePath, "owner_response.link")
	memberArea.HandlePage(feature, "GET "+ownerResponsePath, httpx.ReadLimits, h.showOwnerResponseForm)
	memberArea.HandlePage(feature, "POST "+ownerResponsePath, httpx.FormLimits, h.saveOwnerResponse)

	h.registerReviewRoutes(feature)
}

type assessmentForm struct {
	Domain       string
	ErrorMessage string
	Notice       string
}

func showForm(r *httpx.Request) error {
	return r.Render("form", assessmentForm{})
}

func (h *handler) requestAssessment(r *httpx.Request) error {
	input := r.PostFormValue("domain")
	record, err := h.assessor.RequestAssessment(r.Context(), input)
	if err != nil {
		return renderFormError(r, input, err)
	}

	return r.Redirect(publicPathPrefix + url.PathEscape(record.Name))
}

func (h *handler) showAssessment(r *httpx.Request) error {
	r.NoIndex = true
	r.Writer.Header().Set("X-Robots-Tag", "noindex")

	input := r.PathValue("domain")
	record, err := h.assessor.GetPublicRecord(r.Context(), input)
	if err != nil {
		return renderFormError(r, input, err)
	}

	return r.Render("domain", newReportView(r, record, publicPathPrefix))
}

// renderFormError renders the form with the reason why input has no public page. It returns any other err unchanged.
func renderFormError(r *httpx.Request, input string, err error) error {
	form := assessmentForm{Domain: model.SanitizeLine(input)}
	r.CanonicalPath = formPath

	switch {
	case errors.Is(err, apperr.Invalid):
		r.Status = http.StatusBadRequest
		form.ErrorMessage = r.T("form.invalid")
	case errors.Is(err, assess.ErrOptedOut):
		r.Status = http.StatusNotFound
		form.Notice = r.T("form.opted_out")
	case errors.Is(err, assess.ErrErased):
		r.Status = http.StatusNotFound
		form.Notice = r.T("form.erased")
	case errors.Is(err, apperr.NotFound):
		r.Status = http.StatusNotFound
		form.Notice = r.T("form.unknown")
	default:
		return err
	}

	return r.Render("form", form)
}
