package ownership

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// Store is the part of the ownership repository that Service uses.
type Store interface {
	proofStore
	quotaStore
	organizationStore
	memberStore
	tokenStore
}

type domainClaimer interface {
	ClaimDomain(ctx context.Context, proof ownershipstore.Proof, memberName, tokenHash string) (Member, error)
}

type proofStore interface {
	domainClaimer
	CreateProofCode(ctx context.Context, code ownershipstore.ProofCode) error
	GetProofCode(ctx context.Context, code string) (ownershipstore.ProofCode, error)
	GetPendingProofCode(ctx context.Context, shopName, purpose, secretHash string) (ownershipstore.ProofCode, error)
	IsOptedOut(ctx context.Context, shopName string) (bool, error)
	SaveOptOutWithProof(ctx context.Context, proof ownershipstore.Proof) error
	PruneExpiredOwnershipRecords(ctx context.Context, before time.Time) error
}

type quotaStore interface {
	ConsumeSiteQuota(ctx context.Context, site, purpose string, limit int, window time.Duration) (retryAfter time.Duration, err error)
	GrantOneTimePermission(ctx context.Context, key string, ttl time.Duration) error
	ConsumeOneTimePermission(ctx context.Context, key string) (bool, error)
}

type organizationStore interface {
	GetOrganization(ctx context.Context, domain string) (ownershipstore.Organization, error)
	SetOrganizationDescription(ctx context.Context, domain, description string) error
	SetOrganizationFeedURL(ctx context.Context, domain, feedURL string) error
}

type memberStore interface {
	ListMembers(ctx context.Context, domain string) ([]Member, error)
	DeleteMember(ctx context.Context, domain string, id int64) error
	CreateInvitation(ctx context.Context, inviter Member, name, codeHash string, ttl time.Duration) (ownershipstore.Invitation, error)
	GetInvitation(ctx context.Context, codeHash string) (ownershipstore.Invitation, error)
	ListInvitations(ctx context.Context, domain string) ([]ownershipstore.Invitation, error)
	AcceptInvitation(ctx context.Context, invitation ownershipstore.Invitation, tokenHash string) (Member, error)
	DeleteInvitation(ctx context.Context, domain string, id int64) error
}

type tokenStore interface {
	CreateToken(ctx context.Context, member Member, label, tokenHash string) (ownershipstore.Token, error)
	GetTokenByHash(ctx context.Context, tokenHash string) (ownershipstore.Token, error)
	GetTokensBySession(ctx context.Context, sessionHashes []string) (map[string]ownershipstore.Token, error)
	ListTokens(ctx context.Context, domain string) ([]ownershipstore.Token, error)
	MarkTokenUsed(ctx context.Context, id int64) error
	RevokeToken(ctx context.Context, id int64) error
	CreateMemberSession(ctx context.Context, tokenID int64, sessionHash string, ttl time.Duration) error
	DeleteMemberSession(ctx context.Context, sessionHash string) error
}

// CatalogStore looks up shops and erases those that opted out.
type CatalogStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	PurgeOptedOutShops(ctx context.Context, optedOutBy time.Time) error
}

// Assessor knows the home pages of assessed domains, most of which are not in the catalog.
type Assessor interface {
	GetHomePage(ctx context.Context, domain string) (homeURL, platform string, err error)
}

// CrawlerStore stores request delays and the request log.
type CrawlerStore interface {
	GetRequestDelays(ctx context.Context, shopName string) (map[crawlerstore.RequestDelaySource]time.Duration, error)
	SetRequestDelay(ctx context.Context, shopName string, source crawlerstore.RequestDelaySource, delay time.Duration) error
	ListLoggedRequests(ctx context.Context, filter crawlerstore.RequestFilter) ([]crawlerstore.LoggedRequest, error)
}

// Clock returns the current time.
type Clock interface {
	Now() time.Time
}
