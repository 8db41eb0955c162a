package shopadmin

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const shopsPerPage = 50

type shopListView struct {
	HasRemovedShops bool

	Total       int
	StateCounts []stateCount
	Filter      shopFilter
	Rows        []shopRow
	NextPath    string // empty on the last page

	Collections []config.Collection
	MaxListRows int
}

type stateCount struct {
	State recrawl.ShopState
	Label string
	Count int
}

type shopRow struct {
	recrawl.ShopStatus
	Label, BadgeClass                  string
	IntervalText, AchievedIntervalText string
	IsDue                              bool
	Reasons                            []string // of the last crawl of each market, translated
	AdviceText                         string
}

// shopFilter selects rows. It is kept in the query string.
type shopFilter struct {
	Name   string
	State  recrawl.ShopState
	Offset int
}

func parseShopFilter(r *httpx.Request) shopFilter {
	query := r.URL.Query()
	offset, _ := strconv.Atoi(query.Get("skip"))

	return shopFilter{
		Name:   strings.ToLower(strings.TrimSpace(query.Get("name"))),
		State:  recrawl.ShopState(query.Get("state")),
		Offset: max(offset, 0),
	}
}

// AppendToPath returns path with the filter as its query string.
func (f shopFilter) AppendToPath(path string) string {
	if f == (shopFilter{}) {
		return path
	}

	query := url.Values{"name": {f.Name}, "state": {string(f.State)}, "skip": {strconv.Itoa(f.Offset)}}
	return path + "?" + query.Encode()
}

func (h handler) showShops(r *httpx.Request) error {
	shopsByState, err := h.Schedule.GroupShopsByState(r.Context())
	if err != nil {
		return err
	}

	view := shopListView{Filter: parseShopFilter(r), Collections: h.settings.Collections, MaxListRows: shops.MaxListRows}

	statuses, err := h.Schedule.DescribeShops(r.Context(), view.selectShops(r, shopsByState))
	if err != nil {
		return err
	}

	for _, status := range statuses {
		view.Rows = append(view.Rows, newShopRow(r, status))
	}

	removedCount, err := h.Shops.CountRemoved(r.Context())
	if err != nil {
		return err
	}

	view.HasRemovedShops = removedCount > 0

	return r.Render("shops", view)
}

// selectShops sets the counts and NextPath, and returns the shops to show. Those that need attention come first.
func (v *shopListView) selectShops(r *httpx.Request, shopsByState map[recrawl.ShopState][]*model.Shop) []*model.Shop {
	var selected []*model.Shop

	for _, state := range recrawl.ListShopStates() {
		if count := len(shopsByState[state]); count > 0 {
			v.Total += count
			v.StateCounts = append(v.StateCounts, stateCount{State: state, Label: r.T("state." + string(state)), Count: count})
		}

		if v.Filter.State == "" || v.Filter.State == state {
			selected = append(selected, shopsByState[state]...)
		}
	}

	selected = slices.DeleteFunc(selected, func(shop *model.Shop) bool { return !strings.Contains(shop.Name, v.Filter.Name) })
	selected, v.NextPath = selectPage(selected, v.Filter, shopsPath)

	return selected
}

// selectPage returns the rows at the offset of filter, and the path of the next page or "".
func selectPage[Row any](rows []Row, filter shopFilter, path string) (page []Row, nextPath string) {
	rows = rows[min(filter.Offset, len(rows)):]
	if len(rows) <= shopsPerPage {
		return rows, ""
	}

	filter.Offset += shopsPerPage

	return rows[:shopsPerPage], filter.AppendToPath(path)
}

var badgeClassByState = map[recrawl.ShopState]string{
	recrawl.StateHealthy:  "good",
	recrawl.StateFailing:  "bad",
	recrawl.StateLate:     "bad",
	recrawl.StateNew:      "plain",
	recrawl.StatePaused:   "plain",
	recrawl.StateOptedOut: "plain",
}

func newShopRow(r *httpx.Request, status recrawl.ShopStatus) shopRow {
	row := shopRow{
		ShopStatus:   status,
		Label:        r.T("state." + string(status.State)),
		BadgeClass:   cmp.Or(badgeClassByState[status.State], "warn"),
		IntervalText: locale.FormatDuration(status.Interval),
		IsDue:        !status.NextCrawlAt.After(r.Now()),
		AdviceText:   diagnostics.TranslateReasons(r.Locale, status.Advice),
	}

	if status.MeanInterval > 0 {
		row.AchievedIntervalText = locale.FormatDuration(status.MeanInterval)
	}

	for _, market := range status.ListActiveMarkets() {
		reason := diagnostics.TranslateReasons(r.Locale, market.LastCrawl.Reason)
		if reason == "" {
			continue
		}

		if market.Market != "" {
			reason = market.Market + ": " + reason
		}

		row.Reasons = append(row.Reasons, reason)
	}

	return row
}

func (h handler) newPauseHandler(paused bool) httpx.Handler {
	return func(r *httpx.Request) error {
		if err := h.Shops.UpdateSettings(r.Context(), r.PathValue("shop"), shops.SettingsUpdate{Paused: &paused}); err != nil {
			return err
		}

		return r.RedirectToFormPage(shopsPath)
	}
}
