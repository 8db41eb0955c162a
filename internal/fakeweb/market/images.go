package market

import (
	"image/jpeg"
	"net/http"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/fakeweb"
)

const (
	imageSize   = 480
	imageCenter = imageSize / 2
	baselineY   = 424
)

var (
	labelColor   = rgbColor{251, 247, 238}
	textColor    = rgbColor{42, 38, 36}
	lidColor     = rgbColor{204, 174, 112}
	accentColors = []rgbColor{
		{232, 122, 86}, {238, 182, 70}, {120, 176, 128}, {96, 160, 204}, {214, 112, 140}, {160, 128, 200}, {84, 180, 172}, {206, 146, 92},
	}
)

// newLazyImageHandler serves a JPEG image that is rendered on its first request.
func newLazyImageHandler(render func() canvas) http.Handler {
	getHandler := sync.OnceValue(func() http.Handler {
		var encoded strings.Builder
		err := jpeg.Encode(&encoded, render().RGBA, &jpeg.Options{Quality: 88})

		return fakeweb.Content("image/jpeg", must(encoded.String(), err))
	})

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { getHandler().ServeHTTP(w, r) })
}

func newLogoHandler(productBrand brand) http.Handler {
	return newLazyImageHandler(func() canvas {
		c := newCanvas(labelColor)
		c.fillShape(newCircle(imageCenter, imageCenter, 420), productBrand.Color, flatShader)
		c.drawText(productBrand.Name[:1], imageCenter, imageCenter, imageSize, 280, labelColor)

		return c
	})
}

// A productImage renders the image of one product. bodyColor is the brand's color; accentColor depends on the product.
type productImage struct {
	canvas
	bodyColor, accentColor rgbColor
	brandName, title       string
}

var packagingRenderers = map[string]func(productImage){
	"bag":  productImage.drawBag,
	"tin":  productImage.drawTin,
	"tub":  productImage.drawTub,
	"box":  productImage.drawBox,
	"mug":  productImage.drawMug,
	"card": productImage.drawCard,
}

func newProductImageHandler(product productTemplate) http.Handler {
	return newLazyImageHandler(func() canvas {
		accentColor := accentColors[hashToRange(len(accentColors), product.Title)]
		title := strings.TrimPrefix(product.Title, product.brand.Name+" ")
		title, _, _ = strings.Cut(title, ",")

		image := productImage{
			canvas:      newCanvas(accentColor.adjustBrightness(0.76)),
			bodyColor:   product.brand.Color,
			accentColor: accentColor,
			brandName:   strings.ToUpper(product.brand.Name),
			title:       title,
		}

		drawPackaging := packagingRenderers[product.Type.Packaging]
		drawPackaging(image)

		return image.canvas
	})
}

func newCircle(x, y, diameter float64) shape {
	return shape{x: x, y: y, width: diameter, height: diameter, radius: diameter / 2}
}

func (p productImage) drawShadow(y, width float64) {
	p.blendShape(shape{x: imageCenter + 12, y: y, width: width + 30, height: 26, radius: 13, blur: 30}, textColor, flatShader, 0.38)
}

// drawLabel draws panel with the brand name, an emblem and the title.
func (p productImage) drawLabel(panel shape, shade shader) {
	top := panel.y - panel.height/2 + panel.curvature
	p.fillShape(panel, labelColor, func(x float64) float64 { return shade(x) * 0.6 })
	p.drawText(p.brandName, panel.x, top+22, panel.width-20, 13, p.bodyColor.adjustBrightness(-0.2))
	p.fillShape(newCircle(panel.x-9, top+60, 36), p.accentColor, flatShader)
	p.blendShape(newCircle(panel.x+12, top+63, 28), p.bodyColor, flatShader, 0.8)
	p.drawText(p.title, panel.x, top+(84+panel.height)/2-4, panel.width-30, 23, textColor)
}

func (p productImage) drawBag() {
	shade := newCylinderShader(240, 0.13)
	p.drawShadow(baselineY, 220)
	p.fillShape(shape{x: imageCenter, y: 243, width: 226, height: 362, radius: 12, taper: 16}, p.bodyColor, shade)
	p.fillShape(shape{x: imageCenter, y: 74, width: 242, height: 32, radius: 4}, p.bodyColor.adjustBrightness(-0.14), shade)

	for y := 64.0; y < 88; y += 5 {
		p.blendShape(shape{x: imageCenter, y: y, width: 238, height: 1}, labelColor, flatShader, 0.14)
	}

	p.blendShape(shape{x: imageCenter, y: 112, width: 224, height: 4, blur: 5}, textColor, flatShader, 0.35)
	p.blendShape(shape{x: imageCenter, y: 400, width: 200, height: 3, curvature: 9, blur: 7}, textColor, flatShader, 0.4)
	p.fillShape(shape{x: imageCenter, y: 352, width: 172, height: 28, radius: 5}, p.accentColor, shade)
	p.drawLabel(shape{x: imageCenter, y: 251, width: 172, height: 194, radius: 5}, shade)
}

