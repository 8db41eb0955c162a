package check

import (
	"context"
	"log/slog"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
)

// Dependencies are the collaborators of a Checker. All but Logger are required.
type Dependencies struct {
	Store   Store
	OptOuts OptOutStore
	Leases  LeaseManager
	Clock   Clock
	Client  *fetch.Client
	Config  *config.Config
	Logger  *slog.Logger
}

// Store persists checks and their reports.
type Store interface {
	GetCheck(ctx context.Context, id string) (sitecheckstore.Check, error)
	GetLatestCheck(ctx context.Context, domain string) (sitecheckstore.Check, error)
	ListLatestChecks(ctx context.Context, domains []string) ([]sitecheckstore.Check, error)
	GetPreviousCheck(ctx context.Context, running sitecheckstore.Check) (sitecheckstore.Check, error)
	GetOrCreateCheck(ctx context.Context, check sitecheckstore.Check, reuseWindow time.Duration, hourlyLimit int) (sitecheckstore.Check, error)
	UpdateCheck(ctx context.Context, lease db.Lease, check sitecheckstore.Check) error
}

// OptOutStore reports whether a domain's owner opted out, or the operator erased it.
type OptOutStore interface {
	IsDomainErased(ctx context.Context, domain string) (bool, error)
	IsDomainHidden(ctx context.Context, domain string) (bool, error)
	IsOptedOut(ctx context.Context, domain string) (bool, error)
}

// LeaseManager serializes the checks of one site across processes.
type LeaseManager interface {
	WithLease(ctx context.Context, site, job string, work func(context.Context, db.Lease) error) error
	IsLeased(ctx context.Context, site, job string) (bool, error)
}

// Clock returns the time that all processes of an installation share.
type Clock interface {
	Now() time.Time
}

// MonitorStore persists the schedule and state of daily checks, and the members' subscriptions to their alerts.
type MonitorStore interface {
	ListDueCheckWatches(ctx context.Context, limit int) ([]string, error)
	GetCheckDueTime(ctx context.Context, domain string) (time.Time, error)
	GetCheckWatchState(ctx context.Context, domain string) (string, error)
	SaveCheckWatch(ctx context.Context, domain, stateJSON string, dueAt time.Time, alerts []notifystore.OutboxMessage) error

	ListCheckSubscriptionsByDomain(ctx context.Context, domain string) ([]Subscription, error)
	ListCheckSubscriptionsByEmail(ctx context.Context, email string) ([]Subscription, error)
	GetCheckSubscription(ctx context.Context, secret string) (Subscription, error)
	SaveCheckSubscription(ctx context.Context, subscription Subscription, confirmationRequest notifystore.OutboxMessage) error
	ConfirmCheckSubscription(ctx context.Context, secret string) error
	DeleteCheckSubscription(ctx context.Context, secret string) error
}

// OrganizationStore reads organizations and enforces per-site quotas.
type OrganizationStore interface {
	GetOrganization(ctx context.Context, domain string) (ownershipstore.Organization, error)
	ConsumeSiteQuota(ctx context.Context, site, purpose string, limit int, window time.Duration) (retryAfter time.Duration, err error)
}

// Outbox prepares notifications and cancels undelivered ones.
type Outbox interface {
	CanSendEmail() bool
	ListChannels(ctx context.Context) ([]config.Channel, error)
	PrepareChannelMessages(channels []config.Channel, message notify.Message) ([]notifystore.OutboxMessage, error)
	PrepareEmail(recipient string, message notify.Message) (notifystore.OutboxMessage, error)
	CancelTopic(ctx context.Context, topic string) error
}
