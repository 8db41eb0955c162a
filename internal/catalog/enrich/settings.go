package enrich

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/title"
)

// settingsOverrideCooldown is the minimum time between two replacements of the stored settings by one process.
// It keeps two processes with different settings from overwriting each other's facts continuously.
const settingsOverrideCooldown = 10 * time.Minute

// settingsSnapshot holds the settings that the stored facts were derived with. It is stored as JSON.
type settingsSnapshot struct {
	Revision int
	Rules    map[string]config.FactRules // by collection name

	Vocabulary []title.Definition `json:",omitempty"`
}

// LoadStoredSettings returns a configuration that holds only the collection rules and the vocabulary that the stored facts were derived with.
func LoadStoredSettings(ctx context.Context, store SettingsStore) (*config.Config, error) {
	encoded, err := store.GetFactSettings(ctx)
	if err != nil {
		return nil, err
	}

	settings := &config.Config{}
	if encoded == "" {
		return settings, nil
	}

	var snapshot settingsSnapshot
	if err := json.Unmarshal([]byte(encoded), &snapshot); err != nil {
		return nil, fmt.Errorf("decode stored fact settings: %w", err)
	}

	settings.Vocabulary = snapshot.Vocabulary

	for name, rules := range snapshot.Rules {
		settings.Collections = append(settings.Collections, config.Collection{Name: name, FactRules: rules})
	}

	return settings, nil
}

// LoadEffectiveSettings falls back to the stored settings, so that a command without a configuration
// does not remove the categories of a server that has one.
func (e *Enricher) LoadEffectiveSettings(ctx context.Context) (*config.Config, error) {
	if e.settings.HasFactRules() {
		return e.settings, nil
	}

	return LoadStoredSettings(ctx, e.stores.Catalog)
}

// resolvePendingSettings returns the settings to derive facts with. newSnapshot is their encoded form if it must replace
// the stored snapshot, and "" if the two are equal or the cooldown has not elapsed.
func (e *Enricher) resolvePendingSettings(ctx context.Context) (settings *config.Config, newSnapshot string, err error) {
	storedSnapshot, err := e.stores.Catalog.GetFactSettings(ctx)
	if err != nil {
		return nil, "", err
	}

	settings, err = e.LoadEffectiveSettings(ctx)
	if err != nil {
		return nil, "", err
	}

	newSnapshot, err = e.encodeSettings(settings)
	if err != nil {
		return nil, "", err
	}

	if newSnapshot == storedSnapshot || e.isInSettingsCooldown() {
		return settings, "", nil
	}

	return settings, newSnapshot, nil
}

func (e *Enricher) encodeSettings(settings *config.Config) (string, error) {
	snapshot := settingsSnapshot{Revision: e.revision, Rules: map[string]config.FactRules{}, Vocabulary: settings.Vocabulary}
	for _, collection := range settings.Collections {
		if hasOwnRules(collection) {
			snapshot.Rules[collection.Name] = collection.FactRules
		}
	}

	encoded, err := json.Marshal(snapshot)
	if err != nil {
		return "", fmt.Errorf("encode fact settings: %w", err)
	}

	return string(encoded), nil
}

func (e *Enricher) startSettingsCooldown() {
	e.mutex.Lock()
	defer e.mutex.Unlock()

	e.settingsAppliedAt = e.stores.DB.Now()
}

func (e *Enricher) isInSettingsCooldown() bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()

	return e.stores.DB.Now().Sub(e.settingsAppliedAt) < settingsOverrideCooldown
}
