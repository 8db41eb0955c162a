package editor

import (
	"errors"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/brands"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type brandsView struct {
	Entries []brands.Entry

	// The form edits the brand that the parameter "name" selects, or adds one.
	Name, Aliases string
	Stored        *model.Brand
	IsConfigured  bool // the configuration file decides the names of that brand
}

func (h *Handler) showBrands(r *httpx.Request) error {
	entries, err := h.Brands.List(r.Context())
	if err != nil {
		return err
	}

	view := brandsView{Entries: entries, Name: model.SanitizeLine(r.FormValue("name"))}
	spelling := config.NormalizeBrandName(view.Name)
	isSelected := func(name string) bool { return config.NormalizeBrandName(name) == spelling }

	for _, entry := range entries {
		if spelling == "" || !slices.ContainsFunc(entry.ListNames(), isSelected) {
			continue
		}

		view.Name = entry.Name
		view.Aliases = strings.Join(entry.Aliases, "\n")
		view.IsConfigured = entry.IsConfigured || entry.IsOverridden

		if !entry.IsConfigured {
			view.Stored = &entry.Brand
		}
	}

	return r.Render("brands", view)
}

func (h *Handler) saveBrand(r *httpx.Request) error {
	input := model.Brand{Name: r.PostFormValue("name"), Aliases: strings.Split(r.PostFormValue("aliases"), "\n")}

	// A form for a new brand has the version of nil, so it never replaces a stored brand unnoticed.
	stored, err := h.Brands.GetStored(r.Context(), input.Name)
	if err != nil {
		return err
	}

	if err := r.CheckFormVersion(stored); err != nil {
		return err
	}

	_, err = h.Brands.Save(r.Context(), input)

	switch {
	case errors.Is(err, brands.ErrConfigured):
		return r.NewError(apperr.Conflict, "file.decides")
	case errors.Is(err, brands.ErrNameTaken):
		return r.NewError(apperr.Conflict, "invalid.name_taken")
	case errors.Is(err, brands.ErrTooManyBrands):
		return r.NewError(apperr.Conflict, "invalid.too_many", "MaxCount", brands.MaxBrandCount)
	case err != nil:
		return localizeFieldError(r, err, "MaxCount", brands.MaxAliasCount, "MaxLength", brands.MaxNameLength)
	}

	return r.Redirect(brandsPath)
}

func (h *Handler) removeBrand(r *httpx.Request) error {
	stored, err := h.Brands.GetStored(r.Context(), r.PostFormValue("name"))
	if err != nil {
		return err
	}

	if stored == nil {
		return r.Redirect(brandsPath)
	}

	if err := r.CheckFormVersion(stored); err != nil {
		return err
	}

	if err := h.Brands.Delete(r.Context(), stored.Name); err != nil {
		return err
	}

	return r.Redirect(brandsPath)
}
