package quantity_test

import "testing"

func TestLoadRatingsAndCapacitiesAreNotNetContent(t *testing.T) {
	assertQuantities(t, `
		Tea Infuser Bottle 750 ml => none
		Cold Brew Can 250 ml => 250 ml
		Sparkling Water Can 330 ml => 330 ml
		Garden Watering Can 2 gal. => none
		Propane Tank, Empty, 20 lb => none
		Lifting Table 1,000 lb => none
		Rolled Oats 1,5 lb => 680.389 g
		Wall Bracket 25 kg => none
		Mount Talwind Single Origin 250 g => 250 g
		Carpet Cushion 8 lb. Density => none
		Portable Ice Maker 27 lb => none
		Oil-Free Compressor 10 gal => none
		Compressor Oil 1 l => 1000 ml
		Wet/Dry Vac Cleaner 15 gal => none`)
}
