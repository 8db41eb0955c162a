package detailcrawl

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/thumbnail"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// minThumbnailBytes is the size of a small thumbnail. With less capacity left, no new image is requested.
const minThumbnailBytes = 4 << 10

func getPrimaryImageURL(listing *model.Listing) string {
	if len(listing.Images) > 0 {
		return listing.Images[0]
	}

	return listing.Page.Image
}

func (r *crawlRun) isImageDue(listing *model.Listing, state catalogstore.DetailCrawlState) bool {
	imageURL := getPrimaryImageURL(listing)
	hasThumbnail := listing.Page.Thumbnail != ""

	switch {
	case !listing.IsListed():
		return false
	case imageURL == "":
		return hasThumbnail // to remove it
	case !hasThumbnail && !r.hasThumbnailCapacity && r.thumbnailHashByURL[imageURL] == "":
		return false
	case !hasThumbnail && !r.options.Scheduled:
		return true
	default:
		return imageURL != state.ImageURL || !state.ImageDueAt.After(r.startedAt)
	}
}

func (r *crawlRun) refreshImage(ctx context.Context, listing *model.Listing, state *catalogstore.DetailCrawlState) error {
	if !r.isImageDue(listing, *state) {
		return nil
	}

	imageURL := getPrimaryImageURL(listing)
	content, validator, imageErr := r.loadThumbnail(ctx, listing, imageURL, r.selectImageValidator(listing, state, imageURL))

	dueAt, wasAttempted := r.computeNextDueTime(imageErr, imageTTL)
	if !wasAttempted {
		return imageErr
	}

	// After a transient failure, the old thumbnail stays unless the shop has replaced the image.
	if !isTransient(imageErr) || imageURL != state.ImageURL {
		hash, err := r.Catalog.SaveThumbnail(ctx, r.lease, listing, content, r.MaxThumbnailBytes)
		if errors.Is(err, catalogstore.ErrThumbnailBudgetExceeded) {
			r.hasThumbnailCapacity = false
			dueAt = r.startedAt.Add(retryDelay)
			imageErr = resourceError{error: fmt.Errorf("%w: raise images.budget for further pictures", catalogstore.ErrThumbnailBudgetExceeded)}

			// Saving no content removes the outdated thumbnail.
			_, err = r.Catalog.SaveThumbnail(ctx, r.lease, listing, nil, 0)
		} else if hash != "" {
			r.thumbnailHashByURL[imageURL] = hash
			r.result.ImageCount++
		}

		if err != nil {
			return err
		}

		hasChanged := listing.Page.Thumbnail != "" && hash != listing.Page.Thumbnail
		state.Revalidation.Image = state.Revalidation.Image.Renew(validator, hasChanged)
	}

	state.ImageURL = imageURL
	state.ImageDueAt = dueAt

	return imageErr
}

// loadThumbnail returns the thumbnail for imageURL. An image that several products share is requested once.
// It also returns the image's validator. If the parameter validator is not zero, the stored thumbnail must belong to it.
func (r *crawlRun) loadThumbnail(
	ctx context.Context, listing *model.Listing, imageURL string, validator httpcache.Validator,
) ([]byte, httpcache.Validator, error) {
	if imageURL == "" {
		return nil, httpcache.Validator{}, nil
	}

	content, err := r.Catalog.GetThumbnail(ctx, r.thumbnailHashByURL[imageURL])
	if !errors.Is(err, db.ErrNotFound) {
		return content, httpcache.Validator{}, err
	}

	// The thumbnail is loaded first, because it can be evicted during the request.
	if !validator.IsZero() {
		content, err = r.Catalog.GetThumbnail(ctx, listing.Page.Thumbnail)
		if errors.Is(err, db.ErrNotFound) {
			validator = httpcache.Validator{}
		} else if err != nil {
			return nil, validator, err
		}
	}

	response, err := r.fetchImage(ctx, imageURL, 2*thumbnail.MaxDimension, validator)
	if err != nil {
		return nil, httpcache.Validator{}, err
	}

	if response.IsNotModified {
		return content, validator, nil
	}

	content, err = thumbnail.Generate(ctx, response.Body)

	return content, response.Validator, wrapImageError(ctx, imageURL, err)
}

// wrapImageError converts an error from processing an image to a resourceError. The error of ctx takes precedence.
func wrapImageError(ctx context.Context, imageURL string, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}

	return resourceError{error: fmt.Errorf("the image %s is left out: %w", imageURL, err)}
}

func (r *crawlRun) fetchImage(ctx context.Context, rawURL string, width int, validator httpcache.Validator) (*fetch.Response, error) {
	imageURL, err := parseResourceURL(rawURL)
	if err != nil {
		return nil, err
	}

	setCDNWidth(imageURL, width)

	return r.fetchResource(ctx, fetch.Request{URL: imageURL, Kind: policy.Image, Validator: validator})
}

// setCDNWidth makes Shopify's CDN scale the image to width pixels, because the original often has several megabytes.
func setCDNWidth(imageURL *url.URL, width int) {
	isShopifyCDN := imageURL.Host == "cdn.shopify.com" || strings.HasPrefix(imageURL.Path, "/cdn/shop/")
	query := imageURL.Query()

	if isShopifyCDN && !query.Has("width") {
		query.Set("width", strconv.Itoa(width))
		imageURL.RawQuery = query.Encode()
	}
}
