package profile_test

import (
	"errors"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
)

func (f fixture) acceptAll(editedValues map[int64]string) error {
	var ids []int64
	for _, entry := range f.waitForReview().Suggested {
		ids = append(ids, entry.ID)
	}

	return f.AcceptEntries(f.Context(), f.member, ids, editedValues)
}

func TestAcceptingAllKeepsEditedDescriptionAfterNewClaim(t *testing.T) {
	const description = "We repair lamps.\n\nWe also sell them."

	site := fakeweb.Pages{"/": fakeweb.HTML(`<meta name="description" content="We have repaired and sold old lamps for many years now.">`)}

	runSimulation(t, site, func(f fixture) {
		f.requireNoError(f.AddEntry(f.Context(), f.member, extract.FieldDescription, "We repair lamps. \r\n\r\n\r\nWe also sell them.\r\n"))

		if findEntry(f.discoverAndWait().Suggested, extract.FieldDescription).ID == 0 {
			f.Fatal("the site's description was not suggested")
		}

		for _, isClaimedAgain := range []bool{false, true} {
			if isClaimedAgain {
				f.member = ownertest.ClaimDomain(f.T, f.store, testDomain).Member
			}

			f.requireNoError(f.acceptAll(nil))

			if actual := f.getProfile().Value(extract.FieldDescription); actual != description {
				f.Errorf("claimed again: %t: got description %q, expected %q", isClaimedAgain, actual, description)
			}
		}
	})
}

func TestAcceptingAllPublishesNothingIfEditIsInvalid(t *testing.T) {
	runSimulation(t, newCompanySitePages(), func(f fixture) {
		email := findEntry(f.discoverAndWait().Suggested, extract.FieldEmail)

		err := f.acceptAll(map[int64]string{email.ID: "no address"})
		if !errors.Is(err, apperr.Invalid) || !f.getProfile().IsEmpty() {
			f.Errorf("got error %v and profile %+v, expected apperr.Invalid and an empty profile", err, f.getProfile())
		}
	})
}

func TestRemovedLogoCanComeBack(t *testing.T) {
	runSimulation(t, newCompanySitePages(), func(f fixture) {
		ctx := f.Context()
		logoID := findEntry(f.discoverAndWait().Suggested, extract.FieldLogo).ID

		expectLogo := func(step string, isExpected bool) {
			if _, err := f.GetLogo(ctx, testDomain); (err == nil) != isExpected {
				f.Errorf("%s: got error %v, expected a logo: %t", step, err, isExpected)
			}
		}

		f.requireNoError(f.AcceptEntry(ctx, f.member, logoID, nil))
		f.requireNoError(f.RejectEntry(ctx, f.member, logoID))
		expectLogo("removed", false)

		f.requireNoError(f.AcceptEntry(ctx, f.member, logoID, nil))
		expectLogo("accepted again", true)

		for range 2 {
			f.requireNoError(f.RejectEntry(ctx, f.member, logoID))
		}

		f.requireNoError(f.ForgetRejectedLogos(ctx, f.member))
		time.Sleep(f.JobPolicy().MinInterval) // on the fake clock

		logoID = findEntry(f.discoverAndWait().Suggested, extract.FieldLogo).ID
		f.requireNoError(f.AcceptEntry(ctx, f.member, logoID, nil))
		expectLogo("rejected and suggested again", true)
	})
}
