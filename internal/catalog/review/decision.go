package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/corrections"
	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// maxSelectionSize is the maximum number of entries in one decision.
const maxSelectionSize = 500

// ErrInapplicableAction is wrapped by the error for a decision that does not suit all of its entries.
var ErrInapplicableAction = errors.New("invalid decision")

// Action is what a decision does with its entries.
type Action string

// The values of Action.
const (
	Accept   Action = "accept"   // confirms the value, or joins the offers of a doubtful match
	Dismiss  Action = "dismiss"  // closes the entry, and changes nothing else
	SetValue Action = "set"      // corrects the entry's Field
	Join     Action = "join"     // makes the entry's two offers one item
	Separate Action = "separate" // keeps them apart
)

// Decision is the operator's decision about a selection of entries.
type Decision struct {
	EntryIDs []int64
	Action   Action
	// Value is that of a correction. For nutrition it may also be a number, which is the protein per 100 g.
	Value string
	// CheckEntries can refuse the decision for the current state of the entries. It may be nil.
	CheckEntries func([]Entry) error
}

// Decide applies a decision to the whole item of each entry, as one change that can be undone, and returns the entries.
// It yields apperr.NotFound if an entry no longer exists, and then changes nothing.
func (s *Service) Decide(ctx context.Context, decision Decision) ([]Entry, error) {
	entries, err := s.loadSelection(ctx, decision)
	if err != nil {
		return nil, err
	}

	var plan decisionPlan
	for i := range entries {
		if err := plan.addEntry(&entries[i], decision); err != nil {
			return nil, err
		}
	}

	statusIDs, err := s.expandToItems(ctx, plan.statusEntries)
	if err != nil {
		return nil, err
	}

	err = s.dependencies.Log.Record(ctx, describeChange(decision, entries, statusIDs), func(ctx context.Context) error {
		if err := s.applyOverrides(ctx, &plan); err != nil || len(statusIDs) == 0 {
			return err
		}

		return s.catalog.SaveReviewStatus(ctx, statusIDs, decision.Action.resolveStatus())
	})
	if err != nil {
		return nil, err
	}

	return entries, s.dependencies.UpdateDerivedData(ctx)
}

func (a Action) resolveStatus() model.ReviewStatus {
	if a == Dismiss || a == Separate {
		return model.ReviewDismissed
	}

	return model.ReviewAccepted
}

func (s *Service) loadSelection(ctx context.Context, decision Decision) ([]Entry, error) {
	if len(decision.EntryIDs) == 0 {
		return nil, apperr.Invalid.Errorf("no review entry is selected")
	}

	if len(decision.EntryIDs) > maxSelectionSize {
		return nil, apperr.Invalid.Errorf("got %d review entries: expected at most %d", len(decision.EntryIDs), maxSelectionSize)
	}

	stored, err := s.catalog.ListReviewEntries(ctx, decision.EntryIDs)
	if err != nil {
		return nil, err
	}

	entries, err := s.loadEntries(ctx, stored, catalogstore.WithoutDescription)
	if err != nil {
		return nil, err
	}

	for _, id := range decision.EntryIDs {
		if !slices.ContainsFunc(entries, func(entry Entry) bool { return entry.ID == id }) {
			return nil, apperr.NotFound.Errorf("review entry %d does not exist: an entry is deleted when its value changes", id)
		}
	}

	if decision.CheckEntries == nil {
		return entries, nil
	}

	return entries, decision.CheckEntries(entries)
}

// decisionPlan holds the changes of a decision. An override needs no status, because it removes the entry's cause.
type decisionPlan struct {
	statusEntries []*Entry
	edits         []corrections.Edit
	joins         [][]model.ProductKey
	separations   [][2]model.ProductKey
}

