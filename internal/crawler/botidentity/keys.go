package botidentity

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
)

// keyPropagationDelay is the time after which every verifier and every running client knows a new key.
const keyPropagationDelay = botauth.DirectoryTTL + fetch.KeyCacheTTL

// KeyState is a stage in the lifecycle of a key.
type KeyState string

// The key states, in lifecycle order.
const (
	KeyAnnounced KeyState = "announced" // in the key directory, and not yet signing
	KeySigning   KeyState = "signing"
	KeyRetiring  KeyState = "leaving" // in the key directory, and no longer signing
	KeyRetired   KeyState = "retired"
	KeyWithdrawn KeyState = "withdrawn" // removed immediately, because it may be compromised
)

// Key is one of the crawler's keys with its lifecycle.
type Key struct {
	botauth.Key
	State       KeyState
	PublishedAt time.Time
	SignsFrom   time.Time
	RetiredAt   time.Time // zero for the newest key
}

// ListKeys returns all keys, including retired ones, oldest first.
func (s *Service) ListKeys(ctx context.Context) ([]Key, error) {
	records, err := s.Store.GetOrCreateSigningKeys(ctx, botauth.NewSeed)
	if err != nil {
		return nil, err
	}

	keys := make([]Key, len(records))
	now := s.Clock.Now()

	// The state of a key depends on the newer keys.
	var isSuperseded, isWithdrawn bool

	for i, record := range slices.Backward(records) {
		keyPair, err := botauth.NewKeyFromSeed(record.Seed)
		if err != nil {
			return nil, fmt.Errorf("load signing key %d: %w", record.Serial, err)
		}

		state := KeySigning

		switch {
		case isWithdrawn:
			state = KeyWithdrawn
		case !record.IsPublishedAt(now):
			state = KeyRetired
		case isSuperseded:
			state = KeyRetiring
		case i > 0 && record.ActiveFrom.After(now):
			state = KeyAnnounced
		}

		keys[i] = Key{
			Key:         keyPair,
			State:       state,
			PublishedAt: record.PublishedAt,
			SignsFrom:   record.ActiveFrom,
			RetiredAt:   record.RetiredAt,
		}

		if state != KeyAnnounced {
			isSuperseded = true
		}

		// Only ReplaceKeys adds a successor that signs without being announced first.
		if !record.ActiveFrom.After(record.PublishedAt) {
			isWithdrawn = true
		}
	}

	return keys, nil
}

// RotateKey adds a key that starts to sign once every cached key directory contains it. The previous key then stays
// published for the same duration again.
func (s *Service) RotateKey(ctx context.Context) error {
	return s.addKey(ctx, keyPropagationDelay, 2*keyPropagationDelay)
}

// ReplaceKeys withdraws all keys and immediately signs with a new one, which verifiers reject until their cached key
// directory expires.
func (s *Service) ReplaceKeys(ctx context.Context) error { return s.addKey(ctx, 0, 0) }

func (s *Service) addKey(ctx context.Context, activationDelay, retirementDelay time.Duration) error {
	// This creates the first key if there is none, so that the new key has a predecessor.
	if _, err := s.Client.LoadKeys(ctx); err != nil {
		return err
	}

	now := s.Clock.Now()
	return s.Store.RotateSigningKey(ctx, botauth.NewSeed(), now.Add(activationDelay), now.Add(retirementDelay))
}
