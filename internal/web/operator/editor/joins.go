package editor

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/joins"
	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type joinForm struct {
	Query      string
	Candidates []candidateView
}

// candidateView is a product group that the offer's group or item can be joined with.
type candidateView struct {
	joins.Candidate
	Offers     []offerView
	ProductKey model.ProductKey
	IsOwnGroup bool
	GroupPath  string // a query that finds all items of the group; empty if Offers has them
}

type splitForm struct {
	Products   []*model.Listing // of the group, if it has several
	StoredData []uint32
}

func (h *Handler) buildJoinForm(r *httpx.Request, own offerView) (*joinForm, error) {
	form := &joinForm{Query: model.SanitizeLine(r.URL.Query().Get("find"))}

	query := parseFinderQuery(form.Query)
	if form.Query == "" {
		query.GroupID = own.Listing.ProductGroupID
	}

	candidates, err := h.Finder.FindCandidates(r.Context(), own.MatchedOffer, query)

	for _, candidate := range candidates {
		view := candidateView{
			Candidate:  candidate,
			ProductKey: model.ProductKey{Shop: candidate.Product.Shop.Name, Product: candidate.Product.ID},
			IsOwnGroup: candidate.Product.ProductGroupID == own.Listing.ProductGroupID,
		}

		if !candidate.IsComplete {
			view.GroupPath = "/p/-/" + candidate.Product.ProductGroupID
		}

		for _, offer := range candidate.Items {
			view.Offers = append(view.Offers, offerView{offer})
		}

		if !view.IsOwnGroup || len(view.Offers) > 0 {
			form.Candidates = append(form.Candidates, view)
		}
	}

	return form, err
}

// parseFinderQuery recognizes the address of a product's page on any of the installation's sites, in any language.
func parseFinderQuery(text string) joins.Query {
	address, err := url.Parse(text)
	if err != nil || !strings.Contains(address.Path, "/") || strings.Contains(text, " ") {
		return joins.Query{Text: text}
	}

	query := joins.Query{Text: text, ShopURL: text}

	segments := strings.Split(strings.Trim(address.EscapedPath(), "/"), "/")
	if len(segments) < 3 {
		return query
	}

	segments = segments[len(segments)-3:]

	switch segments[0] {
	case "p":
		query.GroupID = segments[2]
		query.Item = address.Query().Get("item")
	case "product", "products":
		query.Product, _ = model.ParseProductKey(segments[1] + "/" + segments[2]) // the zero value selects nothing
		query.Product.Variant = address.Query().Get("variant")
	}

	return query
}

// joinProduct joins the offer's item with that of "item", or else its group with that of "group".
func (h *Handler) joinProduct(r *httpx.Request) error {
	key := parseRequestKey(r)
	isItemJoin := r.PostForm.Has("item")

	other, err := model.ParseProductKey(r.PostFormValue("item") + r.PostFormValue("group"))
	if err != nil {
		return apperr.Invalid
	}

	if isItemJoin {
		err = h.Joins.JoinItems(r.Context(), []model.ProductKey{key, other})
	} else {
		err = h.Joins.JoinGroups(r.Context(), []model.ProductKey{key, other})
	}

	return h.finishJoinOrSplit(r, key, err)
}

func (h *Handler) buildSplitForm(r *httpx.Request, own offerView) (*splitForm, error) {
	group, err := h.Finder.ListGroupProducts(r.Context(), own.Listing.ProductGroupID)

	form := &splitForm{}
	for _, product := range group {
		form.StoredData = append(form.StoredData, product.Number)
	}

	if len(group) > 1 {
		form.Products = group
	}

	// The product itself comes first.
	if index := slices.Index(form.StoredData, own.Listing.Number); index > 0 {
		form.Products = slices.Concat(group[index:index+1], group[:index], group[index+1:])
	}

	return form, err
}

func (h *Handler) splitItem(r *httpx.Request) error {
	key := parseRequestKey(r)
	return h.finishJoinOrSplit(r, key, h.Joins.SplitItems(r.Context(), []model.ProductKey{key}))
}

func (h *Handler) splitGroup(r *httpx.Request) error {
	key := parseRequestKey(r)

	offer, err := h.Finder.GetOffer(r.Context(), key)
	if err != nil {
		return err
	}

	form, err := h.buildSplitForm(r, offerView{offer})
	if err != nil {
		return err
	}

	if err := r.CheckFormVersion(form.StoredData); err != nil {
		return err
	}

	var selected []model.ProductKey

	for _, product := range form.Products {
		if slices.Contains(r.PostForm["product"], product.Shop.Name+"/"+product.ID) {
			selected = append(selected, model.ProductKey{Shop: product.Shop.Name, Product: product.ID})
		}
	}

	if len(selected) == 0 || len(selected) == len(form.Products) {
		return r.NewError(apperr.Invalid, "invalid.split")
	}

	return h.finishJoinOrSplit(r, key, h.Joins.SplitGroups(r.Context(), selected))
}

func (h *Handler) finishJoinOrSplit(r *httpx.Request, key model.ProductKey, err error) error {
	switch {
	case errors.Is(err, match.ErrSingleShop):
		return r.NewError(apperr.Invalid, "invalid.same_shop")
	case errors.Is(err, apperr.Invalid), errors.Is(err, apperr.NotFound):
		// The page offers only valid choices, so the products have changed since it was loaded.
		return r.NewError(apperr.Conflict, "invalid.outdated")
	case err != nil:
		return err
	}

	return h.redirectToPanel(r, key)
}
