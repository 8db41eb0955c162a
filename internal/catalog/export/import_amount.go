package export

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"github.com/shopwren/shopwren/internal/model"
)

// decimalSeparator is a set of separators. Only a set of one resolves an ambiguous amount.
type decimalSeparator uint8

const (
	unknownSeparator decimalSeparator = 0
	decimalPoint     decimalSeparator = 1
	decimalComma     decimalSeparator = 2
)

var errAmbiguousAmount = errors.New("ambiguous")

var (
	// ambiguousAmountPattern matches an amount whose one separator may precede either decimals or thousands.
	ambiguousAmountPattern = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	pointAmountPattern     = regexp.MustCompile(`^(?:\d*|[1-9]\d{0,2}(?:[, ]\d{3})+)(?:\.\d*)?([eE][+-]?\d\d?)?$`)
	separatorSwapper       = strings.NewReplacer(".", ",", ",", ".")
	groupSeparatorRemover  = strings.NewReplacer(",", "", " ", "")
	groupSeparatorUnifier  = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")
)

// parseMoney parses an amount with either decimal separator. fileSeparator decides only an ambiguous one, such as 1.349.
func parseMoney(columnName, cell string, fileSeparator decimalSeparator) (model.Amount, error) {
	if cell == "" {
		return model.Amount{}, nil
	}

	pointAmount, commaAmount := parseWithBothSeparators(cell)

	switch {
	case !pointAmount.IsKnown() && !commaAmount.IsKnown():
		return model.Amount{}, fmt.Errorf("invalid %s %q: expected an amount such as 1234.50, or an empty cell", columnName, cell)
	case !pointAmount.IsKnown():
		return commaAmount, nil
	case !commaAmount.IsKnown() || commaAmount == pointAmount || fileSeparator == decimalPoint:
		return pointAmount, nil
	case fileSeparator == decimalComma:
		return commaAmount, nil
	default:
		return model.Amount{}, fmt.Errorf("%w %s %q: the file shows no single decimal separator; write it with two or four decimals",
			errAmbiguousAmount, columnName, cell)
	}
}

// detectDecimalSeparator returns the only separator with which cell is a valid amount, or unknownSeparator.
func detectDecimalSeparator(cell string) decimalSeparator {
	pointAmount, commaAmount := parseWithBothSeparators(cell)

	switch {
	case pointAmount.IsKnown() == commaAmount.IsKnown():
		return unknownSeparator
	case pointAmount.IsKnown():
		return decimalPoint
	default:
		return decimalComma
	}
}

// parseWithBothSeparators returns the value of cell with a decimal point and with a decimal comma. An invalid one is unknown.
func parseWithBothSeparators(cell string) (pointAmount, commaAmount model.Amount) {
	text := groupSeparatorUnifier.Replace(width.Fold.String(cell))

	return parsePointAmount(text), parsePointAmount(separatorSwapper.Replace(text))
}

// parsePointAmount parses an amount with a decimal point, optional thousands separators and an optional exponent.
func parsePointAmount(text string) model.Amount {
	groups := pointAmountPattern.FindStringSubmatch(text)
	if groups == nil {
		return model.Amount{}
	}

	if exponent := groups[1]; exponent == "" {
		return model.ParseAmount(groupSeparatorRemover.Replace(text))
	}

	// SetString rejects thousands separators, so 1,349e3 can only have a decimal comma.
	value, ok := new(big.Rat).SetString(text)
	if !ok {
		return model.Amount{}
	}

	decimalCount, _ := value.FloatPrec()

	return model.ParseAmount(value.FloatString(decimalCount))
}
