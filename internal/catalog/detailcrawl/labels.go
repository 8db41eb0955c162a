package detailcrawl

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/catalog/facts/nutrition"
	"github.com/shopwren/shopwren/internal/catalog/facts/ocr"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/extract/productpage"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const (
	maxLabelImages  = 3
	labelImageWidth = 2000 // in pixels
)

// selectLabelImages returns the URLs of the images that may show a nutrition label.
func selectLabelImages(listing *model.Listing) []string {
	labelURLs := listing.Page.LabelImages
	if len(labelURLs) == 0 {
		labelURLs = productpage.FilterNutritionLabelURLs(listing.Images, listing.Title+" "+listing.Brand)
	}

	return labelURLs[:min(len(labelURLs), maxLabelImages)]
}

func areLabelsDue(listing *model.Listing, state catalogstore.DetailCrawlState) bool {
	return listing.IsListed() && strings.Join(selectLabelImages(listing), " ") != state.LabelURL && ocr.IsInstalled()
}

// refreshLabels stores the text of the first label that states the protein, or else of the first that names a nutrient.
func (r *crawlRun) refreshLabels(ctx context.Context, listing *model.Listing, state *catalogstore.DetailCrawlState) error {
	if !areLabelsDue(listing, *state) {
		return nil
	}

	var (
		bestText string
		firstErr error
	)

	labelURLs := selectLabelImages(listing)

	for _, labelURL := range labelURLs {
		if hasProteinInText(listing) {
			break
		}

		text, err := r.recognizeLabelText(ctx, labelURL)
		if err != nil && (!isResourceError(err) || isTransient(err)) {
			return err
		}

		firstErr = cmp.Or(firstErr, err)

		if hasProtein(nutrition.Parse(text).Values) {
			bestText = text
			break
		}

		if bestText == "" && nutrition.HasKeyword(text) {
			bestText = text
		}
	}

	state.LabelURL = strings.Join(labelURLs, " ")

	err := r.updatePageFacts(ctx, listing, func(pageFacts *model.PageFacts) { pageFacts.Label = bestText })
	if err != nil {
		return err
	}

	return firstErr
}

func (r *crawlRun) recognizeLabelText(ctx context.Context, imageURL string) (string, error) {
	response, err := r.fetchImage(ctx, imageURL, labelImageWidth, httpcache.Validator{})
	if err != nil {
		return "", err
	}

	// OCR takes seconds, and other crawls may be waiting for the body's memory reservation.
	encodedImage := bytes.Clone(response.Body)
	r.session.ReleaseBody()

	text, err := ocr.RecognizeText(ctx, encodedImage)
	if err == nil {
		r.result.LabelCount++
	}

	return text, wrapImageError(ctx, imageURL, err)
}

// hasProteinInText reports whether the product's text states the protein, so that OCR is unnecessary.
func hasProteinInText(listing *model.Listing) bool {
	derived := new(facts.Deriver).Derive(listing, nil, nil)
	hasFlavorTable := slices.ContainsFunc(derived.Offers, func(offer model.OfferFacts) bool { return hasProtein(offer.Nutrition) })

	return derived.NutritionSource != model.SourceLabel && (hasProtein(derived.Nutrition) || hasFlavorTable)
}

func hasProtein(values *model.Nutrition) bool { return values != nil && values.ProteinG != nil }
