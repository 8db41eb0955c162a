package model_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func TestConversionFactorsAreExact(t *testing.T) {
	tests := []struct {
		name             string
		actual, expected float64
	}{
		{"GramsPerPound", model.GramsPerPound, 453.59237},
		{"GramsPerOunce", model.GramsPerOunce, 28.349523125},
		{"MillilitersPerGallon", model.MillilitersPerGallon, 3785.411784},
		{"MillilitersPerQuart", model.MillilitersPerQuart, 946.352946},
		{"MillilitersPerPint", model.MillilitersPerPint, 473.176473},
		{"MillilitersPerFluidOunce", model.MillilitersPerFluidOunce, 29.5735295625},
		{"KilojoulesPerKilocalorie", model.KilojoulesPerKilocalorie, 4.184},
	}

	for _, test := range tests {
		if test.actual != test.expected {
			t.Errorf("%s: got %v, expected %v", test.name, test.actual, test.expected)
		}
	}
}
