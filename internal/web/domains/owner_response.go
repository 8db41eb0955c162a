package domains

import (
	"errors"
	"net/url"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/owners"
)

type ownerResponseForm struct {
	owners.MemberSession
	Assessment    *reportView // nil if the domain has no public record
	Text          string
	IsOptedOut    bool
	MaxTextLength int
}

func (h *handler) showOwnerResponseForm(r *httpx.Request, session owners.MemberSession) error {
	form := ownerResponseForm{MemberSession: session, MaxTextLength: assess.MaxTextLength}

	record, err := h.assessor.GetPublicRecord(r.Context(), form.Domain)
	if errors.Is(err, apperr.NotFound) {
		form.IsOptedOut = errors.Is(err, assess.ErrOptedOut)
		return r.Render("owner_response", form)
	}

	if err != nil {
		return err
	}

	form.Assessment = newReportView(r, record, publicPathPrefix)
	form.Text = record.OwnerResponse

	return r.Render("owner_response", form)
}

func (h *handler) saveOwnerResponse(r *httpx.Request, session owners.MemberSession) error {
	record, err := h.assessor.GetPublicRecord(r.Context(), session.Domain)
	if err != nil {
		return err
	}

	if err := r.CheckFormVersion(record.OwnerResponse); err != nil {
		return err
	}

	if err := h.assessor.SetOwnerResponse(r.Context(), session.Domain, r.PostFormValue("answer")); err != nil {
		return err
	}

	return r.Redirect(publicPathPrefix + url.PathEscape(session.Domain))
}
