package audit

import (
	"context"
	"errors"

	"github.com/shopwren/shopwren/internal/storage/auditstore"
)

// Change describes what the operator is about to do.
type Change struct {
	Action  string   // its title is the message "action." + Action
	Shop    string   // the shop or domain whose erasure also erases the entry; may be empty
	Subject string   // what is changed, as the operator knows it
	Detail  string   // the new value, in no particular language
	Targets []Target // without any, the change cannot be undone
}

// Target names one state of a registered kind.
type Target struct{ Kind, ID string }

// recording collects the targets of a change and of those nested in it.
type recording struct {
	targets []auditstore.TargetStates
	isKnown map[Target]bool
}

type recordingKey struct{}

// Record calls apply and logs the change, unless it left all its targets as they were. If apply fails after it changed
// a target, that part is logged too. A call with the context that apply received becomes part of the outer change.
func (l *Log) Record(ctx context.Context, change Change, apply func(context.Context) error) error {
	if outer, ok := ctx.Value(recordingKey{}).(*recording); ok {
		if err := l.addTargets(ctx, outer, change); err != nil {
			return err
		}

		return apply(ctx)
	}

	return l.store.WithLogLock(ctx, func(ctx context.Context) error {
		current := &recording{isKnown: map[Target]bool{}}
		if err := l.addTargets(ctx, current, change); err != nil {
			return err
		}

		applyErr := apply(context.WithValue(ctx, recordingKey{}, current))
		if applyErr != nil && len(current.targets) == 0 {
			return applyErr
		}

		if err := l.appendEntry(context.WithoutCancel(ctx), change, current); err != nil {
			return errors.Join(applyErr, err)
		}

		return applyErr
	})
}

func (l *Log) addTargets(ctx context.Context, current *recording, change Change) error {
	for _, target := range change.Targets {
		if current.isKnown[target] {
			continue
		}

		state, err := l.loadState(ctx, target.Kind, target.ID)
		if err != nil {
			return err
		}

		current.isKnown[target] = true
		current.targets = append(current.targets, auditstore.TargetStates{Kind: target.Kind, ID: target.ID, Shop: change.Shop, Before: state})
	}

	return nil
}

func (l *Log) appendEntry(ctx context.Context, change Change, current *recording) error {
	var changedTargets []auditstore.TargetStates

	for _, target := range current.targets {
		state, err := l.loadState(ctx, target.Kind, target.ID)
		if err != nil {
			return err
		}

		if state != target.Before {
			target.After = state
			changedTargets = append(changedTargets, target)
		}
	}

	if len(current.targets) > 0 && len(changedTargets) == 0 {
		return nil
	}

	entry := Entry{Action: change.Action, Shop: change.Shop, Subject: change.Subject, Detail: change.Detail}

	return l.store.AppendEntry(ctx, entry, changedTargets)
}