// addEntry also sets the status of entry to the result of the decision.
func (p *decisionPlan) addEntry(entry *Entry, decision Decision) error {
	action := decision.Action
	if action == Accept && entry.Kind == model.ReviewDoubtfulMatch {
		action = Join
	}

	isPair := entry.IsPair() && entry.Related != nil
	entry.Status = action.resolveStatus()

	switch {
	case action == Accept && entry.CanAccept(), action == Dismiss:
		p.statusEntries = append(p.statusEntries, entry)
	case action == Join && isPair:
		p.joins = append(p.joins, []model.ProductKey{entry.Key, entry.Related.Key()})
	case action == Separate && isPair:
		p.separations = append(p.separations, [2]model.ProductKey{entry.Key, entry.Related.Key()})
	case action == SetValue && entry.Field() != "":
		return p.addEdits(entry, decision.Value)
	default:
		return apperr.Invalid.Errorf("%w: action %q does not apply to review entry %d of kind %s",
			ErrInapplicableAction, decision.Action, entry.ID, entry.Kind)
	}

	return nil
}

func (p *decisionPlan) addEdits(entry *Entry, value string) error {
	field := entry.Field()
	if len(p.edits) > 0 && p.edits[0].Field != field {
		return apperr.Invalid.Errorf("%w: one value cannot set both %s and %s", ErrInapplicableAction, p.edits[0].Field, field)
	}

	value = completeValue(entry, strings.TrimSpace(value))
	if value == "" {
		return apperr.Invalid.Errorf("%w: no value is given", enrich.ErrInvalidCorrection)
	}

	for i, offer := range entry.ListCoveredOffers() {
		if i == 0 || field.IsPerVariant() || offer.MatchID != "" {
			p.edits = append(p.edits, corrections.Edit{Key: offer.Key(), Field: field, Value: value, WholeItem: true})
		}
	}

	return nil
}

// completeValue adds the known nutrients to a bare protein content.
func completeValue(entry *Entry, value string) string {
	protein, isNumber := facts.ParseNutritionNumber(strings.TrimSuffix(strings.ReplaceAll(value, " ", ""), "%"))
	if entry.Field() != model.NutritionField || !isNumber {
		return value
	}

	var nutrition model.Nutrition
	if known := entry.Subject.Nutrition(); known != nil {
		nutrition = *known
	}

	nutrition.ProteinG = &protein

	return facts.FormatNutrition(&nutrition)
}

func (s *Service) applyOverrides(ctx context.Context, plan *decisionPlan) error {
	switch {
	case len(plan.edits) > 0:
		return s.dependencies.Corrector.Apply(ctx, plan.edits)
	case len(plan.joins) > 0:
		return s.dependencies.Joiner.JoinItems(ctx, plan.joins...)
	case len(plan.separations) > 0:
		return s.dependencies.Joiner.KeepApart(ctx, plan.separations...)
	default:
		return nil
	}
}

// describeChange names a product only if all entries are of one shop, because erasure finds a log entry by one shop.
func describeChange(decision Decision, entries []Entry, statusIDs []int64) audit.Change {
	const maxSubjectLength = 80

	change := audit.Change{Action: "review." + string(decision.Action), Detail: model.SanitizeLine(decision.Value)}

	for _, id := range statusIDs {
		change.Targets = append(change.Targets, audit.Target{Kind: statusTargetKind, ID: strconv.FormatInt(id, 10)})
	}

	if !slices.ContainsFunc(entries, func(entry Entry) bool { return entry.Key.Shop != entries[0].Key.Shop }) {
		change.Shop = entries[0].Key.Shop
		change.Subject = fmt.Sprintf("%s (%s)", model.TruncateWithEllipsis(entries[0].Subject.Listing.Title, maxSubjectLength), change.Shop)

		if len(entries) > 1 {
			change.Subject += fmt.Sprintf(" +%d", len(entries)-1)
		}

		return change
	}

	labels := make([]string, len(entries))
	for i, entry := range entries {
		labels[i] = fmt.Sprintf("#%d", entry.ID)
	}

	change.Subject = model.TruncateWithEllipsis(strings.Join(labels, ", "), maxSubjectLength)

	return change
}
