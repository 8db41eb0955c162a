package vat

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

func isValidAustria(number string) bool {
	return (computeLuhnSum(number[1:8])+4+getLastDigit(number))%10 == 0
}

func isValidBelgium(number string) bool {
	body := parseDigits(number[:len(number)-2])
	return body > 0 && (body+parseDigits(number[len(number)-2:]))%97 == 0
}

// isValidBulgaria accepts 9 digits for companies, and 10 for citizens, foreigners and others, each with its own weights.
func isValidBulgaria(number string) bool {
	if len(number) == 9 {
		return isValidTwoPassMod11(number, 10)
	}

	isCitizen := isValidDate(2000+parseDigits(number[:2]), parseDigits(number[2:4])%20, parseDigits(number[4:6])) &&
		computeWeightedSum(number, 2, 4, 8, 5, 10, 9, 7, 3, 6)%11%10 == getLastDigit(number)
	isForeigner := computeWeightedSum(number, 21, 19, 17, 13, 11, 9, 7, 3, 1)%10 == getLastDigit(number)

	return isCitizen || isForeigner || computeWeightedSum(number, 4, 3, 2, 7, 6, 5, 4, 3, 2, 1)%11 == 0
}

func isValidCyprus(number string) bool {
	oddPositionValues := [10]int{1, 0, 5, 7, 9, 13, 15, 17, 19, 21}
	sum := 0
	for index := 0; index < 8; index += 2 {
		sum += oddPositionValues[getDigit(number, index)] + getDigit(number, index+1)
	}

	return number[:2] != "12" && number[8] == byte('A'+sum%26)
}

// isValidCzechia accepts 8 digits for companies, 9 digits starting with 6 for persons without a birth number, or a birth number.
func isValidCzechia(number string) bool {
	switch {
	case len(number) == 8:
		return number[0] != '9' && hasValidICOChecksum(number)
	case len(number) == 9 && number[0] == '6':
		return (8+computeWeightedSum(number[1:], 8, 7, 6, 5, 4, 3, 2)%11)%10 == getLastDigit(number)
	default:
		return isValidBirthNumber(number)
	}
}

// isValidBirthNumber validates a Czech or Slovak rodné číslo. The month is increased by 50 for women,
// and by 20 if a day's serial numbers are exhausted. Numbers issued before 1954 have 9 digits and no check digit.
func isValidBirthNumber(number string) bool {
	year := parseDigits(number[:2])
	if !isValidDate(2000+year, parseDigits(number[2:4])%50%20, parseDigits(number[4:6])) {
		return false
	}

	if len(number) == 9 {
		return year < 54 || year >= 80
	}

	return parseDigits(number[:9])%11%10 == int64(getLastDigit(number))
}

func isValidDenmark(number string) bool {
	return computeWeightedSum(number, 2, 7, 6, 5, 4, 3, 2, 1)%11 == 0
}

func isValidEstonia(number string) bool {
	return computeWeightedSum(number, 3, 7, 1, 3, 7, 1, 3, 7, 1)%10 == 0
}

func isValidFinland(number string) bool {
	return computeWeightedSum(number, 7, 9, 10, 5, 8, 4, 2, 1)%11 == 0
}

// isValidFrance validates the two-character key before the SIREN. Numbers starting with 000 belong to Monaco and contain no SIREN.
func isValidFrance(number string) bool {
	const alphabet = "0123456789ABCDEFGHJKLMNPQRSTUVWXYZ"
	siren := parseDigits(number[2:])

	if !strings.HasPrefix(number[2:], "000") && !isValidLuhn(number[2:]) {
		return false
	}

	if textnorm.IsDigit(number[0]) && textnorm.IsDigit(number[1]) {
		return parseDigits(number[:2]) == (12+3*(siren%97))%97
	}

	first := int64(strings.IndexByte(alphabet, number[0]))
	second := int64(strings.IndexByte(alphabet, number[1]))
	key := first*34 + second - 100

	if textnorm.IsDigit(number[0]) {
		key = first*24 + second - 10
	}

	return (siren+key/11+1)%11 == key%11
}

func isValidGreece(number string) bool {
	return computeWeightedSum(padWithZeros(number, 9), 256, 128, 64, 32, 16, 8, 4, 2)%11%10 == getLastDigit(number)
}

func isValidHungary(number string) bool {
	return computeWeightedSum(number, 9, 7, 3, 1, 9, 7, 3, 1)%10 == 0
}

// isValidIreland reorders an old-format number, whose second character is a letter or symbol, to the new format before validation.
func isValidIreland(number string) bool {
	const letters = "WABCDEFGHIJKLMNOPQRSTUV"
	if !textnorm.IsDigit(number[1]) {
		number = "0" + number[2:7] + number[:1] + number[7:]
	}

	sum := computeWeightedSum(number, 8, 7, 6, 5, 4, 3, 2)
	if len(number) == 9 {
		sum += 9 * strings.IndexByte(letters, number[8])
	}

	return number[7] == letters[sum%23]
}

