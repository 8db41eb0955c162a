package analysis

// MaxFuzzyTermLength is the maximum length in runes of a term that fuzzy matching considers.
const MaxFuzzyTermLength = 32

// ComputeLetterMask returns a bitmask of the letters in word. One edit changes at most two bits,
// which rules out most fuzzy candidates cheaply.
func ComputeLetterMask(word string) uint32 {
	var mask uint32
	for _, r := range word {
		mask |= 1 << (r % 32)
	}

	return mask
}

// ComputeEditDistance returns the optimal string alignment distance of a and b: the number of insertions, deletions,
// substitutions and adjacent transpositions. If it exceeds limit, the result is some value above limit.
// Neither word may be longer than MaxFuzzyTermLength.
func ComputeEditDistance(a, b []rune, limit int) int {
	var rows [3][MaxFuzzyTermLength + 1]uint8
	secondPrevious := &rows[0]
	previous := &rows[1]
	current := &rows[2]

	for j := range len(b) + 1 {
		current[j] = uint8(j)
	}

	for i := range a {
		secondPrevious, previous, current = previous, current, secondPrevious
		current[0] = uint8(i + 1)
		minCost := current[0]

		for j := range b {
			cost := previous[j]
			if a[i] != b[j] {
				cost = 1 + min(cost, previous[j+1], current[j])
				if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
					cost = min(cost, secondPrevious[j-1]+1)
				}
			}

			current[j+1] = cost
			minCost = min(minCost, cost)
		}

		if int(minCost) > limit {
			return int(minCost)
		}
	}

	return int(current[len(b)])
}
