package fetch

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

// Dependencies are the collaborators of a Client. All but ThrottleSignals are required.
type Dependencies struct {
	Store   Store
	OptOuts OptOutStore
	Clock   Clock

	// ThrottleSignals are the platform-specific equivalents of status 429. They apply to every job.
	ThrottleSignals []policy.ThrottleSignal
	// EstimateTreeBytes returns the memory that the caller needs to parse a page. A session reserves it with the body.
	EstimateTreeBytes func(body []byte, contentType string) int64
}

// Store holds the state that the clients of all processes share.
type Store interface {
	AcquirePermit(ctx context.Context, request crawlerstore.PermitRequest) (crawlerstore.PermitDecision, error)
	RenewPermit(ctx context.Context, permit crawlerstore.RequestPermit) (expiresAt time.Time, err error)
	ReleasePermit(
		ctx context.Context, permit crawlerstore.RequestPermit, outcome policy.RequestOutcome, crawlPolicy policy.CrawlPolicy,
	) (backoffUntil time.Time, err error)

	GetRobotsFile(ctx context.Context, origin string) (crawlerstore.RobotsFile, error)
	SaveRobotsFiles(ctx context.Context, files []crawlerstore.RobotsFile) error

	GetOrCreateSigningKeys(ctx context.Context, newSeed func() []byte) ([]crawlerstore.SigningKey, error)
}

// OptOutStore reports whether a shop's owner has opted out.
type OptOutStore interface {
	IsOptedOut(ctx context.Context, shopName string) (bool, error)
}

// Clock returns the current time, consistent with the timestamps in Store.
type Clock interface {
	Now() time.Time
}
