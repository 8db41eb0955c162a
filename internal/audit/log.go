// Package audit keeps the log of the operator's changes, and undoes them.
//
// A service registers each kind of state that the operator can set, and makes its changes through [Log.Record].
// The log stores the state before and after, so no service needs code of its own for an undo.
package audit

import (
	"context"
	"embed"
	"encoding/json/v2"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/storage/auditstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// RetentionDays is how long a change stays in the log.
const RetentionDays = 90

//go:embed messages
var messageFiles embed.FS

var messageCatalog = locale.Register("audit", messageFiles)

// Entry is one logged change.
type Entry = auditstore.Entry

// Store stores the log.
type Store interface {
	WithLogLock(ctx context.Context, fn func(context.Context) error) error
	AppendEntry(ctx context.Context, entry Entry, targets []auditstore.TargetStates) error
	GetEntry(ctx context.Context, id int64) (Entry, error)
	ListEntries(ctx context.Context, beforeID int64, limit int) ([]Entry, error)
	ListTargets(ctx context.Context, id int64) ([]auditstore.TargetStates, error)
	HasLaterChange(ctx context.Context, id int64) (bool, error)
	MarkUndone(ctx context.Context, id int64) error
	PruneEntries(ctx context.Context, retention time.Duration) error
}

// Log records and undoes changes.
type Log struct {
	store             Store
	updateDerivedData func(context.Context) error
	kinds             map[string]stateKind
}

// stateKind loads and saves the states of one kind of target, as JSON.
type stateKind struct {
	loadState func(ctx context.Context, id string) (string, error)
	saveState func(ctx context.Context, id, state string) error
}

// New returns a Log that calls updateDerivedData after each undo.
func New(store Store, updateDerivedData func(context.Context) error) *Log {
	return &Log{store: store, updateDerivedData: updateDerivedData, kinds: map[string]stateKind{}}
}

// RegisterKind must be called before the log is used. The name and the JSON form of State are a storage format.
// State holds only what the operator sets, because any other difference prevents an undo. saveState must not call Record.
func RegisterKind[State any](
	log *Log, name string,
	loadState func(ctx context.Context, id string) (State, error), saveState func(ctx context.Context, id string, state State) error,
) {
	log.kinds[name] = stateKind{
		loadState: func(ctx context.Context, id string) (string, error) {
			state, err := loadState(ctx, id)
			if err != nil {
				return "", err
			}

			return db.EncodeJSON(state)
		},
		saveState: func(ctx context.Context, id, encoded string) error {
			var state State
			if err := json.Unmarshal([]byte(encoded), &state, db.JSONOptions); err != nil {
				return fmt.Errorf("decode the state of %s %q: %w", name, id, err)
			}

			return saveState(ctx, id, state)
		},
	}
}

func (l *Log) loadState(ctx context.Context, kindName, id string) (string, error) {
	kind, ok := l.kinds[kindName]
	if !ok {
		return "", fmt.Errorf("load the state of %q: the kind %q is not registered", id, kindName)
	}

	return kind.loadState(ctx, id)
}

// List returns at most limit entries with an id below beforeID, newest first. A beforeID of 0 selects all.
func (l *Log) List(ctx context.Context, beforeID int64, limit int) ([]Entry, error) {
	return l.store.ListEntries(ctx, beforeID, limit)
}

// PruneExpired deletes the entries that are older than RetentionDays.
func (l *Log) PruneExpired(ctx context.Context) error {
	return l.store.PruneEntries(ctx, RetentionDays*24*time.Hour)
}

// DescribeAction returns the title of an entry's action in language.
func DescribeAction(language *locale.Locale, action string) string {
	return messageCatalog.Translator(language).Translate("action." + action)
}
