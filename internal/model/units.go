package model

// Conversion factors to metric units. Each is exact by definition: the pound and the inch follow the International
// Yard and Pound Agreement of 1959, and the volumes are US liquid measures (NIST Handbook 44, Appendix C).
const (
	GramsPerPound = 453.59237
	GramsPerOunce = GramsPerPound / 16

	MillilitersPerGallon     = 231 * millilitersPerCubicInch
	MillilitersPerQuart      = MillilitersPerGallon / 4
	MillilitersPerPint       = MillilitersPerGallon / 8
	MillilitersPerFluidOunce = MillilitersPerGallon / 128

	// KilojoulesPerKilocalorie defines the thermochemical calorie, which food labels use.
	KilojoulesPerKilocalorie = 4.184

	centimetersPerInch      = 2.54
	millilitersPerCubicInch = centimetersPerInch * centimetersPerInch * centimetersPerInch
)
