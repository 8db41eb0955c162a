package market

import (
	"image"
	"image/color"
	"math"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// An rgbColor has red, green and blue components from 0 to 255.
type rgbColor [3]float64

func (c rgbColor) mix(other rgbColor, ratio float64) rgbColor {
	return rgbColor{
		c[0] + (other[0]-c[0])*ratio,
		c[1] + (other[1]-c[1])*ratio,
		c[2] + (other[2]-c[2])*ratio,
	}
}

// adjustBrightness lightens the color for a positive amount, and darkens it for a negative amount.
func (c rgbColor) adjustBrightness(amount float64) rgbColor {
	if amount < 0 {
		return c.mix(rgbColor{}, -amount)
	}

	return c.mix(rgbColor{255, 255, 255}, amount)
}

func (c rgbColor) rgba() color.RGBA {
	return color.RGBA{R: uint8(c[0]), G: uint8(c[1]), B: uint8(c[2]), A: 255}
}

// A shape is a rounded rectangle centered at (x, y). taper widens it toward the top, curvature bends its middle down
// like the rim of a cylinder viewed from above, and blur softens its edge. All values are in pixels.
type shape struct{ x, y, width, height, radius, taper, curvature, blur float64 }

// computeCoverage returns the fraction of the pixel at (x, y) that the shape covers.
func (s shape) computeCoverage(x, y float64) float64 {
	x -= s.x
	y -= s.y
	relativeX := 2 * x / s.width
	y -= s.curvature * (1 - relativeX*relativeX)

	dx := math.Abs(x) - s.width/2 + s.taper*y/s.height + s.radius
	dy := math.Abs(y) - s.height/2 + s.radius
	distance := max(dx, dy)

	if dx > 0 && dy > 0 {
		distance = math.Sqrt(dx*dx + dy*dy)
	}

	coverage := min(1, max(0, 0.5-(distance-s.radius)/(1+s.blur)))
	return coverage * coverage * (3 - 2*coverage)
}

// A shader returns the brightness adjustment of the image column x, for [rgbColor.adjustBrightness].
type shader func(x float64) float64

func flatShader(float64) float64 { return 0 }

// newCylinderShader returns a shader for a vertical cylinder at the center of the image, lit from the left.
func newCylinderShader(width, gloss float64) shader {
	return func(x float64) float64 {
		relativeX := min(1, max(-1, (x-imageCenter)/width*2))
		return gloss*math.Exp(-22*(relativeX+0.5)*(relativeX+0.5)) - 0.24*math.Pow(relativeX, 4) - 0.09*(relativeX+0.3)
	}
}

type canvas struct{ *image.RGBA }

func newCanvas(background rgbColor) canvas {
	c := canvas{image.NewRGBA(image.Rect(0, 0, imageSize, imageSize))}
	for y := range imageSize {
		rowColor := background.adjustBrightness(0.45 - 0.5*float64(y)/imageSize).rgba()
		for x := range imageSize {
			c.SetRGBA(x, y, rowColor)
		}
	}

	return c
}

func (c canvas) fillShape(s shape, fillColor rgbColor, shade shader) {
	c.blendShape(s, fillColor, shade, 1)
}

func (c canvas) blendShape(s shape, fillColor rgbColor, shade shader, opacity float64) {
	margin := 2 + s.taper + s.curvature + s.blur
	bounds := image.Rect(
		int(s.x-s.width/2-margin), int(s.y-s.height/2-margin),
		int(s.x+s.width/2+margin), int(s.y+s.height/2+margin),
	)

	area := bounds.Intersect(c.Rect)

	for x := area.Min.X; x < area.Max.X; x++ {
		columnColor := fillColor.adjustBrightness(shade(float64(x)))
		for y := area.Min.Y; y < area.Max.Y; y++ {
			if alpha := s.computeCoverage(float64(x), float64(y)) * opacity; alpha > 0 {
				pixel := c.RGBAAt(x, y)
				background := rgbColor{float64(pixel.R), float64(pixel.G), float64(pixel.B)}
				c.SetRGBA(x, y, background.mix(columnColor, alpha).rgba())
			}
		}
	}
}

var loadFont = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(gobold.TTF)) })

// drawText draws text centered at (x, y) and wrapped to width. It reduces fontSize until the text fits in three lines.
func (c canvas) drawText(text string, x, y, width, fontSize float64, fontColor rgbColor) {
	const (
		minFontSize  = 8
		maxLineCount = 3
	)

	face := must(opentype.NewFace(loadFont(), &opentype.FaceOptions{Size: fontSize, DPI: 72}))

	lines, fits := wrapText(text, face, fixed.I(int(width)))
	if (!fits || len(lines) > maxLineCount) && fontSize > minFontSize {
		c.drawText(text, x, y, width, fontSize-2, fontColor)
		return
	}

	drawer := font.Drawer{Dst: c.RGBA, Src: image.NewUniform(fontColor.rgba()), Face: face}
	for i, line := range lines {
		baseline := y + fontSize*(0.36+1.18*(float64(i)-float64(len(lines)-1)/2))
		drawer.Dot = fixed.Point26_6{X: fixed.I(int(x)) - drawer.MeasureString(line)/2, Y: fixed.I(int(baseline))}
		drawer.DrawString(line)
	}
}

func wrapText(text string, face font.Face, width fixed.Int26_6) (lines []string, fits bool) {
	for word := range strings.FieldsSeq(text) {
		if font.MeasureString(face, word) > width {
			return nil, false
		}

		if last := len(lines) - 1; last >= 0 && font.MeasureString(face, lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}

	return lines, true
}
