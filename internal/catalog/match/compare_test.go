package match

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts/quantity"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

// parseFirstOffer parses line with ParseTestProduct, and returns the record of its first variant in shop.
func parseFirstOffer(shop *model.Shop, line string) *offerRecord {
	product := ParseTestProduct("1", line)
	listing := &model.Listing{Shop: shop, Title: product.Title, Facts: model.Facts{Brand: product.Brand}}

	for _, variant := range product.Variants {
		offer := model.Offer{Variant: variant, Listed: true}

		result := quantity.Parse(product.Title, variant.Name)
		if result.IsKnown() {
			offer.Facts.Quantity = &result.Quantity
		}

		offer.Facts.Servings = float64(result.Servings)
		listing.Offers = append(listing.Offers, offer)
	}

	parser := newNameParser(new(title.Parser))
	brands := newBrandRegistry(parser, nil)
	brands.addVendor(listing)

	record := brands.resolveBrand(listing, nil)
	record.setListingFields(listing)
	parser.parseProduct(&record)

	return newOfferRecords(&record, listing)[0]
}

var (
	heronShop = &model.Shop{ID: 1, Name: "heron.example"}
	otterShop = &model.Shop{ID: 2, Name: "otter.example"}
)

// comparisonCases has one case per line: "left ~ right > reason" for a match, or "left ! right" for no match.
const comparisonCases = `
		Valdora | Oro 1 kg | =4006381333931 ~ | Kaffee Gold 1000 g | =04006381333931 > GTIN
		Valdora | Oro | =036000291452 ~ | Gold | #0036000291452 > GTIN
		Valdora | Oro 1 kg | =4006381333931 ! Valdora | Oro 6 x 1 kg | =4006381333931
		Valdora | Oro | =4006381333931 ! Valdora | Oro | =036000291452
		Valdora | Oro | =4006381333931 ! Zephyr | Kettle | =4006381333931
		| Oro | =4006381333932 ! | Gold | =4006381333932
		| Oro | =0000000000000 ! | Gold | =0000000000000
		| Oro | =1234567890128 ! | Gold | =1234567890128
		| Oro | =2001234500018 ! | Gold | =2001234500018
		| Boots | 41 =4006381333931 | 42 =4006381333931 ! | Stiefel | =4006381333931
		| Shirt | Small =4006381333931 ! | Shirt | L =4006381333931

		| Zephyr Camera ZC-W150 ~ | Zephyr digital camera zcw150 > model
		Zephyr | Laser toner | #TN-4500 ~ Zephyr Inc. | High yield cartridge | #tn4500 > model
		| Zephyr Camera ZCW150 black ~ | Zephyr Camera ZCW150BK > related model
		| Zephyr Camera ZCW150BK ! | Zephyr Camera ZCW150WH
		| Zephyr Headphones WH-1000XM4 ! | Zephyr Headphones WH-1000XM5
		| Zephyr Headphones WH-1000XM4 Midnight Blue ! | Zephyr Headphones WH-1000XM4 Silver
		| Zephyr Headphones WH-1000XM4 ! | Zephyr Headphones WH-1000XM4 refurbished
		| Zephyr Headphones WH-1000XM4 ! | Zephyr WH-1000XM4 Headphones Case
		| Zephyr Headphones WH-1000XM4 ! | Ear pads for Zephyr Headphones WH-1000XM4
		| Zephyr Headphones WH-1000XM4 ! | Ohrpolster für Zephyr WH-1000XM4
		Zephyr | Zephyr Headphones WH-1000XM4 ! Kaze | Kaze Headphones WH-1000XM4
		Zephyr | Toner TN-4500 ! Inkwell | Zephyr TN-4500 compatible toner
		Zephyr | Stick ZS3000X | 32 GB | 64 GB ! Zephyr | Stick ZS3000X 64GB
		Zephyr | Stick 32 GB | #ZS3000X ! Zephyr | Stick | 64 GB #ZS3000X | 32 GB #ZS3000X
		Zephyr | Phone 15 ! Zephyr | Phone 15 Pro
		Zephyr | Phone 15 ! Zephyr | Phone 15+
		Zephyr | Phone 15 ! Zephyr | Phone 16
		Zephyr | Stick 32 GB | #ZS3000X ! Zephyr | Stick 64 GB | #ZS3000X
		Zephyr | Patch Cable | #ZC1020 ! Zephyr | Patch Cable | #ZC1030
		Zephyr | Patch Cable | #SKU1020 ~ Zephyr | Patch Cable | #SKU1030 > brand and name
		Zephyr | Desk Speaker | #ZC1020S ! Zephyr | Desk Speaker Set | #ZC1020
		Zephyr | Desk Speaker silver | #ZC1020S ~ Zephyr | Desk Speaker Set | #ZC1020 > related model
		Zephyr | Office Switch | #ZS208E-100EUS ~ Zephyr | Office Gigabit Switch | #ZS208E > model family
		Zephyr | Q45 Wireless Headset | #77120M ! Zephyr | Q45TX Wireless Headset Talk Travel Dock | #Q45TX
		Zephyr | Wall Screen Bright Matte 2.5 | #88120 ! Zephyr | Tripod Screen | #Bright Matte 2.5
		Zephyr | Serie 4 Tvättmaskin ! Zephyr | Serie 6 Tvättmaskin
		Zephyr | 501 Straight Jeans Stonewash ! Zephyr | 501 Straight Jeans Rinse
		Zephyr | Trail Shoe | 42 | 43 ! Zephyr | Trail Shoe | 43 | 42
		Zephyr | Trail Shoe | 42.5 | 43 ! Zephyr | Trail Shoe | 42 | 43
		Zephyr | Trail Shoe | Moss / 42 | Sand / 42 ~ Otter | Zephyr Trail Shoe - Moss | 42 | 43 > brand and name

		Heron | Ethiopia Yirgacheffe 250 g | #ETH250WB ! Otter | Ethiopia Yirgacheffe 250 g | #ETH250WB
		Heron | Canvas Tote | #SKU-0001 ! Otter | Canvas Tote | #SKU-0001
		My Store | Canvas Tote ! My Store | Canvas Tote
		Heron | Vitamin B12 1000 mcg ! Otter | Vitamin B12 1000 mcg
		Heron | Night Shift 340 g ~ Heron Roasters | Night Shift 12 oz > brand and name
		Heron | Night Shift 350 g ! Heron Roasters | Night Shift 12 oz
		Heron | Night Shift 2 x 250 g ! Heron Roasters | Night Shift 500 g
		Heron | Night Shift ! Heron Roasters | Night Shift 500 g
		Apex | Vitamin A 90 Tablets ! Apex | Vitamin E 90 Tablets
		Apex | Vitamin A 90 Tablets ! Apex | Vitamin A+E 90 Tablets
		Apex | Zinc 90 Capsules ! Apex | Zinc 90 Tablets
		Apex | Zinc 90 Capsules ! Apex | Zinc 90 Softgels
		Apex | Zinc 90 VCaps ! Apex | Zinc 90 Soft Gels
		Apex | Zinc 90 Cap ! Apex | Zinc 90 Tablets
		Apex | Zinc 90 Capsules | =4006381333931 ~ Apex | Zinc 90 Softgels | =4006381333931 > GTIN
		Apex | Zinc Caps 90 vcaps ~ Apex | Zinc, 90 Veg Capsules > brand and name
		Apex | L-Ornithine 100 g ~ Apex | L-Ornithine Powder 100 g > brand and name
		Apex | Maca Powder 30 Servings ! Apex | Maca 90 Capsules
		Apex | Zinc w/Copper 90 Tablets ~ Apex | Zinc with Copper 90 Tablets > brand and name
		Apex | Zinc 25 mg 90 Tablets ! Apex | Zinc 50 mg 90 Tablets
		Apex | Creatine 120 Capsules ! Apex | Creatine 120 g
		Apex | Creatine Capsules | =4006381333931 ! Apex | Creatine 300 g | =4006381333931
		Apex | Crunch Bar 12 Bars | =4006381333931 ~ Apex | Crunch Bar 720 g | =4006381333931 > GTIN
		9Vitality | 9Vitality Zinc 60 Capsules ! 9Vitality | 9Vitality Iron 60 Capsules
		Apex | Ashwagandha QX-55 90 Capsules ! Apex | Shilajit Ashwagandha QX-55 90 Capsules
		Apex | 100% L-Glutamine 500 g | Natural ~ Apex | Glutamine Powder 500g > brand and name
		Apex | Whey 2 kg | Strawberries & Cream ~ Apex | Whey Strawberry and Cream 2000g + free shaker > brand and name
		Apex | Storm 30 Servings | Mango ~ Apex | Storm 420 g 30 Servings | Mango > brand and name
		Apex | Storm 30 Servings | Mango ! Apex | Storm 60 Servings | Mango
		Apex | Storm 195 g | Mango ~ Apex | Storm Pre-Workout 195 g | Mango > reworded name
		Apex | Summit Whey 1 kg ! Apex | Summit Whey Creatine 1 kg
		Dynamo | ISO100 Chocolate 5 lb ! Dynamo | ISO100 Chocolate Peanut Butter 5 lb
		Dynamo | ISO100 Rocky Road 5 lb ! Dynamo | ISO100 Birthday Cake 5 lb
		Apex | Storm by Apex | 1 kg / Vanilla ~ Apex | Athlete Storm Whey Protein 1 kg | Vanilla > reworded name
		Apex | Storm 90 Capsules ~ Apex | Storm Weight Management 90 Capsules > reworded name
		Apex | Storm Whey 1 kg | Vanilla ! Apex | Storm Whey 1 kg | Vanilla Ice Cream
		Apex | Storm Electrolytes | Single / Mango ! Apex | Storm Electrolytes 600 g | Mango
		Apex | Storm Whey Sachets | Mango ! Apex | Storm Whey 600 g | Mango
		Apex | Storm Whey Sample | Mango ! Apex | Storm Whey 600 g | Mango
		Apex | Storm Whey | Sachet / Mango ! Apex | Storm Whey 600 g | Mango
		Apex | Storm Whey Twin Pack | Mango ! Apex | Storm Whey 600 g | Mango
		Apex | Storm WPI 2 kg | Mango ~ Apex | Storm Whey Isolate 2 kg | Mango > brand and name
		Apex | Storm Whey 30 Servings | Mango ~ Apex | Storm Whey 900 g | Mango > reworded name
		Apex | Storm Whey 30 Servings | Mango ! Apex | Storm Whey 2 kg | Mango
		Apex | Storm Whey 10 Servings | =4006381333931 ! Apex | Storm Whey 2 kg | =4006381333931
		Apex | Storm Protein Bar | Mango / 1 Bar ~ Apex | Storm Protein Bar 55 g | Single / Mango > reworded name
		Apex | Storm Whey 1 kg | Mango ! Apex | Storm Whey Isolate 1 kg | Mango
		Apex | Storm Whey 1 kg | Mango ! Apex | Clear Storm Whey 1 kg | Mango
		Apex | Storm Whey 1 kg | Mango ! Apex | Storm Surge Whey 1 kg | Mango
		Apex | Storm Protein 300 g | Mango ! Apex | Storm Creatine 300 g | Mango
		Apex | Athlete Whey 1 kg | Mango ! Apex | Summit Whey 1 kg | Mango
		Apex | Storm Whey 1 kg | Chocolate ! Apex | Storm Whey 1 kg | White Chocolate
		Apex | Storm Whey 1 kg | Chocolate ! Apex | Storm Whey 1 kg | Double Chocolate
		Apex | Yayla Çay 1 kg ~ Apex | Yayla Çayı 1000 g > brand and name
		Apex | Storm Whey 1 kg | Vanilla Dream ! Apex | Storm Whey 1 kg | French Vanilla
		Apex | Storm Whey 2.2 kg | Mango ~ Apex | Storm Whey 2.27 kg | Mango > reworded name
		Apex | Storm Whey 1 kg, 29 Servings ~ Apex | Storm Whey 907 g, 29 Servings > reworded name
		Apex | Storm Whey 1 kg ! Apex | Storm Whey 907 g
		Apex | Thunderbolt Whey 1 kg ~ Apex | Thunderbold Whey 1 kg > reworded name
		Apex | Storm CLA1000 90 Softgels ~ Apex | Storm CLA 1000 mg 90 Softgels > reworded name
		Apex | Storm Creatine 60 Servings ! Apex | Storm Creatine 60 Servings & Storm Creatine 60 Servings
		Apex | VEXO-6 Black Hers Ultra Concentrate ! Apex | Vexo 6 Black Ultra Concentrate 60 Caps
		Apex | Carnitine 100 g ! Apex | Acetyl Carnitine 100 g
		Apex | Vitamin D3 90 Tablets ! Apex | Vitamin D3 K2 90 Tablets
		Apex | HMB 90 Capsules ! Apex | HMB with Vitamin D3 90 Capsules
		Apex | HMB 1000, 90 Capsules ! Apex | Arginine 1000, 90 Capsules
		Apex | Rooibos 100 g ! Apex | Rooibos Chai 100 g
		Apex | Zinc Citrate 25 mg 90 Tablets ~ Apex | Цинков цитрат 25 мг х90 таблетки > reworded name
		Apex | Zinc Citrate 25 mg 90 Tablets ! Apex | Цинков цитрат 50 мг х90 таблетки
		Apex | Vitamin C 90 Softgels ~ Apex | Витамин С 90 меки капсули > brand and name
		Apex | Витамин Е 90 капсули ! Apex | Витамин С 90 капсули
		Dynamo | ISO100 Rocky Road 5 lb ~ Dynamo | ISO 100 Rocky Road 2,27kg > brand and name`

