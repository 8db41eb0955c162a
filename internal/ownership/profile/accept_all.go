package profile

import (
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
)

// AcceptEntries publishes the suggestions with the given ids, and replaces the values of those in editedValues.
// The explicit ids prevent publishing a suggestion that was added after the member loaded the list.
//
// It publishes nothing if a value is invalid. A suggestion that would replace a member's text stays open.
func (s *Service) AcceptEntries(ctx context.Context, member ownership.Member, ids []int64, editedValues map[int64]string) error {
	suggested, accepted, err := s.listEntries(ctx, member.Domain)
	if err != nil {
		return err
	}

	selected := slices.DeleteFunc(suggested, func(entry Entry) bool { return !slices.Contains(ids, entry.ID) })

	for i, entry := range selected {
		if value, isEdited := editedValues[entry.ID]; isEdited {
			selected[i], err = s.applyEdit(entry, value)
			if err != nil {
				return err
			}
		}
	}

	for _, entry := range dropConflictingEntries(selected, accepted, editedValues) {
		if err := s.publishEntry(ctx, member, entry); err != nil {
			return err
		}
	}

	return nil
}

// dropConflictingEntries keeps at most one of selected for each single-valued field. It prefers a value in editedValues,
// then the accepted value if a member typed it, then a suggestion that a member edited, and then the newest one.
func dropConflictingEntries(selected, accepted []Entry, editedValues map[int64]string) []Entry {
	winnerByField := map[string]int64{}

	for _, entry := range selected {
		winnerByField[entry.Field] = entry.ID
	}

	for _, entry := range slices.Concat(selected, accepted) {
		if entry.Edited {
			winnerByField[entry.Field] = entry.ID
		}
	}

	for _, entry := range selected {
		if _, isEdited := editedValues[entry.ID]; isEdited {
			winnerByField[entry.Field] = entry.ID
		}
	}

	return slices.DeleteFunc(selected, func(entry Entry) bool {
		return !extract.Field(entry.Field).IsList() && winnerByField[entry.Field] != entry.ID
	})
}
