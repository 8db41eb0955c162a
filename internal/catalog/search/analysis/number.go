package analysis

import (
	"slices"
	"strconv"
	"strings"
)

// groupDigitCount is the number of digits after a thousands separator.
const groupDigitCount = 3

// fractionDenominators are the denominators that occur in sizes and recipes.
var fractionDenominators = []int{2, 3, 4, 8, 16, 32, 64}

// isLeadingDecimalPoint distinguishes the point in ".75" from one that ends a sentence or an abbreviation.
func (t *Tokenizer) isLeadingDecimalPoint(offset int) bool {
	if t.input[offset] != '.' || t.findDigitsEnd(offset+1) == offset+1 {
		return false
	}

	return offset == 0 || t.input[offset-1] == ' ' || t.input[offset-1] == '('
}

// scanNumber scans a number into its canonical form: 1000 for "1,000" and "1.000", 1.5 for "1,5", 1-1/2 for "1 1/2".
// Letters after it are a separate token (12V, 3way, 4x8), unless more digits make the whole a model number (1000XM4).
func (t *Tokenizer) scanNumber(start int) {
	end := t.findDigitsEnd(start)
	if t.hasAlphanumericSuffix(end) {
		t.tokensSinceNumber = dimensionTokenRange
		t.scanWord(start)

		return
	}

	t.Start = start
	t.Kind = KindNumber
	t.appendDigits(start, end)

	if end == start {
		t.Text = append(t.Text, '0')
	}

	t.End = t.scanRestOfNumber(start, end)
	t.Text = t.Text[:min(len(t.Text), MaxTokenBytes)]
}

// scanRestOfNumber scans a fraction, digit groups or decimals after the digits at input[start:end].
// It returns the end offset of the number.
func (t *Tokenizer) scanRestOfNumber(start, end int) int {
	fractionEnd := t.findFractionEnd(start)
	if fractionEnd > 0 {
		t.Text = append(t.Text[:0], t.input[start:fractionEnd]...)
		return fractionEnd
	}

	mixedNumberEnd := t.findFractionEnd(end + 1)
	if mixedNumberEnd > 0 && (t.input[end] == ' ' || t.input[end] == '-') {
		t.Text = append(t.Text, '-')
		t.Text = append(t.Text, t.input[end+1:mixedNumberEnd]...)

		return mixedNumberEnd
	}

	return t.scanDigitGroups(end)
}

// scanDigitGroups scans the thousands groups and decimals that begin at offset, and returns their end offset.
func (t *Tokenizer) scanDigitGroups(offset int) int {
	allowsGrouping := len(t.Text) <= groupDigitCount && t.Text[0] != '0'

	for offset < len(t.input) && (t.input[offset] == '.' || t.input[offset] == ',') {
		groupStart := offset + 1

		groupEnd := t.findDigitsEnd(groupStart)
		if groupEnd == groupStart {
			break
		}

		if !allowsGrouping || groupEnd-groupStart != groupDigitCount {
			t.Text = append(t.Text, '.')
			t.appendDigits(groupStart, groupEnd)

			return groupEnd
		}

		t.appendDigits(groupStart, groupEnd)
		offset = groupEnd
	}

	return offset
}

func (t *Tokenizer) findDigitsEnd(offset int) int {
	for {
		r, size := decodeRune(t.input, offset)
		if r < '0' || r > '9' {
			return offset
		}

		offset += size
	}
}

func (t *Tokenizer) appendDigits(start, end int) {
	for offset := start; offset < end; {
		r, size := decodeRune(t.input, offset)
		t.Text = append(t.Text, byte(r))
		offset += size
	}
}

// hasAlphanumericSuffix reports whether letters and then a digit follow offset, and do not form a dimension such as "x4".
func (t *Tokenizer) hasAlphanumericSuffix(offset int) bool {
	var buffer [16]byte
	letters := buffer[:0]

	for ; offset < len(t.input) && asciiLetters[t.input[offset]] != 0; offset++ {
		letters = append(letters, asciiLetters[t.input[offset]])
	}

	return len(letters) > 0 && t.findDigitsEnd(offset) > offset && !isDimensionSeparator(letters)
}

// findFractionEnd returns the end offset of a common fraction at start, or 0 if there is none: 250/500 is two numbers.
func (t *Tokenizer) findFractionEnd(start int) int {
	slashOffset := t.findDigitsEnd(start)
	if slashOffset == start || slashOffset >= len(t.input) || t.input[slashOffset] != '/' {
		return 0
	}

	end := t.findDigitsEnd(slashOffset + 1)

	// Invalid input yields 0 or an out-of-range value, which the next check rejects.
	numerator, _ := strconv.Atoi(t.input[start:slashOffset])
	denominator, _ := strconv.Atoi(t.input[slashOffset+1 : end])

	if numerator == 0 || numerator >= denominator || !slices.Contains(fractionDenominators, denominator) {
		return 0
	}

	return end
}

// ParseNumber returns the value of the text of a KindNumber token.
func ParseNumber(number string) float64 {
	if !strings.Contains(number, "/") {
		value, _ := strconv.ParseFloat(number, 64) // the tokenizer emits only valid numbers
		return value
	}

	integer, fraction, isMixed := strings.Cut(number, "-")
	if !isMixed {
		integer = "0"
		fraction = number
	}

	numerator, denominator, _ := strings.Cut(fraction, "/")

	return ParseNumber(integer) + ParseNumber(numerator)/ParseNumber(denominator)
}
