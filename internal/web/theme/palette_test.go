package theme

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
)

var colorVariablePattern = regexp.MustCompile(`--([a-z-]+): (#[0-9a-f]{3,6});`)

// applyVariables adds the color variables in css to colors.
func applyVariables(t *testing.T, colors map[string]config.Color, css string) {
	for _, match := range colorVariablePattern.FindAllStringSubmatch(css, -1) {
		var color config.Color
		if err := color.UnmarshalText([]byte(match[2])); err != nil {
			t.Fatal(err)
		}

		colors[match[1]] = color
	}
}

func TestContrastMatchesKnownRatios(t *testing.T) {
	// #767676 is the lightest gray that passes on white.
	if computeContrast(black, white) != 21 || computeContrast(newGray(0x76), white) < 4.5 || computeContrast(newGray(0x77), white) >= 4.5 {
		t.Error("the contrast ratios differ from those of WCAG")
	}
}

func TestEveryAccentKeepsTextReadable(t *testing.T) {
	siteCSS, err := os.ReadFile("../httpx/assets/site.css")
	if err != nil {
		t.Fatal(err)
	}

	const darkQuery = "@media (prefers-color-scheme: dark)"

	variablesCSS, _, _ := strings.Cut(string(siteCSS), "/* Elements */")
	baseLight, baseDark, _ := strings.Cut(variablesCSS, darkQuery)
	lightColors := map[string]config.Color{}
	darkColors := map[string]config.Color{}
	applyVariables(t, lightColors, baseLight)
	applyVariables(t, darkColors, baseDark)

	const levelCount, levelStep = 6, 51

	for index := range levelCount * levelCount * levelCount {
		accent := config.Color{
			Red:   uint8(index % levelCount * levelStep),
			Green: uint8(index / levelCount % levelCount * levelStep),
			Blue:  uint8(index / levelCount / levelCount * levelStep),
		}

		light, dark, _ := strings.Cut(string(BuildPalette(&accent, &accent).Body), darkQuery)
		applyVariables(t, lightColors, light)
		applyVariables(t, darkColors, dark)

		assertContrast(t, accent, lightColors)
		assertContrast(t, accent, darkColors)
	}
}

func assertContrast(t *testing.T, accent config.Color, colors map[string]config.Color) {
	const allBackgrounds = "page surface sunken accent-soft good-soft warn-soft bad-soft"

	for text, backgrounds := range map[string]string{
		"ink": allBackgrounds, "muted": allBackgrounds, "accent": allBackgrounds,
		"good": "page surface sunken", "warn": "page surface sunken", "bad": "page surface sunken",
		"on-accent": "accent", "on-button": "button button-hover", "on-header": "header",
	} {
		if _, ok := colors[text]; !ok && text == "on-header" {
			continue // its rule follows the dark one
		}

		for background := range strings.FieldsSeq(backgrounds) {
			if contrast := computeContrast(colors[text], colors[background]); contrast < 4.5 {
				t.Errorf("accent %s: %s on %s (%s) has contrast %.2f, expected 4.5", accent, text, background, colors[background], contrast)
			}
		}
	}
}
