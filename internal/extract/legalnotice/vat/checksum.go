package vat

import (
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

func getDigit(number string, index int) int { return int(number[index] - '0') }

func getLastDigit(number string) int { return getDigit(number, len(number)-1) }

func parseDigits(digits string) int64 {
	var value int64
	for index := range len(digits) {
		value = value*10 + int64(getDigit(digits, index))
	}

	return value
}

func padWithZeros(number string, length int) string {
	return strings.Repeat("0", length-len(number)) + number
}

// computeWeightedSum returns the sum of the first len(weights) digits of number, each multiplied by its weight.
func computeWeightedSum(number string, weights ...int) int {
	sum := 0
	for index, weight := range weights {
		sum += weight * getDigit(number, index)
	}

	return sum
}

// computeLuhnSum doubles every second digit from the right and adds up all resulting digits.
func computeLuhnSum(number string) int {
	sum := 0
	for index := range len(number) {
		term := getDigit(number, len(number)-1-index) << (index % 2)
		sum += term/10 + term%10
	}

	return sum
}

func isValidLuhn(number string) bool { return computeLuhnSum(number)%10 == 0 }

// isValidHybridMod11 implements the ISO 7064 hybrid system MOD 11,10.
func isValidHybridMod11(number string) bool {
	product := 10
	for index := range len(number) - 1 {
		product = 2 * ((product+getDigit(number, index)+9)%10 + 1) % 11
	}

	return (product+getLastDigit(number))%10 == 1
}

// computeMod97 returns text modulo 97, with the letters A to Z as 10 to 35, as in an IBAN.
func computeMod97(text string) int {
	remainder := 0
	for _, character := range []byte(text) {
		if textnorm.IsDigit(character) {
			remainder = (remainder*10 + int(character-'0')) % 97
		} else {
			remainder = (remainder*100 + int(character-'A') + 10) % 97
		}
	}

	return remainder
}

// isValidTwoPassMod11 uses the repeating weights 1 to cycleLength. If the remainder is 10, a second pass starts at weight 3.
func isValidTwoPassMod11(number string, cycleLength int) bool {
	remainder := 10
	for shift := 0; remainder == 10 && shift <= 2; shift += 2 {
		sum := 0
		for index := range len(number) - 1 {
			sum += ((index+shift)%cycleLength + 1) * getDigit(number, index)
		}

		remainder = sum % 11
	}

	return remainder%10 == getLastDigit(number)
}

func isValidDate(year, month, day int64) bool {
	date := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	return int64(date.Month()) == month && int64(date.Day()) == day
}
