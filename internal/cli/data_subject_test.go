package cli_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
)

// seedPersonalData stores NAME@example.org in a check subscription, in the profile of NAME.test and in a price alert.
func seedPersonalData(t *testing.T, store *storage.Repositories, name string) {
	t.Helper()

	ctx := t.Context()
	email := name + "@example.org"

	member, err := store.Ownership.ClaimDomain(ctx, ownershipstore.Proof{Shop: name + ".test"}, name, "token of "+name)
	requireNoError(t, err)

	subscription := sitecheckstore.CheckSubscription{MemberID: member.ID, Email: email, Secret: name}
	confirmation := notifystore.OutboxMessage{ID: name, Recipient: email, ExpiresAt: time.Now().Add(time.Hour)}
	requireNoError(t, store.SiteCheck.SaveCheckSubscription(ctx, subscription, confirmation))

	profileEntry := ownershipstore.ProfileEntry{Field: "email", Fingerprint: name, Value: email}
	requireNoError(t, store.Ownership.AcceptProfileEntry(ctx, member.Domain, profileEntry, true))

	watch := alertstore.Watch{ID: name, Email: email, Subject: "search", Settings: `{"kind":"new","query":"geisha"}`}
	requireNoError(t, store.Alert.SaveWatch(ctx, watch))
}

func TestEmailSubjectDataIsShownAndErased(t *testing.T) {
	f := newFixture(t)
	store := f.openStore()
	seedPersonalData(t, store, "ann")
	seedPersonalData(t, store, "bob")

	f.assertCommand("domains show Ann@Example.org", 0, "(new) on q=geisha", "(checks) on ann.test", "The profile of ann.test contains")
	f.assertCommand("domains erase Ann@Example.org", 0, "of 1 domain, and ended 2 alerts")
	f.assertCommand("domains erase ann@example.org --json", 0, `"alerts":0`)
	f.assertCommand("domains show bob@example.org --json", 0, `"kind":"new"`, `"kind":"checks","about":"bob.test"`)
}
