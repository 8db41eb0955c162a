// Package check reports on the technical health of a site: TLS, security headers, DNS records and well-known files.
//
// A check is stored as a row when it is requested, and all callers share that row. Each process with a waiting caller
// competes for the lease of the site, so one process runs the session, and another takes over if it dies.
package check

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
)

const (
	// maxHourlyChecksPerSite limits the checks that visitors can start on one site, including all its subdomains.
	maxHourlyChecksPerSite = 30
	checkIDLength          = 16
)

// idPattern matches check IDs and subscription secrets, which are lowercase base32.
var idPattern = regexp.MustCompile(`^[a-z2-7]+$`)

// Checker runs checks and returns their reports. Errors that a visitor may see are *apperr.Error.
// It is safe for concurrent use, and must be closed.
type Checker struct {
	store              Store
	optOuts            OptOutStore
	leases             LeaseManager
	clock              Clock
	client             *fetch.Client
	logger             *slog.Logger
	hourlyLimitPerSite int // 0 for no limit

	// backgroundCtx is the context of all runs, which outlive the requests that start them.
	backgroundCtx    context.Context
	cancelBackground context.CancelFunc
	waitGroup        sync.WaitGroup

	mutex    sync.Mutex
	runsByID map[string]*checkRun
}

// New returns a Checker. It starts no goroutine.
func New(dependencies Dependencies) *Checker {
	checker := &Checker{
		store:    dependencies.Store,
		optOuts:  dependencies.OptOuts,
		leases:   dependencies.Leases,
		clock:    dependencies.Clock,
		client:   dependencies.Client,
		logger:   cmp.Or(dependencies.Logger, slog.New(slog.DiscardHandler)),
		runsByID: map[string]*checkRun{},
	}

	if dependencies.Config.RateLimit > 0 {
		checker.hourlyLimitPerSite = maxHourlyChecksPerSite
	}

	checker.backgroundCtx, checker.cancelBackground = context.WithCancel(context.Background())
	return checker
}

// Close cancels the running checks and waits until they have released their leases.
func (c *Checker) Close() {
	c.mutex.Lock()
	c.cancelBackground()
	c.mutex.Unlock()

	c.waitGroup.Wait()
}

// RunCheck checks a domain without the hourly limit, or returns a recent report. target is a domain or any URL on the site.
func (c *Checker) RunCheck(ctx context.Context, target string) (*Report, error) {
	return c.runCheckWithPriority(ctx, target, policy.PriorityInteractive)
}

func (c *Checker) runCheckWithPriority(ctx context.Context, target string, priority policy.Priority) (*Report, error) {
	check, err := c.getOrCreateCheck(ctx, target, 0)
	if err != nil {
		return nil, err
	}

	return c.waitForReport(ctx, check, priority)
}

// StartedCheck is the check that answers a visitor's request.
type StartedCheck struct {
	ID       string
	IsReused bool // it had finished before the request
}

// StartCheck starts a check for a visitor, or joins a recent or running one. It does not wait.
func (c *Checker) StartCheck(ctx context.Context, target string) (StartedCheck, error) {
	if err := c.verifyNotErased(ctx, target); err != nil {
		return StartedCheck{}, err
	}

	check, err := c.getOrCreateCheck(ctx, target, c.hourlyLimitPerSite)
	if err != nil {
		return StartedCheck{}, err
	}

	isReused := !check.EndedAt.IsZero()
	if !isReused {
		if _, err := c.getOrStartRun(check, policy.PriorityInteractive); err != nil {
			return StartedCheck{}, err
		}
	}

	return StartedCheck{ID: check.ID, IsReused: isReused}, nil
}

// WaitForReport blocks until a check has finished, and returns its report. If ctx is done first, the check continues.
func (c *Checker) WaitForReport(ctx context.Context, id string) (*Report, error) {
	check, err := c.getCheck(ctx, id)
	if err != nil {
		return nil, err
	}

	return c.waitForReport(ctx, check, policy.PriorityInteractive)
}

func (c *Checker) waitForReport(ctx context.Context, check sitecheckstore.Check, priority policy.Priority) (*Report, error) {
	if !check.EndedAt.IsZero() {
		return c.decodeVisibleReport(ctx, check)
	}

	run, err := c.getOrStartRun(check, priority)
	if err != nil {
		return nil, err
	}

	select {
	case <-run.done:
	case <-ctx.Done():
		err := apperr.Unavailable.Errorf("the check of %s is still running; request its result again: %w", check.Domain, ctx.Err())
		return nil, err.WithRetryAfter(10 * time.Second)
	}

	if run.err != nil {
		return nil, run.err
	}

	return c.decodeVisibleReport(ctx, run.result)
}