func isValidItaly(number string) bool {
	taxOfficeCode := parseDigits(number[7:10])
	isKnownTaxOffice := 1 <= taxOfficeCode && taxOfficeCode <= 100 ||
		taxOfficeCode == 120 || taxOfficeCode == 121 || taxOfficeCode == 888 || taxOfficeCode == 999

	return parseDigits(number[:7]) > 0 && isKnownTaxOffice && isValidLuhn(number)
}

// isValidLatvia accepts a company number, whose first digit is above 3, or a personal code, which starts with
// the date of birth or, since 2017, with 32.
func isValidLatvia(number string) bool {
	if number[0] > '3' {
		return computeWeightedSum(number, 9, 1, 4, 8, 3, 10, 2, 5, 7, 6, 1)%11 == 3
	}

	birthYear := 1800 + 100*parseDigits(number[6:7]) + parseDigits(number[4:6])
	hasBirthDate := isValidDate(birthYear, parseDigits(number[2:4]), parseDigits(number[:2]))
	checkDigit := (1101 - computeWeightedSum(number, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)) % 11 % 10

	return (hasBirthDate || number[:2] == "32") && checkDigit == getLastDigit(number)
}

func isValidLithuania(number string) bool { return isValidTwoPassMod11(number, 9) }

func isValidLuxembourg(number string) bool {
	return parseDigits(number[:6])%89 == parseDigits(number[6:])
}

func isValidMalta(number string) bool {
	return computeWeightedSum(number, 3, 4, 6, 7, 8, 9, 10, 1)%37 == 0
}

// isValidNetherlands uses modulo 11 for companies and, since 2020, modulo 97 over the whole ID for sole traders.
func isValidNetherlands(number string) bool {
	number = padWithZeros(number, 12)
	isValidMod11 := computeWeightedSum(number, 9, 8, 7, 6, 5, 4, 3, 2, -1)%11 == 0

	return parseDigits(number[:9]) > 0 && number[10:] != "00" && (isValidMod11 || computeMod97("NL"+number) == 1)
}

func isValidNorthernIreland(number string) bool {
	if !textnorm.IsDigit(number[0]) {
		return true // government departments and health authorities have no check digits
	}

	remainder := computeWeightedSum(number, 8, 7, 6, 5, 4, 3, 2, 10, 1) % 97
	return remainder == 0 || remainder == 97-55 && number[0] != '0'
}

func isValidPoland(number string) bool {
	return computeWeightedSum(number, 6, 5, 7, 2, 3, 4, 5, 6, 7)%11 == getLastDigit(number)
}

func isValidPortugal(number string) bool {
	return (11-computeWeightedSum(number, 9, 8, 7, 6, 5, 4, 3, 2)%11)%11%10 == getLastDigit(number)
}

// isValidRomania accepts up to 10 digits for companies, and 13 for a personal code.
func isValidRomania(number string) bool {
	if len(number) < 13 {
		return 10*computeWeightedSum(padWithZeros(number, 10), 7, 5, 3, 2, 1, 7, 5, 3, 2)%11%10 == getLastDigit(number)
	}

	remainder := computeWeightedSum(number, 2, 7, 9, 1, 4, 6, 3, 5, 8, 2, 7, 9) % 11
	hasBirthDate := isValidDate(2000+parseDigits(number[1:3]), parseDigits(number[3:5]), parseDigits(number[5:7]))

	return hasBirthDate && remainder/10+remainder%10 == getLastDigit(number)
}

func isValidSlovakia(number string) bool {
	return isValidBirthNumber(number) || number[0] != '0' && strings.IndexByte("234789", number[2]) >= 0 && parseDigits(number)%11 == 0
}

func isValidSlovenia(number string) bool {
	remainder := computeWeightedSum(number, 8, 7, 6, 5, 4, 3, 2) % 11
	return remainder != 0 && (11-remainder)%10 == getLastDigit(number)
}

// isValidSpain selects the algorithm by the first character: citizens (a digit, K, L or M), foreigners (X, Y or Z) or companies.
func isValidSpain(number string) bool {
	const personLetters = "TRWAGMYFPDXBNJZSQVHLCKE"
	const companyLetters = "JABCDEFGHI"

	switch first := number[0]; {
	case textnorm.IsDigit(first):
		return number[8] == personLetters[parseDigits(number[:8])%23]
	case first >= 'X':
		return number[8] == personLetters[(int64(first-'X')*1e7+parseDigits(number[1:8]))%23]
	case 'K' <= first && first <= 'M':
		return number[8] == personLetters[parseDigits(number[1:8])%23]
	default:
		checkDigit := (10 - computeLuhnSum(number[1:8]+"0")%10) % 10
		return strings.IndexByte("IOT", first) < 0 && (number[8] == byte('0'+checkDigit) || number[8] == companyLetters[checkDigit])
	}
}

func isValidSweden(number string) bool { return isValidLuhn(number[:10]) }
