package httpx

import (
	"encoding/xml"
	"fmt"
	"time"
)

// Feed is an Atom feed (RFC 4287). Titles and content have no type attribute, so they are plain text.
type Feed struct {
	XMLName   xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	Language  string      `xml:"xml:lang,attr"`
	ID        string      `xml:"id"`
	Title     string      `xml:"title"`
	UpdatedAt time.Time   `xml:"updated"`
	Author    string      `xml:"author>name"`
	Links     []FeedLink  `xml:"link"`
	Entries   []FeedEntry `xml:"entry"`
}

// FeedLink is a link of a feed or an entry.
type FeedLink struct {
	Relation string `xml:"rel,attr"`
	URL      string `xml:"href,attr"`
}

// FeedEntry is one entry of a feed.
type FeedEntry struct {
	ID        string    `xml:"id"`
	Title     string    `xml:"title"`
	UpdatedAt time.Time `xml:"updated"`
	Link      FeedLink  `xml:"link"`
	Content   string    `xml:"content"`
}

// SendFeed sets the feed's language, author and update time, and writes it as the response.
func (r *Request) SendFeed(feed Feed) error {
	feed.Language = r.Locale.Code
	feed.Author = r.Site.Title

	for _, entry := range feed.Entries {
		if entry.UpdatedAt.After(feed.UpdatedAt) {
			feed.UpdatedAt = entry.UpdatedAt
		}
	}

	if feed.UpdatedAt.IsZero() {
		feed.UpdatedAt = r.Now().UTC().Truncate(24 * time.Hour)
	}

	body, err := xml.MarshalIndent(feed, "", " ")
	if err != nil {
		return fmt.Errorf("encode Atom feed: %w", err)
	}

	r.Writer.Header().Set("X-Robots-Tag", "noindex")
	return r.SendBody("application/atom+xml; charset=utf-8", append([]byte(xml.Header), body...))
}
