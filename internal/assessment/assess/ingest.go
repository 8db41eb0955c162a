package assess

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/sources"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	// ingestBatchSize keeps write transactions short, so that request permits can be written in between.
	ingestBatchSize = 500
	// ingestBufferSize is the number of domains that are sorted before they are written, in about 30 MB. A batch of
	// adjacent names changes a few pages, whereas an unsorted one changes a page for each name once the table is large.
	ingestBufferSize = 200_000
	// sourceReadTimeout aborts a stalled download. The position in a CT log is kept.
	sourceReadTimeout = 6 * time.Hour
	// maxLogEntriesPerRun is several times the number of entries that a large CT log gains per minute.
	maxLogEntriesPerRun = 1 << 20
	maxCatchUpDays      = 30
	// initialLookbackDays includes yesterday, because a day's file is often published on the next day.
	initialLookbackDays = 2

	secondsPerDay = int64(day / time.Second)
)

// IngestResult counts the entries of a source by outcome.
type IngestResult struct {
	sources.Stats
	NewCount int // the found domains that were not yet known
}

func (r *IngestResult) add(other IngestResult) {
	r.FoundCount += other.FoundCount
	r.NewCount += other.NewCount
	r.DuplicateCount += other.DuplicateCount
	r.OtherSuffixCount += other.OtherSuffixCount
	r.InvalidEntryCount += other.InvalidEntryCount
	r.InvalidDateCount += other.InvalidDateCount
}

// newSourceReader returns a reader that assigns observedAt to entries without a date.
func (a *Assessor) newSourceReader(observedAt time.Time) sources.Reader {
	return sources.Reader{
		Client:    a.sourceClient,
		UserAgent: a.client.UserAgent(a.client.Policy().Assess),
		Suffixes:  a.config.Assessment.DomainSuffixes,
		Now:       func() time.Time { return observedAt },

		OnRowSkipped: a.OnListRowSkipped,
	}
}

// IngestObservations stores the observed domains and returns the number of new ones, which are due immediately.
func (a *Assessor) IngestObservations(ctx context.Context, observations []sources.Observation) (int, error) {
	domains := make([]assessmentstore.Domain, len(observations))
	for i, observation := range observations {
		domain := assessmentstore.Domain{Name: observation.Site, Source: observation.Source, SeenAt: observation.Timestamp}
		if observation.IsRegistration {
			domain.SeenAt = a.clock.Now()
			domain.RegisteredAt = observation.Timestamp
			domain.RegistrationSource = observation.Source
		}

		domains[i] = domain
	}

	return a.store.CreateDomains(ctx, domains)
}

// ingestInBatches stores the observations that read emits. It keeps those from before an error, as ingestion is idempotent.
func (a *Assessor) ingestInBatches(ctx context.Context, read func(emit sources.EmitFunc) (sources.Stats, error)) (IngestResult, error) {
	var buffer []sources.Observation
	newCount := 0

	flush := func() error {
		observations := buffer
		buffer = buffer[:0]

		slices.SortFunc(observations, func(a, b sources.Observation) int { return strings.Compare(a.Site, b.Site) })

		for batch := range slices.Chunk(observations, ingestBatchSize) {
			createdCount, err := a.IngestObservations(ctx, batch)
			if err != nil {
				return err
			}

			newCount += createdCount
		}

		return nil
	}

	stats, readErr := read(func(observation sources.Observation) error {
		buffer = append(buffer, observation)
		if len(buffer) < ingestBufferSize {
			return nil
		}

		return flush()
	})

	flushErr := flush()

	return IngestResult{Stats: stats, NewCount: newCount}, errors.Join(readErr, flushErr)
}

// IngestList ingests the domain list at location, which is a file path or a URL.
func (a *Assessor) IngestList(ctx context.Context, location string, newlyRegistered bool) (IngestResult, error) {
	return a.ingestListAt(ctx, location, newlyRegistered, a.clock.Now())
}

func (a *Assessor) ingestListAt(ctx context.Context, location string, newlyRegistered bool, observedAt time.Time) (IngestResult, error) {
	reader := a.newSourceReader(observedAt)
	return a.ingestInBatches(ctx, func(emit sources.EmitFunc) (sources.Stats, error) {
		return reader.ReadList(ctx, location, newlyRegistered, emit)
	})
}

// IngestZoneDiff ingests the domains that are in the zone file at newLocation but not in the one at oldLocation.
func (a *Assessor) IngestZoneDiff(ctx context.Context, oldLocation, newLocation string) (IngestResult, error) {
	return a.ingestZoneDiffAt(ctx, oldLocation, newLocation, a.clock.Now())
}

func (a *Assessor) ingestZoneDiffAt(ctx context.Context, oldLocation, newLocation string, observedAt time.Time) (IngestResult, error) {
	reader := a.newSourceReader(observedAt)
	return a.ingestInBatches(ctx, func(emit sources.EmitFunc) (sources.Stats, error) {
		return reader.DiffZones(ctx, oldLocation, newLocation, emit)
	})
}

