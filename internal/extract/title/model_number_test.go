package title_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/title"
)

func TestModelNumbersAndSpecifications(t *testing.T) {
	cases := []struct{ text, expectedModelNumbers, expectedSpecifications string }{
		{"Zephyr Headphones WH-1000XM4", "wh1000xm4", ""},
		{"Ear pads for WH-1000XM4 and WH-1000XM5", "wh1000xm4 wh1000xm5", ""},
		{"Zephyr Stick 32GB ZS3000X", "zs3000x", "32gb"},
		{`Zephyr Monitor 27" 1920x1080`, "", "27inch"},
		{"Zephyr Objektiv 18-55mm 2,5 Zoll", "", "18-55mm 2.5inch"},
		{"Zephyr 24-Port Switch 5811", "5811", "24port"},
		{"Zephyr Calendar 2027", "", ""},
		{"Zephyr 5811 Stapler", "", ""},
		{"Zephyr Mount VMBRKT", "vmbrkt", ""},
		{"Zephyr Tvättmaskin", "", ""},
		{"3-in-1 2-way CAT6 Adapter", "", ""},
		{"9Vitality Zinc", "", ""},
		{"Zephyr 200-Amp Breaker, 180-Degree Swivel", "", "200amp 180degree"},
		{"Zephyr 212cc Washer 3100-PSI", "", "212cc 3100psi"},
		{"Zephyr 150-Light Garland 330-BLK", "330blk", ""},
	}

	var parser title.Parser
	for _, c := range cases {
		parsed := parser.Parse(c.text, "")

		var modelNumbers, specifications []string
		for _, span := range parsed.ModelNumbers {
			modelNumbers = append(modelNumbers, span.Value)
		}

		for _, specification := range parsed.Specifications {
			specifications = append(specifications, specification.Number+specification.Unit)
		}

		if strings.Join(modelNumbers, " ") != c.expectedModelNumbers || strings.Join(specifications, " ") != c.expectedSpecifications {
			t.Errorf("%s: got %q and %q, expected %q and %q",
				c.text, modelNumbers, specifications, c.expectedModelNumbers, c.expectedSpecifications)
		}
	}
}
