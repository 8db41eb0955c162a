package basket

import (
	"math"
	"math/bits"
)

const minPivotElement = 1e-7

// linearProgram is the state of the revised simplex method. It has a row for each item, which must be covered once,
// then a row for the least number of parts, and one for the least number of orders that pay shipping.
type linearProgram struct {
	costs        []int64
	itemCount    int
	basisInverse [][]float64
	basicValues  []float64
	duals        []float64
	dualSums     subsetSums[float64]
}

// newLinearProgram starts from the basis of one part for each item, and both surplus variables.
func newLinearProgram(costs []int64, minPaidCount int64) *linearProgram {
	itemCount := bits.Len(uint(len(costs) - 1))
	rowCount := itemCount + 2
	program := &linearProgram{costs: costs, itemCount: itemCount, basicValues: make([]float64, rowCount), duals: make([]float64, rowCount)}

	for range rowCount {
		program.basisInverse = append(program.basisInverse, make([]float64, rowCount))
	}

	for row := range itemCount {
		program.basisInverse[row][row] = 1
		program.duals[row] = float64(costs[1<<row])

		// The perturbation prevents cycling, since set partitioning is highly degenerate.
		program.basicValues[row] = 1 + 1e-5*math.Sqrt(float64(row)+math.Pi)

		for offset, coefficient := range []int64{1, countPaidOrders(costs[1<<row])} {
			program.basisInverse[itemCount+offset][row] = float64(coefficient)
			program.basicValues[itemCount+offset] += float64(coefficient) * program.basicValues[row]
		}
	}

	for offset, minCount := range []int64{minPartCount, minPaidCount} {
		program.basisInverse[itemCount+offset][itemCount+offset] = -1
		program.basicValues[itemCount+offset] -= float64(minCount)
	}

	return program
}

// optimize pivots until neither a surplus variable nor any of parts has a negative reduced cost.
func (p *linearProgram) optimize(parts []itemSet) {
	const tolerance = 0.25

	partCosts := make([]int64, len(parts))
	for index, part := range parts {
		partCosts[index] = p.costs[part]
	}

	for range maxPivotsPerPass {
		p.dualSums.setValues(p.duals[:p.itemCount])
		partDual := p.duals[p.itemCount]
		paidDual := p.duals[p.itemCount+1]

		var entering itemSet
		lowest := min(partDual, paidDual)

		for index, part := range parts {
			cost := partCosts[index]
			if reducedCost := float64(cost) - p.dualSums.getSum(part) - partDual - float64(countPaidOrders(cost))*paidDual; reducedCost < lowest {
				entering, lowest = part, reducedCost
			}
		}

		if lowest > -tolerance || !p.pivot(p.buildColumn(entering), lowest) {
			return
		}
	}
}

// buildColumn returns the coefficients of part, or for the empty set those of the surplus variable with the lower reduced cost.
func (p *linearProgram) buildColumn(part itemSet) []float64 {
	column := make([]float64, len(p.duals))
	partRow := p.itemCount
	paidRow := p.itemCount + 1

	switch {
	case part != 0:
		for row := range p.itemCount {
			column[row] = float64(part >> row & 1)
		}

		column[partRow] = 1
		column[paidRow] = float64(countPaidOrders(p.costs[part]))
	case p.duals[partRow] < p.duals[paidRow]:
		column[partRow] = -1
	default:
		column[paidRow] = -1
	}

	return column
}

// pivot brings the column entering into the basis. It returns false if no row can leave.
func (p *linearProgram) pivot(entering []float64, reducedCost float64) bool {
	direction := p.computeDirection(entering)

	leaving, step := -1, math.Inf(1)
	for row, element := range direction {
		if element > minPivotElement && p.basicValues[row]/element < step {
			leaving, step = row, p.basicValues[row]/element
		}
	}

	if leaving < 0 {
		return false
	}

	pivotRow := p.basisInverse[leaving]
	for index := range pivotRow {
		pivotRow[index] /= direction[leaving]
		p.duals[index] += reducedCost * pivotRow[index]
	}

	for row, element := range direction {
		if row == leaving {
			continue
		}

		p.basicValues[row] -= step * element
		for index, value := range pivotRow {
			p.basisInverse[row][index] -= element * value
		}
	}

	p.basicValues[leaving] = step

	return true
}

// computeDirection multiplies the inverse of the basis by column.
func (p *linearProgram) computeDirection(column []float64) []float64 {
	direction := make([]float64, len(column))
	for row, inverseRow := range p.basisInverse {
		for index, coefficient := range column {
			direction[row] += inverseRow[index] * coefficient
		}
	}

	return direction
}
