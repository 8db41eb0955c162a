package assess

import (
	"context"
	"log/slog"
	"time"

	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
)

// Dependencies are the collaborators of an Assessor. All but Logger are required.
type Dependencies struct {
	Store     Store
	OptOuts   OptOutStore
	Shops     ShopStore
	ShopAdder ShopAdder
	Leases    LeaseManager
	Clock     Clock
	Audit     *audit.Log
	Client    *fetch.Client
	Config    *config.Config
	Logger    *slog.Logger
}

// Store persists domains, their assessments and the operator's reviews.
type Store interface {
	domainStore
	assessmentStore
	historyStore
	indicatorStore
	reviewStore
}

// domainStore holds the known domains, their schedule, and the read position of each source.
type domainStore interface {
	CreateDomains(ctx context.Context, domains []assessmentstore.Domain) (createdCount int, err error)
	GetDomain(ctx context.Context, name string) (assessmentstore.Domain, error)
	ScheduleDomain(ctx context.Context, domain assessmentstore.Domain, lease db.Lease) error
	ScheduleDomainsNow(ctx context.Context, names []string) error
	ListDomainVisitTimes(ctx context.Context, names []string) (map[string]time.Time, error)
	ListDueDomains(ctx context.Context, limit, limitPerGroup int) ([]string, error)
	ListDomainBacklogs(ctx context.Context) ([]assessmentstore.DomainBacklog, error)
	PruneDomains(ctx context.Context, source string, before time.Time) error
	GetSourcePosition(ctx context.Context, sourceKey string) (int64, error)
	AdvanceSourcePosition(ctx context.Context, sourceKey string, position int64) error
}

// assessmentStore holds each domain's findings and signals.
type assessmentStore interface {
	GetAssessment(ctx context.Context, name string) (assessmentstore.Assessment, error)
	ListAssessments(ctx context.Context, names []string) ([]assessmentstore.Assessment, error)
	ListAssessmentSummaries(ctx context.Context, names []string) ([]assessmentstore.Summary, error)
	SaveAssessment(
		ctx context.Context,
		lease db.Lease,
		assessment assessmentstore.Assessment,
		indicators assessmentstore.IndicatorUpdate,
		changes []assessmentstore.DomainChange,
		snapshot *assessmentstore.Snapshot,
	) error
	ForEachFindings(ctx context.Context, substring string, visit func(name, findingsJSON string) error) error
	DeleteAssessment(ctx context.Context, name string) error
	PruneAssessments(ctx context.Context, before time.Time) error
	ListDomainSignals(ctx context.Context, name string) ([]string, error)
	SaveDomainSignals(ctx context.Context, name string, isWarningBySignalID map[string]bool) error
	SaveOwnerResponse(ctx context.Context, name, text string) error
}

// historyStore holds what each domain showed before its last visit.
type historyStore interface {
	ListDomainChanges(ctx context.Context, name string) ([]assessmentstore.DomainChange, error)
	ForEachReplacedValue(ctx context.Context, fields []string, visit func(name, field, value string)) error
	DeleteDomainChange(ctx context.Context, name string, change assessmentstore.DomainChange) error
	ListSnapshots(ctx context.Context, name string) ([]assessmentstore.Snapshot, error)
	ListLatestSnapshots(ctx context.Context, names []string) ([]assessmentstore.Snapshot, error)
	UpdateSnapshot(ctx context.Context, snapshot assessmentstore.Snapshot) error
	ListSignalPeriods(ctx context.Context, names []string) ([]assessmentstore.SignalPeriod, error)
	DeleteFormerSignals(ctx context.Context, name string, signalIDs []string) error
}

// indicatorStore indexes the values that link domains, such as a VAT ID or a favicon hash.
type indicatorStore interface {
	SuppressionList
	SuppressIndicatorHash(ctx context.Context, hash string) error
	ListDomainIndicators(ctx context.Context, name string) ([]assessmentstore.DomainIndicator, error)
	ListDomainsSharingIndicator(
		ctx context.Context,
		indicator assessmentstore.DomainIndicator,
		limit int,
	) ([]assessmentstore.DomainIndicator, error)
	ListSharedIndicators(ctx context.Context, names, excludedKinds []string) ([]assessmentstore.Indicator, error)
	ListIndicatorsByValue(ctx context.Context, values []string, limit int) ([]assessmentstore.DomainIndicator, error)
	MarkDomainsLinked(ctx context.Context, names []string) error
	ListLinkedDomains(ctx context.Context, limit int) ([]string, error)
	ListDomainsByIndicator(ctx context.Context, indicator assessmentstore.Indicator) ([]string, error)
	DeleteIndicator(ctx context.Context, lease db.Lease, name string, indicator assessmentstore.Indicator, findingsJSON string) error
}

// reviewStore holds the operator's review queue, notes and watch words.
type reviewStore interface {
	ListReviewQueue(ctx context.Context, filter assessmentstore.ReviewFilter, limit int) ([]assessmentstore.ReviewCursor, error)
	GetReviewCursor(ctx context.Context, name string) (assessmentstore.ReviewCursor, error)
	CountReviewQueue(ctx context.Context, filter assessmentstore.ReviewFilter, limit int) (matchCount, unreviewedCount int, err error)
	SaveReview(ctx context.Context, name, note string, reviewed bool) error
	ListLatestWarnings(ctx context.Context, limit int) ([]assessmentstore.RaisedWarning, error)
	ListWatchWords(ctx context.Context) ([]string, error)
	ReplaceWatchWords(ctx context.Context, words []string) error
}

// SuppressionList holds the hashes of erased values.
type SuppressionList interface {
	LoadRedactor(ctx context.Context) (*redact.Redactor, error)
}

// OptOutStore reports whether a domain's owner opted out, or the operator erased it.
type OptOutStore interface {
	IsDomainErased(ctx context.Context, domain string) (bool, error)
	RevokeDomainErasure(ctx context.Context, domain string) error
	ListHiddenDomains(ctx context.Context, domains []string) (ownershipstore.HiddenDomains, error)
	IsOptedOut(ctx context.Context, domain string) (bool, error)
}

// ShopStore reads the shops of the catalog.
type ShopStore interface {
	GetShop(ctx context.Context, name string) (*model.Shop, error)
	ListShops(ctx context.Context) ([]*model.Shop, error)
}

// ShopAdder adds shops to the catalog.
type ShopAdder interface {
	Add(ctx context.Context, params []shops.Params) ([]shops.AddResult, error)
	AddWithoutRestoring(ctx context.Context, params shops.Params) error
}

// LeaseManager serializes the work on one domain across processes.
type LeaseManager interface {
	WithLease(ctx context.Context, domain, job string, work func(context.Context, db.Lease) error) error
	AwaitLease(ctx context.Context, domain, job string, onWait func(domain string), work func(context.Context, db.Lease) error) error
	RevokeLease(ctx context.Context, domain, job string) error
}

// Clock returns the time that all processes of an installation share.
type Clock interface {
	Now() time.Time
}