func (p productImage) drawTin() {
	shade := newCylinderShader(216, 0.3)
	p.drawShadow(baselineY-4, 216)
	p.fillShape(shape{x: imageCenter, y: 265, width: 216, height: 296, radius: 4, curvature: 12}, p.bodyColor, shade)
	p.fillShape(shape{x: imageCenter, y: 368, width: 216, height: 16, curvature: 12}, p.accentColor, shade)
	p.drawLabel(shape{x: imageCenter, y: 268, width: 216, height: 188, curvature: 12}, shade)
	p.blendShape(shape{x: imageCenter, y: 134, width: 212, height: 10, curvature: 12, blur: 5}, textColor, flatShader, 0.45)

	lid := shape{x: imageCenter, y: 104, width: 226, height: 56, radius: 5, curvature: 12}
	p.fillShape(lid, lidColor, newCylinderShader(226, 0.55))
	p.fillShape(shape{x: imageCenter, y: 80, width: 224, height: 20, radius: 10}, lidColor.adjustBrightness(0.3), shade)
}

func (p productImage) drawTub() {
	shade := newCylinderShader(272, 0.24)
	p.drawShadow(baselineY-2, 256)
	p.fillShape(shape{x: imageCenter, y: 120, width: 184, height: 40}, p.bodyColor.adjustBrightness(-0.4), shade)
	p.fillShape(shape{x: imageCenter, y: 270, width: 272, height: 296, radius: 44, curvature: 6}, p.bodyColor, shade)
	p.fillShape(shape{x: imageCenter, y: 272, width: 272, height: 208, curvature: 8}, p.accentColor, shade)
	p.drawLabel(shape{x: imageCenter, y: 272, width: 272, height: 176, curvature: 8}, shade)

	lid := shape{x: imageCenter, y: 92, width: 208, height: 50, radius: 8, curvature: 3}
	p.fillShape(lid, p.bodyColor.adjustBrightness(-0.15), newCylinderShader(208, 0.24))

	for x := 146.0; x < 340; x += 8 {
		p.blendShape(shape{x: x, y: 96, width: 2, height: 36}, rgbColor{}, flatShader, 0.25)
	}
}

func (p productImage) drawBox() {
	frontShader := func(x float64) float64 { return (imageCenter - x) / 1400 }

	p.drawShadow(baselineY-12, 280)
	p.fillShape(shape{x: 350, y: 250, width: 60, height: 320, radius: 5}, p.bodyColor.adjustBrightness(-0.32), flatShader)
	p.fillShape(shape{x: 220, y: 250, width: 240, height: 324, radius: 4}, p.bodyColor, frontShader)
	p.fillShape(shape{x: 220, y: 374, width: 240, height: 22}, p.accentColor, flatShader)
	p.fillShape(shape{x: 360, y: 373, width: 40, height: 22}, p.accentColor.adjustBrightness(-0.32), flatShader)
	p.drawLabel(shape{x: 220, y: 228, width: 188, height: 200, radius: 8}, flatShader)
}

func (p productImage) drawMug() {
	p.drawShadow(384, 200)
	for y := 200.0; y <= 310; y += 110 {
		p.fillShape(shape{x: 356, y: y, width: 76, height: 24, radius: 12}, p.bodyColor.adjustBrightness(-0.2), flatShader)
	}

	p.fillShape(shape{x: 384, y: 255, width: 24, height: 134, radius: 12}, p.bodyColor.adjustBrightness(-0.2), flatShader)

	body := shape{x: imageCenter, y: 260, width: 212, height: 236, radius: 22, taper: 8, curvature: 10}
	p.fillShape(body, p.bodyColor, newCylinderShader(220, 0.3))
	p.fillShape(shape{x: imageCenter, y: 152, width: 220, height: 36, radius: 18}, labelColor, flatShader)
	p.fillShape(shape{x: imageCenter, y: 153, width: 198, height: 22, radius: 11}, rgbColor{84, 52, 34}, flatShader)
	p.fillShape(newCircle(imageCenter, 246, 52), p.accentColor, flatShader)
	p.drawText(p.brandName, imageCenter, 310, 170, 20, labelColor)
}

func (p productImage) drawCard() {
	p.drawShadow(352, 310)
	p.fillShape(shape{x: imageCenter, y: imageCenter, width: 344, height: 216, radius: 18}, p.bodyColor, newCylinderShader(700, 0.16))
	p.fillShape(shape{x: 132, y: imageCenter, width: 26, height: 216}, p.accentColor, flatShader)
	p.fillShape(newCircle(132, 196, 54), p.accentColor.adjustBrightness(0.25), flatShader)
	p.drawText(p.brandName, 282, 180, 220, 14, p.accentColor.adjustBrightness(0.5))
	p.drawText(p.title, 282, 252, 220, 30, labelColor)
}
