package robots

import (
	"net/url"
	"strings"
)

const (
	// reservedChars keep their original encoding, because "/" and "%2F" have different meanings.
	reservedChars         = ":/?@!&'()+,;="
	unreservedPunctuation = "-._~"
	upperHexDigits        = "0123456789ABCDEF"
	typicalPathBytes      = 128
)

// rule is an Allow or Disallow line.
type rule struct {
	pattern    string // normalized
	lineNumber int32
	groupID    int32
	isAllow    bool
}

func newRule(pattern string, isAllow bool, lineNumber, groupID int32) rule {
	return rule{pattern: normalizePath(pattern, true), lineNumber: lineNumber, groupID: groupID, isAllow: isAllow}
}

// hasPrecedence reports whether r overrides other, which may be nil.
func (r *rule) hasPrecedence(other *rule) bool {
	if other == nil || len(r.pattern) > len(other.pattern) {
		return true
	}

	return len(r.pattern) == len(other.pattern) && r.isAllow && !other.isAllow
}

// matchesPath matches path, and also decodedPath, its result of decodeQueryDelimiters, as the table in section 2.2.2
// requires. Both are needed because a wildcard can hide where the query of a pattern starts.
func (r *rule) matchesPath(path, decodedPath string) bool {
	if matchPattern(r.pattern, path) {
		return true
	}

	decodedPattern := decodeQueryDelimiters(r.pattern)
	if decodedPattern == r.pattern && decodedPath == path {
		return false
	}

	return matchPattern(decodedPattern, decodedPath)
}

// decodeQueryDelimiters decodes the colons and slashes in the query of a normalized path.
func decodeQueryDelimiters(normalizedPath string) string {
	path, query, _ := strings.Cut(normalizedPath, "?")
	if !strings.Contains(query, "%") {
		return normalizedPath
	}

	query = strings.ReplaceAll(query, "%3A", ":")
	query = strings.ReplaceAll(query, "%2F", "/")

	return path + "?" + query
}

// matchPattern matches each literal between wildcards at its first occurrence. That is never worse than a later one,
// so one pass over path suffices.
func matchPattern(pattern, path string) bool {
	pattern, isAnchored := strings.CutSuffix(pattern, "$")
	literal, pattern, hasWildcard := strings.Cut(pattern, "*")
	path, found := strings.CutPrefix(path, literal)

	for found && hasWildcard {
		literal, pattern, hasWildcard = strings.Cut(pattern, "*")
		if !hasWildcard && isAnchored {
			return strings.HasSuffix(path, literal)
		}

		_, path, found = strings.Cut(path, literal)
	}

	return found && (!isAnchored || path == "")
}

// normalizePath normalizes the percent-encoding of a path or pattern (section 2.2.2): unreserved characters are
// decoded, reserved ones are unchanged, and all others are encoded. Only the wildcards and the final anchor of a
// pattern remain as * and $.
func normalizePath(text string, isPattern bool) string {
	normalized := make([]byte, 0, typicalPathBytes)

	for i := 0; i < len(text); i++ {
		char := text[i]
		isMetacharacter := isPattern && (char == '*' || char == '$' && i == len(text)-1)
		isVerbatim := isMetacharacter || strings.IndexByte(reservedChars, char) >= 0

		if char == '%' && i+2 < len(text) {
			decoded, err := url.PathUnescape(text[i : i+3])
			if err == nil {
				char = decoded[0]
				i += 2
			}
		}

		if isVerbatim || isAlphanumeric(char) || strings.IndexByte(unreservedPunctuation, char) >= 0 {
			normalized = append(normalized, char)
		} else {
			normalized = append(normalized, '%', upperHexDigits[char>>4], upperHexDigits[char&0xF])
		}
	}

	if string(normalized) == text {
		return text // avoids an allocation
	}

	return string(normalized)
}

func isAlphanumeric(char byte) bool {
	return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' || '0' <= char && char <= '9'
}
