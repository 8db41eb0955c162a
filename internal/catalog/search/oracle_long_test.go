//go:build long

package search

import (
	"fmt"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestResultsMatchFTS5OracleForManySeeds(t *testing.T) {
	for seed := uint64(2); seed < 8; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { compareWithFTS5(t, storetest.NewSQLite(t), seed, 200) })
	}
}

func TestCollapsedResultsMatchBruteForceOracleForManySeeds(t *testing.T) {
	for seed := uint64(2); seed < 12; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { compareWithGroupOracle(t, seed, 15) })
	}
}
