package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const maxClockSkew = 2 * time.Second

// Database is what the database, clock and scheduler checks inspect.
type Database interface {
	Clock
	ClockOffset() time.Duration
	IsPostgres() bool
	ProbeWrite(ctx context.Context) error
	GetSchedulerHeartbeat(ctx context.Context) (time.Time, error)
}

// RequestLog lists the requests that the crawler sent.
type RequestLog interface {
	ListLoggedRequests(ctx context.Context, filter crawlerstore.RequestFilter) ([]crawlerstore.LoggedRequest, error)
}

// NewDatabaseOpenFailureCheck replaces all checks that need the database, if opening it failed with cause.
func NewDatabaseOpenFailureCheck(cause error) Check {
	const remedy = "check that this user can write to --data and, with --db, that PostgreSQL is running and accepts this user and password"

	return Check{Name: "database", Run: func(context.Context) (Finding, error) {
		return newFailure(cause.Error(), remedy), nil
	}}
}

// NewMissingDatabaseCheck replaces the database check if the database was never created. The cause names its location.
func NewMissingDatabaseCheck(cause error) Check {
	const remedy = "check --data, --db and --config; for a new installation, 'shopwren add' or 'shopwren serve' creates it"

	return Check{Name: "database", Run: func(context.Context) (Finding, error) {
		return newWarning(cause.Error(), remedy), nil
	}}
}

// NewDatabaseCheck checks that the database accepts writes.
func NewDatabaseCheck(database Database) Check {
	return Check{Name: "database", Run: func(ctx context.Context) (Finding, error) {
		engineName := "SQLite"
		if database.IsPostgres() {
			engineName = "PostgreSQL"
		}

		if err := database.ProbeWrite(ctx); err != nil {
			message := fmt.Sprintf("%s rejects writes: %v", engineName, err)
			return newFailure(message, "free space on its disk, and check that it is not a read-only replica"), nil
		}

		return newPass("%s, format %d, accepts writes", engineName, db.SchemaVersion()), nil
	}}
}

// NewClockCheck compares the database's clock with this machine's clock, and with the latest logged request.
func NewClockCheck(database Database, requestLog RequestLog) Check {
	const remedy = "enable time synchronization on every machine, for example with 'timedatectl set-ntp true'"

	return Check{Name: "clock", Run: func(ctx context.Context) (Finding, error) {
		requests, err := requestLog.ListLoggedRequests(ctx, crawlerstore.RequestFilter{Limit: 1})
		if err != nil {
			return Finding{}, err
		}

		var timeUntilLatestRequest time.Duration
		if len(requests) > 0 {
			timeUntilLatestRequest = requests[0].SentAt.Sub(database.Now())
		}

		skew := database.ClockOffset().Abs()

		switch {
		case timeUntilLatestRequest > maxClockSkew:
			const format = "the latest request is %s in the future: the clock was set back, and requests wait until it catches up"
			return newFailure(fmt.Sprintf(format, locale.FormatDuration(timeUntilLatestRequest)), remedy), nil
		case skew > maxClockSkew:
			const format = "the clocks of this machine and PostgreSQL differ by %s; a request signature is valid for one minute"
			return newWarning(fmt.Sprintf(format, locale.FormatDuration(skew)), remedy), nil
		case database.IsPostgres():
			return newPass("agrees with PostgreSQL, and no stored timestamp is in the future"), nil
		default:
			return newPass("no stored timestamp is in the future"), nil
		}
	}}
}
