package assess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// The kinds of state in the log of changes.
const (
	reviewStateKind     = "domain_review"
	watchWordsStateKind = "watch_words"
)

// reviewState is what the operator sets on one domain. It is the zero value for a domain without an assessment.
type reviewState struct {
	Note     string `json:"note"`
	Reviewed bool   `json:"reviewed"`
}

func (a *Assessor) registerStateKinds() {
	audit.RegisterKind(a.audit, reviewStateKind, a.loadReviewState, a.saveReviewState)

	audit.RegisterKind(a.audit, watchWordsStateKind,
		func(ctx context.Context, _ string) ([]string, error) { return a.store.ListWatchWords(ctx) },
		func(ctx context.Context, _ string, words []string) error {
			return a.replaceWatchWords(ctx, words)
		})
}

func (a *Assessor) loadReviewState(ctx context.Context, name string) (reviewState, error) {
	assessment, err := a.store.GetAssessment(ctx, name)
	if errors.Is(err, db.ErrNotFound) {
		return reviewState{}, nil
	}

	return reviewState{Note: assessment.Note, Reviewed: assessment.Reviewed}, err
}

func (a *Assessor) saveReviewState(ctx context.Context, name string, state reviewState) error {
	err := a.store.SaveReview(ctx, name, state.Note, state.Reviewed)
	if errors.Is(err, db.ErrNotFound) {
		return newNotAssessedError(name)
	}

	return err
}

// SetReview stores the operator's note on a domain and its reviewed flag, which a new warning resets.
func (a *Assessor) SetReview(ctx context.Context, name, note string, reviewed bool) error {
	note, err := normalizeMultilineText(note)
	if err != nil {
		return err
	}

	name = model.SanitizeLine(name)
	change := audit.Change{Action: "domain.review", Shop: name, Subject: name, Targets: []audit.Target{{Kind: reviewStateKind, ID: name}}}

	return a.audit.Record(ctx, change, func(ctx context.Context) error {
		return a.saveReviewState(ctx, name, reviewState{Note: note, Reviewed: reviewed})
	})
}

// ClusterAction is a change to all members of a cluster.
type ClusterAction struct {
	Note     string // added as a line to each member's note, unless it has that line
	Reviewed *bool  // nil keeps each member's flag
}

// ReviewCluster applies action to the members of cluster, as one change that can be undone.
func (a *Assessor) ReviewCluster(ctx context.Context, cluster Cluster, action ClusterAction) error {
	note, err := normalizeMultilineText(action.Note)
	if err != nil {
		return err
	}

	action.Note = note
	first := cluster.Domains[0]
	change := audit.Change{Action: action.getLogAction(), Shop: first, Subject: fmt.Sprintf("%s +%d", first, len(cluster.Domains)-1)}

	// The outer change has no targets of its own, so that each one is logged with its domain, whose erasure removes it.
	return a.audit.Record(ctx, change, func(ctx context.Context) error {
		states, err := a.computeReviewStates(ctx, cluster.Domains, action)
		if err != nil {
			return err
		}

		for name, state := range states {
			if err := a.SetReview(ctx, name, state.Note, state.Reviewed); err != nil {
				return err
			}
		}

		return nil
	})
}

func (c ClusterAction) getLogAction() string {
	switch {
	case c.Reviewed == nil:
		return "domain.cluster_note"
	case *c.Reviewed:
		return "domain.cluster_done"
	default:
		return "domain.cluster_open"
	}
}

// computeReviewStates returns the state of each of names after action, or an error if any of them would be invalid.
func (a *Assessor) computeReviewStates(ctx context.Context, names []string, action ClusterAction) (map[string]reviewState, error) {
	assessments, err := a.store.ListAssessments(ctx, names)
	if err != nil {
		return nil, err
	}

	states := map[string]reviewState{}

	for _, assessment := range assessments {
		state := reviewState{Note: assessment.Note, Reviewed: assessment.Reviewed}
		if action.Reviewed != nil {
			state.Reviewed = *action.Reviewed
		}

		if !strings.Contains("\n"+state.Note+"\n", "\n"+action.Note+"\n") {
			state.Note, err = normalizeMultilineText(state.Note + "\n" + action.Note)
			if err != nil {
				return nil, apperr.Invalid.Errorf("the note on %s would have more than %d characters", assessment.Name, MaxTextLength)
			}
		}

		states[assessment.Name] = state
	}

	return states, nil
}

// ListWatchWords returns the operator's keywords, which are matched against domain names, titles and companies.
func (a *Assessor) ListWatchWords(ctx context.Context) ([]string, error) {
	return a.store.ListWatchWords(ctx)
}

// SetWatchWords replaces the watch words with those in input, which are separated by commas or line breaks.
func (a *Assessor) SetWatchWords(ctx context.Context, input string) error {
	isSeparator := func(r rune) bool { return r == ',' || r == '\n' }

	var words []string
	for word := range strings.FieldsFuncSeq(input, isSeparator) {
		word = normalizeSearchText(word)
		if word != "" {
			words = append(words, word)
		}
	}

	hasOverlongWord := slices.ContainsFunc(words, func(word string) bool { return len(word) > maxIndicatorBytes })
	if len(words) > maxWatchWords || hasOverlongWord {
		return apperr.Invalid.Errorf("expected at most %d comma-separated watch words of up to %d bytes each", maxWatchWords, maxIndicatorBytes)
	}

	change := audit.Change{Action: "domain.watch_words", Targets: []audit.Target{{Kind: watchWordsStateKind}}}

	return a.audit.Record(ctx, change, func(ctx context.Context) error { return a.replaceWatchWords(ctx, words) })
}
