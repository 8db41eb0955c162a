package theme

import (
	"fmt"
	"html"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/config"
)

// The minimum contrast ratios of WCAG 2.2, level AA.
const (
	minTextContrast    = 4.5
	minControlContrast = 3
)

var (
	white = newGray(0xff)
	black = newGray(0)
)

// scheme holds the neutral colors of the light or the dark palette, before the accent tints them.
type scheme struct {
	page, surface, sunken, line, edge, muted, ink config.Color
	// worstBackground has no more contrast with ink than any background of a notice in site.css.
	worstBackground config.Color
	// contrastColor is black or white, whichever has more contrast with the backgrounds.
	contrastColor config.Color
	// tintWeight is the accent's share in the page's color.
	tintWeight float64
}

var (
	lightScheme = scheme{
		page: newGray(0xf9), surface: white, sunken: newGray(0xf3), line: newGray(0xe4),
		edge: newGray(0x86), muted: newGray(0x5e), ink: newGray(0x1d), worstBackground: newGray(0xe9), contrastColor: black,
		tintWeight: 0.025,
	}
	darkScheme = scheme{
		page: newGray(0x10), surface: newGray(0x1c), sunken: newGray(0x23), line: newGray(0x31),
		edge: newGray(0x7e), muted: newGray(0xac), ink: newGray(0xec), worstBackground: newGray(0x32), contrastColor: white,
		tintWeight: 0.006,
	}
)

// BuildPalette returns a stylesheet that overrides the color variables of site.css. Either color may be nil.
func BuildPalette(accent, header *config.Color) File {
	var css strings.Builder

	if accent != nil {
		fmt.Fprintf(&css, "%s\n", formatVariables(lightScheme.deriveVariables(*accent)))
		fmt.Fprintf(&css, "@media (prefers-color-scheme: dark) { %s }\n", formatVariables(darkScheme.deriveVariables(*accent)))
	}

	if header != nil {
		text := selectTextColor(*header)
		variables := map[string]config.Color{"header": *header, "on-header": text, "header-accent": text}

		// The search button would merge with a header of a similar color.
		if accent == nil || computeContrast(*accent, *header) < minControlContrast {
			variables["header-button-edge"] = text
		}

		fmt.Fprintf(&css, "%s\n", formatVariables(variables))
	}

	return File{Name: "palette.css", ContentType: cssContentType, Body: []byte(css.String())}
}

func formatVariables(colorByName map[string]config.Color) string {
	css := ":root {"
	for _, name := range slices.Sorted(maps.Keys(colorByName)) {
		css += fmt.Sprintf(" --%s: %s;", name, colorByName[name])
	}

	return css + " }"
}

func (s scheme) deriveVariables(accent config.Color) map[string]config.Color {
	page := mixColors(s.page, accent, s.tintWeight)
	sunken := mixColors(s.sunken, accent, 2*s.tintWeight)
	softAccent := mixColors(s.surface, accent, 0.12)
	backgrounds := []config.Color{page, s.surface, sunken, softAccent, s.worstBackground}
	textAccent := ensureContrast(accent, s.contrastColor, minTextContrast, backgrounds...)

	// A button keeps the brand's exact color, unless that is too dark to be seen on a dark page.
	button := accent
	if s.contrastColor == white {
		button = ensureContrast(accent, white, minControlContrast, s.surface)
	}

	buttonText := selectTextColor(button)

	return map[string]config.Color{
		"page":         page,
		"surface":      s.surface,
		"sunken":       sunken,
		"line":         mixColors(s.line, accent, 2*s.tintWeight),
		"edge":         s.edge,
		"muted":        ensureContrast(s.muted, s.contrastColor, minTextContrast, backgrounds...),
		"ink":          s.ink,
		"accent":       textAccent,
		"on-accent":    selectTextColor(textAccent),
		"accent-soft":  softAccent,
		"button":       button,
		"on-button":    buttonText,
		"button-hover": mixColors(button, selectTextColor(buttonText), 0.15),
	}
}

// BuildMonogram returns an icon with the first letter of title, on a background that may be nil.
func BuildMonogram(title string, background *config.Color) File {
	if background == nil {
		background = &lightScheme.ink
	}

	letter := strings.ToUpper(fmt.Sprintf("%.1s", strings.TrimSpace(title)))
	body := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="7" fill="%s"/>`+
		`<text x="16" y="23.5" fill="%s" font-family="sans-serif" font-size="21" font-weight="700" text-anchor="middle">%s</text></svg>`,
		background, selectTextColor(*background), html.EscapeString(letter))

	return File{Name: "icon.svg", ContentType: SVGContentType, Body: body}
}

func newGray(level uint8) config.Color { return config.Color{Red: level, Green: level, Blue: level} }

// mixColors returns the color at weight, from 0 to 1, between from and to.
func mixColors(from, to config.Color, weight float64) config.Color {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a)*(1-weight) + float64(b)*weight)) }
	return config.Color{Red: mix(from.Red, to.Red), Green: mix(from.Green, to.Green), Blue: mix(from.Blue, to.Blue)}
}

// ensureContrast moves color toward limit until it has minContrast with all backgrounds.
func ensureContrast(color, limit config.Color, minContrast float64, backgrounds ...config.Color) config.Color {
	const stepCount = 100

	for step := range stepCount {
		candidate := mixColors(color, limit, float64(step)/stepCount)
		if !slices.ContainsFunc(backgrounds, func(background config.Color) bool { return computeContrast(candidate, background) < minContrast }) {
			return candidate
		}
	}

	return limit
}

// selectTextColor returns white if it is readable on background, and else black, which then always is.
func selectTextColor(background config.Color) config.Color {
	if computeContrast(white, background) >= minTextContrast {
		return white
	}

	return black
}

// computeContrast returns the contrast ratio of WCAG 2.2.
func computeContrast(a, b config.Color) float64 {
	first := computeLuminance(a)
	second := computeLuminance(b)

	return (max(first, second) + 0.05) / (min(first, second) + 0.05)
}

func computeLuminance(color config.Color) float64 {
	linearize := func(channel uint8) float64 {
		value := float64(channel) / 255
		if value <= 0.04045 {
			return value / 12.92
		}

		return math.Pow((value+0.055)/1.055, 2.4)
	}

	return 0.2126*linearize(color.Red) + 0.7152*linearize(color.Green) + 0.0722*linearize(color.Blue)
}
