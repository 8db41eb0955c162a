package ownership_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/storage/backup"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func (f *fixture) createInvitationCode(inviter ownership.Member, name string) string {
	f.Helper()

	_, code, err := f.CreateInvitation(f.Context(), inviter, name)
	f.requireNoError(err)

	return code
}

func (f *fixture) addMember(inviter ownership.Member, name string) ownership.MemberCredentials {
	f.Helper()

	code := f.createInvitationCode(inviter, name)

	credentials, err := f.AcceptInvitation(f.Context(), code)
	f.requireNoError(err)

	return credentials
}

func (f *fixture) authorizeBySession(member ownertest.Member) error {
	request := &http.Request{Header: http.Header{"Cookie": {member.Cookie.String()}}}

	_, err := f.AuthorizeMember(f.Context(), request, member.Domain)
	return err
}

func TestNewClaimReplacesExistingMembers(t *testing.T) {
	runOnEachEngine(t, func(f *fixture) {
		oldManager := ownertest.ClaimDomain(f, f.store, "a.example")
		f.seedShops("a.example")
		colleague := f.addMember(oldManager.Member, "Colleague")
		invitationCode := f.createInvitationCode(oldManager.Member, "Late")

		update := ownership.SettingsUpdate{Description: new("Tea"), FeedURL: new("https://feeds.example/a.xml")}
		f.requireNoError(f.UpdateSettings(f.Context(), oldManager.Member, update))

		credentials := f.proveOwnership(ownership.PurposeClaim, ownership.MethodDNS, "a.example")
		newManager, err := f.authorizeByToken("WWW.a.example", credentials.Token)
		f.requireNoError(err)

		for _, token := range []string{oldManager.Token, colleague.Token} {
			_, err := f.authorizeByToken("a.example", token)
			f.requireErrorKind(err, apperr.Unauthorized)
		}

		f.requireErrorKind(f.authorizeBySession(oldManager), apperr.Unauthorized)

		_, err = f.AcceptInvitation(f.Context(), invitationCode)
		f.requireErrorKind(err, apperr.NotFound)

		settings, err := f.GetSettings(f.Context(), newManager)
		f.requireNoError(err)

		if !settings.Shop.Claimed || settings.Description != "Tea" || settings.FeedURL() != "" {
			f.Errorf("got %+v with feed URL %q, expected a claimed shop with the description and no feed URL", settings, settings.FeedURL())
		}
	})
}

func TestOnlyManagerCanManageMembers(t *testing.T) {
	runOnEachEngine(t, func(f *fixture) {
		ctx := f.Context()
		manager := ownertest.ClaimDomain(f, f.store, "a.example")
		second := f.addMember(manager.Member, "Second")
		third := f.addMember(manager.Member, "Third")

		invitation, code, err := f.CreateInvitation(ctx, manager.Member, "Fourth")
		f.requireNoError(err)

		tokens, err := f.ListTokens(ctx, manager.Member)
		f.requireNoError(err)

		_, _, err = f.CreateInvitation(ctx, second.Member, "Friend")
		f.requireErrorKind(err, apperr.Forbidden)
		f.requireErrorKind(f.RevokeInvitation(ctx, second.Member, invitation.ID), apperr.Forbidden)
		f.requireErrorKind(f.RemoveMember(ctx, second.Member, manager.ID), apperr.Forbidden)
		f.requireErrorKind(f.RemoveMember(ctx, second.Member, third.Member.ID), apperr.Forbidden)
		f.requireErrorKind(f.RevokeToken(ctx, second.Member, tokens[0].ID), apperr.NotFound)
		f.requireErrorKind(f.RemoveMember(ctx, manager.Member, manager.ID), apperr.Conflict)

		f.requireNoError(f.RevokeInvitation(ctx, manager.Member, invitation.ID))
		_, err = f.AcceptInvitation(ctx, code)
		f.requireErrorKind(err, apperr.NotFound)

		f.requireNoError(f.RemoveMember(ctx, second.Member, second.Member.ID))
		f.requireNoError(f.RevokeToken(ctx, manager.Member, tokens[2].ID))

		for _, token := range []string{second.Token, third.Token} {
			_, err := f.authorizeByToken("a.example", token)
			f.requireErrorKind(err, apperr.Unauthorized)
		}

		f.requireNoError(f.authorizeBySession(manager))
		f.requireNoError(f.RevokeToken(ctx, manager.Member, tokens[0].ID))
		f.requireErrorKind(f.authorizeBySession(manager), apperr.Unauthorized)
	})
}

