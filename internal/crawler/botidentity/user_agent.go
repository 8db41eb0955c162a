package botidentity

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// userAgentPattern splits the crawler's User-Agent into the part before the version, the release number, and the part
// after the version.
var userAgentPattern = regexp.MustCompile(`^(.*?\(compatible; [^/]+/)(\d+(?:\.\d+)*)?[\w.-]*(; .*)$`)

// hasChangedUserAgent reports whether the request has a User-Agent that no release up to this one sends for jobName.
// An empty jobName stands for any job.
func (v *verification) hasChangedUserAgent(jobName string) bool {
	observed := v.request.Header.Get("User-Agent")
	if observed == "" {
		return false
	}

	return !slices.ContainsFunc(v.service.Client.Policy().Jobs(), func(job policy.Job) bool {
		return (jobName == "" || job.Name == jobName) && isSameOrEarlierUserAgent(observed, v.service.Client.UserAgent(job))
	})
}

func isSameOrEarlierUserAgent(observed, current string) bool {
	if observed == current {
		return true
	}

	observedParts := userAgentPattern.FindStringSubmatch(observed)
	currentParts := userAgentPattern.FindStringSubmatch(current)

	if observedParts == nil || currentParts == nil || observedParts[1] != currentParts[1] || observedParts[3] != currentParts[3] {
		return false
	}

	return observedParts[2] != "" && slices.Compare(parseRelease(observedParts[2]), parseRelease(currentParts[2])) < 0
}

func parseRelease(release string) []int {
	var numbers []int
	for part := range strings.SplitSeq(release, ".") {
		number, _ := strconv.Atoi(part) // an empty part is 0, and one out of range is the maximum
		numbers = append(numbers, number)
	}

	return numbers
}
