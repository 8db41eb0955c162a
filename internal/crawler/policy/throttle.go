package policy

// ThrottleSignal describes a response that a platform sends instead of status 429, and that has the same effect (P7).
// A response matches if it meets every condition that is set.
type ThrottleSignal struct {
	Status int
	// RetryAfterHeader names a header that must be present. Its value substitutes for a missing Retry-After.
	RetryAfterHeader string
	// BodyMarker is text that must occur near the start of the decompressed body.
	BodyMarker string
}