func TestInvitationsAreSingleUseAndSessionsExpire(t *testing.T) {
	f := newSQLiteFixture(t)
	manager := ownertest.ClaimDomain(t, f.store, "a.example")
	usedCode := f.createInvitationCode(manager.Member, "Prompt")
	expiredCode := f.createInvitationCode(manager.Member, "Late")

	_, err := f.AcceptInvitation(t.Context(), usedCode)
	f.requireNoError(err)

	_, err = f.AcceptInvitation(t.Context(), usedCode)
	f.requireErrorKind(err, apperr.NotFound)

	f.advanceClock(ownership.InvitationTTL)
	_, err = f.AcceptInvitation(t.Context(), expiredCode)
	f.requireErrorKind(err, apperr.NotFound)
	f.requireNoError(f.authorizeBySession(manager))

	f.advanceClock(ownership.SessionTTL)
	f.requireErrorKind(f.authorizeBySession(manager), apperr.Unauthorized)
}

func TestInvalidUpdateLeavesSettingsUnchanged(t *testing.T) {
	f := newSQLiteFixture(t)
	member := ownertest.ClaimDomain(t, f.store, "a.example").Member

	err := f.UpdateSettings(t.Context(), member, ownership.SettingsUpdate{FeedURL: new("https://a.example/feed")})
	f.requireErrorKind(err, apperr.Conflict, "not followed")

	f.seedShops("a.example")

	for expectedMessage, update := range map[string]ownership.SettingsUpdate{
		"1001 characters": {Description: new(strings.Repeat("ü", 1001)), RequestDelaySeconds: new(5)},
		"and 300 seconds": {Description: new("Tea"), RequestDelaySeconds: new(301)},
		"must lie":        {RequestDelaySeconds: new(-1)},
		"no web address":  {Description: new("Tea"), FeedURL: new("ftp://a.example/feed")},
	} {
		f.requireErrorKind(f.UpdateSettings(t.Context(), member, update), apperr.Invalid, expectedMessage)
	}

	settings, err := f.GetSettings(t.Context(), member)
	f.requireNoError(err)

	if settings.Description != "" || settings.RequestDelay != 0 {
		t.Errorf("got %+v, expected unchanged settings", settings)
	}
}

func TestMembersSeeOnlyTheHostOfTheOperatorsFeed(t *testing.T) {
	const operatorFeedURL = "https://network.example/apikey/SECRET/feed"

	f := newSQLiteFixture(t)
	shop := catalogstore.ShopParams{Name: "a.example", StartURL: "https://a.example/", FeedURL: operatorFeedURL}

	_, err := f.store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{shop})
	f.requireNoError(err)

	member := ownertest.ClaimDomain(t, f.store, "a.example").Member

	// The first URL is the one that the form shows, so submitting it changes nothing.
	for _, testCase := range []struct{ submittedURL, storedURL string }{
		{"https://network.example" + model.RedactedPath, operatorFeedURL},
		{"https://a.example/feed?key=own", "https://a.example/feed?key=own"},
	} {
		f.requireNoError(f.UpdateSettings(t.Context(), member, ownership.SettingsUpdate{FeedURL: &testCase.submittedURL}))

		settings, err := f.GetSettings(t.Context(), member)
		f.requireNoError(err)

		if settings.FeedURL() != testCase.submittedURL || settings.Shop.FeedURL != testCase.storedURL {
			t.Errorf("got %q shown and %q stored, expected %+v", settings.FeedURL(), settings.Shop.FeedURL, testCase)
		}
	}
}