func TestCompareOffers(t *testing.T) {
	for line := range strings.Lines(comparisonCases) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}

		pair, expectedReason, expectsMatch := strings.Cut(line, " > ")
		left, right, _ := strings.Cut(strings.Replace(pair, " ! ", " ~ ", 1), " ~ ")
		a := parseFirstOffer(heronShop, left)
		b := parseFirstOffer(otterShop, right)

		got := compareOffers(a, b)
		if got.mayBeReworded {
			batch := &matchBatch{matchPass: &matchPass{model: loadRewordingModel()}}
			got = comparisonResult{score: batch.scoreRewording(a, []*offerRecord{b}, false), reason: "reworded name"}
		}

		if (got.score > scoreDoubtful) != expectsMatch || expectsMatch && got.reason != expectedReason {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

func FuzzCompareOffers(f *testing.F) {
	f.Add("Zephyr | Camera ZC-W150 2 x 250 g | Black #zcw150 =4006381333931", "| Zephyr camera for ZCW150B, pack of 2")
	f.Add("- | 1 x | 2x", "ß | 010-10823 -01 w/ 5\"")

	f.Fuzz(func(t *testing.T, left, right string) {
		a := parseFirstOffer(heronShop, left+"|")
		b := parseFirstOffer(otterShop, right+"|")

		forward := compareOffers(a, b)
		backward := compareOffers(b, a)

		if forward != backward {
			t.Errorf("comparison is not symmetric: got %+v and %+v", forward, backward)
		}
	})
}

func TestDisputedCategoryIsNotShared(t *testing.T) {
	it := &item{ShopIDs: []int64{1, 2}}
	template := parseFirstOffer(heronShop, "Apex | Storm 500 g")

	for index, categories := range [][]string{{"fat-burner"}, nil, {"protein-powder"}} {
		offer := new(*template)
		offer.Product = uint32(index)
		offer.Facts.Categories = categories

		if it.isWorthSampling(offer) {
			it.Sample = append(it.Sample, offer)
		}
	}

	if facts := it.computeFacts(); facts.Categories != nil {
		t.Errorf("shared categories: got %v, expected none", facts.Categories)
	}
}
