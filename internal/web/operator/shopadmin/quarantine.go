package shopadmin

import (
	"context"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/quarantine"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// maxListedResults applies to undecided and to rejected results. Further ones appear as these are resolved.
const maxListedResults = 20

type quarantineView struct {
	Shop                string // empty unless the page shows only one shop
	Undecided, Rejected quarantineList
}

type quarantineList struct {
	Results      []quarantinedResult
	OmittedCount int
}

type quarantinedResult struct {
	quarantine.Entry
	DescriptionText, AdviceText string
}

func (h handler) showQuarantine(r *httpx.Request) error {
	view := quarantineView{Shop: r.URL.Query().Get("shop")}

	undecided, err := h.loadQuarantineList(r, quarantine.Filter{Shop: view.Shop, Limit: maxListedResults})
	if err != nil {
		return err
	}

	rejected, err := h.loadQuarantineList(r, quarantine.Filter{Shop: view.Shop, IsRejected: true, Limit: maxListedResults})
	if err != nil {
		return err
	}

	view.Undecided = undecided
	view.Rejected = rejected

	return r.Render("quarantine", view)
}

func (h handler) loadQuarantineList(r *httpx.Request, filter quarantine.Filter) (quarantineList, error) {
	entries, totalCount, err := h.Quarantine.List(r.Context(), filter)
	list := quarantineList{OmittedCount: totalCount - len(entries)}

	for _, entry := range entries {
		list.Results = append(list.Results, quarantinedResult{
			Entry:           entry,
			DescriptionText: diagnostics.TranslateReasons(r.Locale, entry.Description),
			AdviceText:      r.T("quarantine." + string(entry.GetStatus())),
		})
	}

	return list, err
}

func (h handler) decideQuarantine(r *httpx.Request) error {
	decide, isKnown := map[string]func(context.Context, quarantine.Reference) error{
		"accept": h.Quarantine.Accept,
		"reject": h.Quarantine.Reject,
		"reopen": h.Quarantine.Reopen,
	}[r.PostFormValue("decision")]
	if !isKnown {
		return apperr.Invalid.Errorf("invalid decision %.20q: expected accept, reject or reopen", r.PostFormValue("decision"))
	}

	reference := quarantine.Reference{
		Shop:       r.PathValue("shop"),
		Market:     r.PostFormValue("market"),
		ResultID:   r.FormValue("result"),
		IsRejected: r.FormValue("rejected") == "true",
	}
	if err := decide(r.Context(), reference); err != nil {
		return err
	}

	return r.RedirectToFormPage(quarantinePath)
}