func TestCrawlUsesOwnerFeedAndRequestDelayAndLogsRequests(t *testing.T) {
	const feed = "id\ttitle\tlink\tprice\tavailability\n7\tMatcha\thttps://a.example/matcha\t9.00 EUR\tin_stock\n"

	f := newSQLiteFixture(t)
	site := f.web.AddSite("a.example", storefront.NewShopify(storefront.New(storefront.Info{Name: "A"})))
	site.Override("/feed.txt", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(feed)) }))

	_, err := f.store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: "a.example", StartURL: "https://a.example/"}})
	f.requireNoError(err)

	member := ownertest.ClaimDomain(t, f.store, "a.example").Member
	update := ownership.SettingsUpdate{RequestDelaySeconds: new(1), FeedURL: new("a.example/feed.txt")}
	f.requireNoError(f.UpdateSettings(t.Context(), member, update))

	f.crawlShop("a.example")
	_, err = f.store.Catalog.GetListing(t.Context(), "a.example", "7")
	f.requireNoError(err)

	requests := site.Requests()
	for _, violation := range requests.FindViolations(time.Second) {
		t.Error(violation)
	}

	var cursor time.Time
	for i, request := range slices.Backward(requests) {
		page, nextCursor, err := f.ListRequests(t.Context(), member, cursor, 1)
		f.requireNoError(err)

		if request.Target == "/feed.txt" {
			request.Target = model.RedactedPath
		}

		logged := page[0]
		if logged.Path() != request.Target || logged.Status != request.Status || logged.Job != "Catalog" || nextCursor.IsZero() != (i == 0) {
			t.Errorf("request %d: got %+v, expected %s", i, page, request.Target)
		}

		cursor = nextCursor
	}
}

func TestBackupRestoresOrganizationsAndOptOuts(t *testing.T) {
	source := newSQLiteFixture(t)
	manager := ownertest.ClaimDomain(t, source.store, "a.example")
	invitationCode := source.createInvitationCode(manager.Member, "Colleague")
	source.proveOwnership(ownership.PurposeOptOut, ownership.MethodDNS, "b.example")

	var archive bytes.Buffer
	source.requireNoError(backup.Write(t.Context(), source.store, &archive))

	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		restoreBackup := func() error { return backup.Restore(t.Context(), bytes.NewReader(archive.Bytes()), database.Options) }

		// A failed verification attempt on a new server must not make its database count as non-empty.
		f := newFixture(t, database)
		f.DisableRateLimit = false
		_, err := f.completeChallenge(ownership.MethodDNS, f.startChallenge(ownership.PurposeClaim, "c.example"))
		f.requireErrorKind(err, apperr.FailedDependency)
		f.requireNoError(restoreBackup())

		f = newFixture(t, database)
		f.requireNoError(f.authorizeBySession(manager))
		_, err = f.AcceptInvitation(t.Context(), invitationCode)
		f.requireNoError(err)
		f.requireErrorKind(restoreBackup(), db.ErrDatabaseNotEmpty)

		f.seedShops("shop.b.example")
		f.assertOptedOut("shop.b.example")
	})
}

func TestOrganizationLimitsAreEnforced(t *testing.T) {
	runOnEachEngine(t, func(f *fixture) {
		ctx := f.Context()
		manager := ownertest.ClaimDomain(f, f.store, "a.example").Member

		for range 99 {
			f.createInvitationCode(manager, "Colleague")
		}

		for range 24 {
			_, _, err := f.CreateToken(ctx, manager, "Script")
			f.requireNoError(err)
		}

		_, _, err := f.CreateInvitation(ctx, manager, "Colleague")
		f.requireErrorKind(err, apperr.Conflict, "100 members")

		_, _, err = f.CreateToken(ctx, manager, "Script")
		f.requireErrorKind(err, apperr.Conflict, "25 tokens")

		_, _, err = f.CreateInvitation(ctx, manager, strings.Repeat("a", ownership.MaxNameLength+1))
		f.requireErrorKind(err, apperr.Invalid, "100")

		longDescription := strings.Repeat("a", ownership.MaxDescriptionLength+1)
		err = f.UpdateSettings(ctx, manager, ownership.SettingsUpdate{Description: &longDescription})
		f.requireErrorKind(err, apperr.Invalid, "1000")
	})
}
