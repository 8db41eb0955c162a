//go:build long

package recrawl_test

import "testing"

func TestSimulationOf200ShopsOver90Days(t *testing.T) {
	runSimulation(t, simulationConfig{seed: 2027, shopCount: 200, dayCount: 90, meanFailureInterval: 20 * day, meanRestartInterval: 7 * day})
}
