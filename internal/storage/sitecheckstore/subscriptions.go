package sitecheckstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// CheckSubscription is a member's subscription to check alerts by email.
type CheckSubscription struct {
	MemberID              int64
	Domain, Email, Secret string
	Language              string // of its emails
	Scope                 string // of the site that its emails link to
	Confirmed             bool
}

const selectCheckSubscriptions = `SELECT s.member_id, m.domain, s.email, s.secret, s.language, s.scope, s.confirmed
	FROM check_subscriptions s JOIN members m ON m.id = s.member_id `

func scanCheckSubscription(row db.Scanner) (CheckSubscription, error) {
	var subscription CheckSubscription
	err := row.Scan(&subscription.MemberID, &subscription.Domain, &subscription.Email, &subscription.Secret,
		&subscription.Language, &subscription.Scope, &subscription.Confirmed)

	return subscription, err
}

// ListCheckSubscriptionsByDomain returns the subscriptions of an organization's members, confirmed or not.
func (r *Repository) ListCheckSubscriptionsByDomain(ctx context.Context, domain string) ([]CheckSubscription, error) {
	subscriptions, err := db.Collect(ctx, r.db.Session, scanCheckSubscription, selectCheckSubscriptions+`WHERE m.domain = ?`, domain)
	return subscriptions, db.WrapError(err, "list check subscriptions of domain %q", domain)
}

// ListCheckSubscriptionsByEmail returns the subscriptions of an email address, confirmed or not.
func (r *Repository) ListCheckSubscriptionsByEmail(ctx context.Context, email string) ([]CheckSubscription, error) {
	subscriptions, err := db.Collect(ctx, r.db.Session, scanCheckSubscription,
		selectCheckSubscriptions+`WHERE s.email = ? ORDER BY m.domain`, email)
	return subscriptions, db.WrapError(err, "list check subscriptions by email")
}

// GetCheckSubscription returns a subscription by its secret, or db.ErrNotFound.
func (r *Repository) GetCheckSubscription(ctx context.Context, secret string) (CheckSubscription, error) {
	row := r.db.QueryRow(ctx, selectCheckSubscriptions+`WHERE s.secret = ?`, secret)
	subscription, err := scanCheckSubscription(row)

	return subscription, db.WrapError(err, "get check subscription by secret")
}

// SaveCheckSubscription replaces a member's subscription with an unconfirmed one, and enqueues confirmationEmail.
func (r *Repository) SaveCheckSubscription(
	ctx context.Context, subscription CheckSubscription, confirmationEmail notifystore.OutboxMessage,
) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		err := tx.Exec(ctx, `INSERT INTO check_subscriptions (member_id, email, secret, language, scope, confirmed) VALUES (?, ?, ?, ?, ?, 0)
			ON CONFLICT (member_id) DO UPDATE SET email = excluded.email, secret = excluded.secret, language = excluded.language,
				scope = excluded.scope, confirmed = 0`,
			subscription.MemberID, subscription.Email, subscription.Secret, subscription.Language, subscription.Scope)
		if err != nil {
			return err
		}

		return notifystore.InsertMessages(ctx, tx, []notifystore.OutboxMessage{confirmationEmail})
	})

	return db.WrapError(err, "save check subscription of member %d", subscription.MemberID)
}

// ConfirmCheckSubscription marks the subscription with this secret as confirmed.
func (r *Repository) ConfirmCheckSubscription(ctx context.Context, secret string) error {
	_, err := r.db.WriteOne(ctx, `UPDATE check_subscriptions SET confirmed = 1 WHERE secret = ?`, secret)
	return db.WrapError(err, "confirm check subscription")
}

// DeleteCheckSubscription deletes the subscription with this secret, including its email address.
func (r *Repository) DeleteCheckSubscription(ctx context.Context, secret string) error {
	_, err := r.db.WriteOne(ctx, `DELETE FROM check_subscriptions WHERE secret = ?`, secret)
	return db.WrapError(err, "delete check subscription")
}
