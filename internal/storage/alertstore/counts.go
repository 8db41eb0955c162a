package alertstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// SubscriberCounts are the numbers of shoppers' email addresses and watches.
type SubscriberCounts struct {
	Subscribers, Confirmed, Unconfirmed int
	WithSubject                         int // confirmed watches with the subject that was asked for
}

// CountSubscribers counts the unexpired watches of shoppers.
func (r *Repository) CountSubscribers(ctx context.Context, subject string) (SubscriberCounts, error) {
	var counts SubscriberCounts

	err := r.db.QueryRow(ctx, `
		SELECT count(DISTINCT email) FILTER (WHERE confirmed = 1), count(*) FILTER (WHERE confirmed = 1),
			count(*) FILTER (WHERE confirmed = 0), count(*) FILTER (WHERE confirmed = 1 AND subject = ?)
		FROM watches WHERE email <> '' AND expires_at > ?`, subject, db.EncodeTime(r.db.Now())).
		Scan(&counts.Subscribers, &counts.Confirmed, &counts.Unconfirmed, &counts.WithSubject)

	return counts, db.WrapError(err, "count subscribers")
}
