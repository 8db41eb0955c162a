package market

// A priceState is one day's price and compare-at price, in percent of the regular price, and availability.
type priceState struct {
	pricePercent, compareAtPercent int64
	soldOut                        bool
}

// A pricePattern returns a product's state daysAgo days before the reference time. dayOffset (0 to 6) shifts its events.
type pricePattern func(daysAgo, dayOffset int) priceState

// pricePatterns are assigned round-robin to the products of each shop.
var pricePatterns = []pricePattern{
	currentSalePattern,
	risingPricePattern,
	pastSalesPattern,
	permanentDiscountPattern,
	constantPricePattern,
	pastStockoutPattern,
	riseBeforeSalePattern,
	pastSalesPattern,
	dropTodayPattern,
	risingPricePattern,
	currentStockoutPattern,
	currentSalePattern,
	fallingPricePattern,
}

var regularPriceState = priceState{pricePercent: 100}

func isInDayRange(daysAgo, first, last int) bool { return daysAgo <= first && daysAgo >= last }

func constantPricePattern(int, int) priceState { return regularPriceState }

func risingPricePattern(daysAgo, dayOffset int) priceState {
	switch {
	case daysAgo > 120+5*dayOffset:
		return priceState{pricePercent: 88}
	case daysAgo > 40+4*dayOffset:
		return priceState{pricePercent: 94}
	}

	return regularPriceState
}

func fallingPricePattern(daysAgo, dayOffset int) priceState {
	return priceState{pricePercent: 100 + 6*int64((daysAgo+5*dayOffset)/50)}
}

func pastSalesPattern(daysAgo, dayOffset int) priceState {
	daysAgo -= 3 * dayOffset

	switch {
	case isInDayRange(daysAgo, 135, 126):
		return priceState{pricePercent: 85, compareAtPercent: 100}
	case isInDayRange(daysAgo, 44, 38):
		return priceState{pricePercent: 80, compareAtPercent: 100}
	}

	return regularPriceState
}

func currentSalePattern(daysAgo, dayOffset int) priceState {
	if daysAgo <= 2+dayOffset {
		return priceState{pricePercent: 70 + 2*int64(dayOffset), compareAtPercent: 100}
	}

	return pastSalesPattern(daysAgo, dayOffset)
}

func dropTodayPattern(daysAgo, dayOffset int) priceState {
	if daysAgo == 0 {
		return priceState{pricePercent: 76 + int64(dayOffset), compareAtPercent: 100}
	}

	return risingPricePattern(daysAgo, dayOffset)
}

func shiftedDecimalPointPattern(daysAgo, _ int) priceState {
	if daysAgo <= 2 {
		return priceState{pricePercent: 10}
	}

	return regularPriceState
}

// permanentDiscountPattern shows a compare-at price that was never charged.
func permanentDiscountPattern(int, int) priceState {
	return priceState{pricePercent: 100, compareAtPercent: 140}
}

// riseBeforeSalePattern raises the price for twelve days, and then presents the regular price as a discount.
func riseBeforeSalePattern(daysAgo, dayOffset int) priceState {
	switch {
	case daysAgo <= 3+dayOffset:
		return priceState{pricePercent: 100, compareAtPercent: 130}
	case daysAgo <= 15+dayOffset:
		return priceState{pricePercent: 130}
	}

	return regularPriceState
}

func pastStockoutPattern(daysAgo, dayOffset int) priceState {
	state := risingPricePattern(daysAgo, dayOffset)
	state.soldOut = isInDayRange(daysAgo-2*dayOffset, 104, 90) || isInDayRange(daysAgo-dayOffset, 22, 14)

	return state
}

func currentStockoutPattern(daysAgo, dayOffset int) priceState {
	state := pastSalesPattern(daysAgo, dayOffset)
	state.soldOut = daysAgo <= 4+dayOffset

	return state
}
