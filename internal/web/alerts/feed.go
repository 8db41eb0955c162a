package alerts

import (
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const feedPath = "/alerts/feed"

func (r *pageRequest) buildFeedURL(watch config.Watch) string {
	return r.BuildAbsoluteURL(r.LocalizePath(feedPath)) + "?" + alert.EncodeWatch(watch).Encode()
}

func (r *pageRequest) serveFeed() error {
	watch, err := alert.ParseWatch(r.URL.Query())
	if err != nil {
		return err
	}

	entries, err := r.alerts.ListFeedEntries(r.Context(), r.Site, r.Locale.Code, watch)
	if err != nil {
		return err
	}

	summary, err := r.summarizeWatch(r.Site, watch)
	if err != nil {
		return err
	}

	feedURL := r.buildFeedURL(watch)
	feed := httpx.Feed{
		ID:    feedURL,
		Title: summary.Subject + " – " + summary.Kind,
		Links: []httpx.FeedLink{
			{Relation: "self", URL: feedURL},
			{Relation: "alternate", URL: r.BuildAbsoluteURL(r.LocalizePath("/"))},
		},
	}

	for _, entry := range entries {
		feed.Entries = append(feed.Entries, httpx.FeedEntry{
			ID:        feedURL + "#" + entry.Key,
			Title:     entry.Title,
			UpdatedAt: entry.UpdatedAt,
			Link:      httpx.FeedLink{Relation: "alternate", URL: r.BuildAbsoluteURL(r.LocalizePath(entry.Path))},
			Content:   entry.Text,
		})
	}

	r.Writer.Header().Set("Cache-Control", "max-age=300")
	return r.SendFeed(feed)
}
