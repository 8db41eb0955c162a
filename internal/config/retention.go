package config

const (
	// The crawl policy's daily limits are counted in the request log, so the log must cover more than a day.
	minRetention = 2 * day
	// An assessment must outlast the longest interval between two visits.
	minAssessmentRetention = 61 * day
)

// Retention configures how long logs are kept. Price history never expires.
type Retention struct {
	Crawls      Duration `toml:"rounds"`
	Requests    Duration `toml:"requests"`
	Assessments Duration `toml:"assessments"` // counted from a domain's last visit
	Checks      Duration `toml:"checks"`
	Clicks      Duration `toml:"clicks"`
}

func newDefaultRetention() Retention {
	return Retention{
		Crawls:      Duration{90 * day},
		Requests:    Duration{30 * day},
		Assessments: Duration{180 * day},
		Checks:      Duration{400 * day},
		Clicks:      Duration{800 * day},
	}
}

func (r Retention) validate() error {
	var errs errorList
	if r.Crawls.Duration < minRetention {
		errs.addf(`retention.rounds must be at least "2d"`)
	}

	if r.Assessments.Duration < minAssessmentRetention {
		errs.addf(`retention.assessments must be at least "61d", to outlast the longest interval between two visits`)
	}

	if r.Checks.Duration < minRetention {
		errs.addf(`retention.checks must be at least "2d"`)
	}

	if r.Clicks.Duration < minRetention {
		errs.addf(`retention.clicks must be at least "2d"`)
	}

	if r.Requests.Duration < minRetention {
		errs.addf(`retention.requests must be at least "2d"`)
	}

	return errs.join()
}
