package fetch

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
)

// KeyCacheTTL is the maximum time that a running client takes to notice a key rotation.
const KeyCacheTTL = time.Minute

// KeySet is a snapshot of the crawler's signing keys.
type KeySet struct {
	Signing   botauth.Key
	Published []botauth.Key // the keys in the key directory
	All       []botauth.Key // including retired keys, to verify old requests

	loadedAt time.Time
}

// LoadKeys reads the keys from the database, creating the first one if necessary, and refreshes the client's cache.
func (c *Client) LoadKeys(ctx context.Context) (*KeySet, error) {
	records, err := c.store.GetOrCreateSigningKeys(ctx, botauth.NewSeed)
	if err != nil {
		return nil, err
	}

	keys := &KeySet{loadedAt: c.clock.Now()}

	for i, record := range records {
		key, err := botauth.NewKeyFromSeed(record.Seed)
		if err != nil {
			return nil, fmt.Errorf("load signing key %d: %w", record.Serial, err)
		}

		keys.All = append(keys.All, key)

		if record.IsPublishedAt(keys.loadedAt) {
			keys.Published = append(keys.Published, key)
		}

		if i == 0 || !record.ActiveFrom.After(keys.loadedAt) {
			keys.Signing = key
		}
	}

	c.cachedKeys.Store(keys)
	return keys, nil
}

func (c *Client) getSigningKey(ctx context.Context) (botauth.Key, error) {
	keys := c.cachedKeys.Load()
	if keys != nil && c.clock.Now().Sub(keys.loadedAt) < KeyCacheTTL {
		return keys.Signing, nil
	}

	keys, err := c.LoadKeys(ctx)
	if err != nil {
		return botauth.Key{}, err
	}

	return keys.Signing, nil
}