// ComputeSourceKey returns a stable identifier for source that does not reveal an API key in its URL.
func ComputeSourceKey(source config.DomainSource) string {
	location := strings.TrimSuffix(source.Location(), "/")
	sum := sha256.Sum256([]byte(location))

	return "source-" + hex.EncodeToString(sum[:8])
}

// PollSource ingests what was added to source since the last poll.
func (a *Assessor) PollSource(ctx context.Context, source config.DomainSource) (IngestResult, error) {
	ctx, cancel := context.WithTimeout(ctx, sourceReadTimeout)
	defer cancel()

	switch {
	case source.CTLogURL != "":
		return a.IngestCTLog(ctx, source.CTLogURL, 0)
	case strings.Contains(source.Location(), config.DatePlaceholder):
		return a.ingestDailyFiles(ctx, source)
	default:
		return a.IngestList(ctx, source.ListLocation, source.NewlyRegistered)
	}
}

// IngestCTLog ingests a Certificate Transparency log from its stored position.
// A log without a stored position is read from backfillCount entries before its end.
func (a *Assessor) IngestCTLog(ctx context.Context, logURL string, backfillCount int64) (IngestResult, error) {
	sourceKey := ComputeSourceKey(config.DomainSource{CTLogURL: logURL})
	reader := a.newSourceReader(a.clock.Now())

	position, err := a.store.GetSourcePosition(ctx, sourceKey)
	if errors.Is(err, db.ErrNotFound) {
		size, err := reader.FetchCTLogSize(ctx, logURL)
		if err != nil {
			return IngestResult{}, err
		}

		position = max(size-backfillCount, 0)
		if err := a.store.AdvanceSourcePosition(ctx, sourceKey, position); err != nil {
			return IngestResult{}, err
		}
	} else if err != nil {
		return IngestResult{}, err
	}

	newCount := 0
	ingestTile := func(observations []sources.Observation, nextPosition int64) error {
		createdCount, err := a.IngestObservations(ctx, observations)
		if err != nil {
			return err
		}

		newCount += createdCount
		return a.store.AdvanceSourcePosition(ctx, sourceKey, nextPosition)
	}

	stats, err := reader.ReadCTLog(ctx, logURL, position, maxLogEntriesPerRun, ingestTile)
	return IngestResult{Stats: stats, NewCount: newCount}, err
}

// ingestDailyFiles ingests the file of each day after the source's position, which is the last ingested day counted
// from the Unix epoch. A day without a file is skipped once a later file exists.
func (a *Assessor) ingestDailyFiles(ctx context.Context, source config.DomainSource) (IngestResult, error) {
	sourceKey := ComputeSourceKey(source)
	today := a.clock.Now().Unix() / secondsPerDay

	lastDay, err := a.store.GetSourcePosition(ctx, sourceKey)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return IngestResult{}, err
	}

	firstDay := max(lastDay+1, today-maxCatchUpDays)
	if lastDay == 0 {
		firstDay = today - initialLookbackDays + 1
	}

	var total IngestResult
	var missingFileErr error

	for epochDay := firstDay; epochDay <= today; epochDay++ {
		result, err := a.ingestDailyFile(ctx, source, lastDay, epochDay)
		total.add(result)

		if errors.Is(err, fs.ErrNotExist) {
			missingFileErr = err
			continue
		}

		if err != nil {
			return total, err
		}

		if err := a.store.AdvanceSourcePosition(ctx, sourceKey, epochDay); err != nil {
			return total, err
		}

		lastDay = epochDay
	}

	if lastDay < today-initialLookbackDays {
		return total, fmt.Errorf("source has no file for the last %d days: %w", initialLookbackDays, missingFileErr)
	}

	return total, nil
}

func (a *Assessor) ingestDailyFile(ctx context.Context, source config.DomainSource, lastDay, epochDay int64) (IngestResult, error) {
	observedAt := toStartOfDay(epochDay)
	location := buildDailyLocation(source, epochDay)

	if source.ListLocation != "" {
		return a.ingestListAt(ctx, location, source.NewlyRegistered, observedAt)
	}

	result, err := a.ingestZoneDiffAt(ctx, buildDailyLocation(source, epochDay-1), location, observedAt)

	// After a gap, compare with the last ingested file, unless it is so old that the registration dates would be inaccurate.
	isAfterShortGap := lastDay < epochDay-1 && lastDay >= epochDay-maxCatchUpDays
	if errors.Is(err, fs.ErrNotExist) && isAfterShortGap {
		return a.ingestZoneDiffAt(ctx, buildDailyLocation(source, lastDay), location, observedAt)
	}

	return result, err
}

func toStartOfDay(epochDay int64) time.Time {
	return time.Unix(epochDay*secondsPerDay, 0).UTC()
}

func buildDailyLocation(source config.DomainSource, epochDay int64) string {
	date := toStartOfDay(epochDay).Format(time.DateOnly)
	return strings.ReplaceAll(source.Location(), config.DatePlaceholder, date)
}
