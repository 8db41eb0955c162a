package policy

import "time"

const day = 24 * time.Hour

// DailyQuotaWindow is the sliding window of Job.MaxDailyProductPages.
const DailyQuotaWindow = day

// MinRequestLogRetention is the minimum retention of the request log and the rate limit state. It exceeds
// DailyQuotaWindow, the robots.txt TTL and the longest backoff, which are enforced from those records.
const MinRequestLogRetention = 2 * day

// OptOutRetention is how long the hidden catalog and price history of a shop are retained after an opt-out.
const OptOutRetention = 30 * day

// The assessment interval of a shop depends on its age.
const (
	NewShopMaxAge                 = 60 * day
	NewShopAssessInterval         = day
	EstablishedShopAssessInterval = 7 * day
)

// ReassessmentAges returns the ages at which a site that is not a shop is assessed again.
func ReassessmentAges() []time.Duration { return []time.Duration{7 * day, 30 * day, 90 * day} }

// The schedule on which the Check job visits a claimed site.
const (
	SiteCheckInterval      = 24 * time.Hour
	SiteCheckRetryInterval = time.Hour // after a check that could not run
)
