package assess_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/assessment/assess"
)

func TestClusterActionIsOneChangeWithUndo(t *testing.T) {
	runOnEachDatabase(t, func(f *fixture) {
		f.addCopy("a.example")
		f.addCopy("b.example")
		f.assessDomains("a.example", "b.example")
		f.requireNoError(f.SetReview(f.Context(), "a.example", "called", false))

		listStates := func() (states []string) {
			for _, report := range f.assessDomains("a.example", "b.example") {
				states = append(states, fmt.Sprint(f.encodeJSON(report.Review.Note), report.Review.Reviewed))
			}

			return states
		}

		for range 2 {
			f.requireNoError(f.ReviewCluster(f.Context(), f.getCluster("b.example"), assess.ClusterAction{Note: "reported", Reviewed: new(true)}))
		}

		err := f.ReviewCluster(f.Context(), f.getCluster("b.example"), assess.ClusterAction{Note: strings.Repeat("x", assess.MaxTextLength-10)})
		f.assertEqual("overlong note is refused", errors.Is(err, apperr.Invalid), true)
		f.assertEqual("after the action", listStates(), `["called\nreported"true "reported"true]`)

		entries, err := f.auditLog.List(f.Context(), 0, 10)
		f.requireNoError(err)
		f.assertEqual("log", []any{len(entries), entries[0].Action}, "[2 domain.cluster_done]")

		_, err = f.auditLog.Undo(f.Context(), entries[0].ID)
		f.requireNoError(err)
		f.assertEqual("after the undo", listStates(), `["called"false nullfalse]`)
	})
}

func TestReviewPagesAndNeighborsFollowFilter(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		for _, name := range []string{"e.example", "d.example", "c.example", "b.example", "a.example"} {
			f.addCopy(name)
			f.assessDomains(name)
		}

		f.requireNoError(f.SetReview(f.Context(), "b.example", "", true))
		getPage := func(filter assess.Filter, expected string) assess.ReviewPage {
			page, err := f.GetReviewPage(f.Context(), filter, 2)
			f.requireNoError(err)
			f.assertEqual("first row, previous and next page", []any{page.Rows[0].Domain, page.Previous.Domain != "", page.Next.Domain != ""}, expected)

			return page
		}

		page := getPage(assess.Filter{}, "[a.example false true]")
		page = getPage(assess.Filter{After: page.Next}, "[c.example true true]")
		getPage(assess.Filter{After: page.Next}, "[e.example true false]")
		getPage(assess.Filter{Before: page.Previous}, "[a.example false true]")
		f.assertEqual("counts", page.ReviewCounts, "{5 4 false}")

		for name, expected := range map[string]string{"a.example": " c.example", "b.example": "a.example c.example", "e.example": "d.example "} {
			previous, next, err := f.FindReviewNeighbors(f.Context(), assess.Filter{UnreviewedOnly: true}, name)
			f.requireNoError(err)
			f.assertEqual("neighbors of "+name, previous+" "+next, expected)
		}
	})
}

func TestImportReportsEachRow(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.assessDomains("old.example", "erased.example")
		time.Sleep(25 * time.Hour)
		f.requireNoError(f.RunScheduledAssessment(f.Context(), "erased.example"))
		f.assessDomains("fresh.example")
		f.requireNoError(f.EraseDomain(f.Context(), "erased.example"))
		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), "private.example", true))

		const list = "Reported this week\nnew.example\nhttps://WWW.new.example/x\nold.example\nfresh.example\nerased.example\nshop.private.example\nnonsense\n"
		rows, err := f.ImportDomains(f.Context(), strings.NewReader(list))
		f.requireNoError(err)

		var statuses []assess.ImportStatus
		for _, row := range rows {
			statuses = append(statuses, row.Status)
		}

		f.assertEqual("statuses", statuses, "[title queued duplicate requeued fresh erased opted_out invalid]")

		_, err = f.ImportDomains(f.Context(), strings.NewReader(strings.Repeat("long.example\n", assess.MaxImportRows+1)))
		f.assertEqual("overlong list is refused", errors.Is(err, apperr.Invalid), true)

		dueNames, err := f.ListDueDomains(f.Context(), 10)
		f.requireNoError(err)
		f.assertEqual("due domains", dueNames, "[new.example old.example]")
	})
}
