package shopadmin

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const (
	defaultLoggedCrawls = 20
	maxLoggedCrawls     = 500

	progressRefreshSeconds = 2
)

var badgeClassByCrawlOutcome = map[model.CrawlOutcome]string{model.CrawlComplete: "good", model.CrawlFailed: "bad"}

type shopView struct {
	shopRow
	Progress recrawl.CrawlProgress
	// ExpectedProductCount is that of the last crawl, or 0 if it does not bound the running one.
	ExpectedProductCount int
	Crawls               []crawlRow
	HasOlderCrawls       bool
}

type crawlRow struct {
	recrawl.LoggedCrawl
	Label, BadgeClass, ReasonText string
}

func (h handler) showShop(r *httpx.Request) error {
	// The progress is read first, so that a page without it includes the finished crawl.
	progress, err := h.Schedule.GetCrawlProgress(r.Context(), r.PathValue("shop"))
	if err != nil {
		return err
	}

	shop, err := h.Shops.Get(r.Context(), r.PathValue("shop"))
	if errors.Is(err, apperr.NotFound) {
		return h.redirectToRemovedShop(r, err)
	}

	if err != nil {
		return err
	}

	statuses, err := h.Schedule.DescribeShops(r.Context(), []*model.Shop{shop})
	if err != nil {
		return err
	}

	view := shopView{shopRow: newShopRow(r, statuses[0]), Progress: progress}
	if productCount := shop.SummarizeLastCrawls().ProductCount; productCount >= progress.ProductCount {
		view.ExpectedProductCount = productCount
	}

	if err := h.loadCrawlLog(r, &view); err != nil {
		return err
	}

	if progress.IsRequested || progress.IsRunning {
		r.Writer.Header().Set("Refresh", strconv.Itoa(progressRefreshSeconds))
	}

	return r.Render("shop", view)
}

// redirectToRemovedShop returns notFoundErr unless the shop can be restored.
func (h handler) redirectToRemovedShop(r *httpx.Request, notFoundErr error) error {
	shop, err := h.Shops.GetRemoved(r.Context(), r.PathValue("shop"))
	if errors.Is(err, apperr.NotFound) {
		return notFoundErr
	}

	if err != nil {
		return err
	}

	return r.Redirect(shopFilter{Name: shop.Name}.AppendToPath(removedShopsPath))
}

func (h handler) loadCrawlLog(r *httpx.Request, view *shopView) error {
	limit := defaultLoggedCrawls

	isExpanded := r.URL.Query().Has("older")
	if isExpanded {
		limit = maxLoggedCrawls
	}

	crawls, err := h.Schedule.ListCrawlLog(r.Context(), view.Shop, limit+1)
	if err != nil {
		return err
	}

	view.HasOlderCrawls = len(crawls) > limit && !isExpanded

	for _, crawl := range crawls[:min(limit, len(crawls))] {
		row := crawlRow{
			LoggedCrawl: crawl,
			Label:       r.T("outcome." + string(crawl.Outcome)),
			BadgeClass:  cmp.Or(badgeClassByCrawlOutcome[crawl.Outcome], "warn"),
			ReasonText:  diagnostics.TranslateReasons(r.Locale, crawl.Reason),
		}

		if crawl.Quarantined {
			row.Label = r.T("state.held")
			row.BadgeClass = "warn"
		}

		view.Crawls = append(view.Crawls, row)
	}

	return nil
}

func (h handler) requestCrawl(r *httpx.Request) error {
	shop, err := h.Shops.Get(r.Context(), r.PathValue("shop"))
	if err != nil {
		return err
	}

	if err := h.Schedule.RequestCrawl(r.Context(), shop); err != nil {
		return err
	}

	return r.Redirect(shopsPath + "/" + shop.Name)
}