// Progress is the state of a running or finished check.
type Progress struct {
	Domain             string
	Step               string // the ID of the check whose page is being fetched; empty while the session is queued
	CompletedStepCount int
	TotalStepCount     int
	Report             *Report // nil until the check has finished
}

// GetProgress returns a check's progress without waiting. It takes over the check if its process has died.
// If the check exists, Progress.Domain is set even with an error.
func (c *Checker) GetProgress(ctx context.Context, id string) (Progress, error) {
	check, err := c.getCheck(ctx, id)
	if err != nil {
		return Progress{}, err
	}

	progress := Progress{
		Domain:             check.Domain,
		Step:               check.CurrentStep,
		CompletedStepCount: check.CompletedStepCount,
		TotalStepCount:     1 + len(defaultPageOrder), // robots.txt is the first step
	}

	if check.EndedAt.IsZero() {
		_, err = c.getOrStartRun(check, policy.PriorityInteractive)
	} else {
		progress.Report, err = c.decodeVisibleReport(ctx, check)
	}

	return progress, err
}

// GetLatestReport returns a domain's newest report of any age, without sending a request.
// It returns apperr.NotFound if there is none, or if the domain's owner opted out.
func (c *Checker) GetLatestReport(ctx context.Context, domain string) (*Report, error) {
	check, err := c.store.GetLatestCheck(ctx, domain)
	if err != nil {
		return nil, mapNotFoundError(err)
	}

	if err := c.verifyCheckVisible(ctx, check); err != nil {
		return nil, err
	}

	return c.decodeVisibleReport(ctx, check)
}

func (c *Checker) getCheck(ctx context.Context, id string) (sitecheckstore.Check, error) {
	if !idPattern.MatchString(id) {
		return sitecheckstore.Check{}, newCheckNotFoundError()
	}

	check, err := c.store.GetCheck(ctx, id)
	if err != nil {
		return sitecheckstore.Check{}, mapNotFoundError(err)
	}

	if err := c.verifyCheckVisible(ctx, check); err != nil {
		return sitecheckstore.Check{}, err
	}

	return check, nil
}

func newCheckNotFoundError() error { return apperr.NotFound.Errorf("there is no such check") }

func mapNotFoundError(err error) error {
	if errors.Is(err, db.ErrNotFound) {
		return newCheckNotFoundError()
	}

	return err
}

// verifyCheckVisible returns apperr.NotFound for a check of a domain that opted out.
func (c *Checker) verifyCheckVisible(ctx context.Context, check sitecheckstore.Check) error {
	optedOut, err := c.optOuts.IsOptedOut(ctx, check.Domain)
	if err != nil {
		return err
	}

	if optedOut {
		return newCheckNotFoundError()
	}

	return nil
}

// decodeReport returns the report of a finished check, or apperr.FailedDependency with the reason why it has none.
func decodeReport(check sitecheckstore.Check) (*Report, error) {
	if check.Report == "" {
		return nil, apperr.FailedDependency.Errorf("%s", check.RefusalReason)
	}

	report := new(Report)
	if err := json.Unmarshal([]byte(diagnostics.RemoveOperatorAdvice(check.Report)), report); err != nil {
		return nil, fmt.Errorf("decode check report of %s: %w", check.Domain, err)
	}

	return report, nil
}

// getOrCreateCheck returns a recent or running check of target, or stores a new one. An hourlyLimit of 0 means no limit.
func (c *Checker) getOrCreateCheck(ctx context.Context, target string, hourlyLimit int) (sitecheckstore.Check, error) {
	shopURL, err := model.ParseShopURL(target)
	if err != nil {
		return sitecheckstore.Check{}, apperr.Invalid.Errorf("%w", err)
	}

	startURL, err := c.resolveStartURL(ctx, shopURL)
	if err != nil {
		return sitecheckstore.Check{}, err
	}

	newCheck := sitecheckstore.Check{
		ID:       strings.ToLower(rand.Text()[:checkIDLength]),
		Domain:   shopURL.Name,
		Port:     startURL.Port(),
		Site:     model.DeriveSite(shopURL.Name),
		StartURL: startURL.String(),
	}

	check, err := c.store.GetOrCreateCheck(ctx, newCheck, c.client.Policy().Check.MinInterval, hourlyLimit)
	if errors.Is(err, sitecheckstore.ErrTooManyChecks) {
		err := apperr.RateLimited.Errorf("%s had %d checks within an hour; try again later", newCheck.Site, hourlyLimit)
		return sitecheckstore.Check{}, err.WithRetryAfter(10 * time.Minute)
	}

	return check, err
}
