package ocr_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/shopwren/shopwren/internal/catalog/facts/nutrition"
	"github.com/shopwren/shopwren/internal/catalog/facts/ocr"
)

// drawLabel returns a PNG image of rows, whose cells are separated by "|", in black on a transparent background.
func drawLabel(t *testing.T, fontSize int, rows ...string) []byte {
	t.Helper()

	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}

	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(fontSize), DPI: 72})
	if err != nil {
		t.Fatal(err)
	}

	canvas := image.NewRGBA(image.Rect(0, 0, 28*fontSize, 2*fontSize*(len(rows)+1)))
	drawer := font.Drawer{Dst: canvas, Src: image.Black, Face: face}

	for rowIndex, row := range rows {
		for columnIndex, cell := range strings.Split(row, "|") {
			drawer.Dot = fixed.P(fontSize+9*fontSize*columnIndex, 2*fontSize*(rowIndex+1))
			drawer.DrawString(cell)
		}
	}

	var encoded bytes.Buffer
	if err := png.Encode(&encoded, canvas); err != nil {
		t.Fatal(err)
	}

	return encoded.Bytes()
}

func requireTesseract(t *testing.T) {
	if !ocr.IsInstalled() {
		t.Skip("tesseract is not installed")
	}
}

var labelRows = []string{
	"Nutrition|per 30 g|per 100 g",
	"Energy|117 kcal|390 kcal",
	"Fat|1.7 g|5.5 g",
	"Carbohydrate|2.1 g|7.0 g",
	"Protein|23.4 g|78 g",
}

func TestRecognizeTextOnNutritionLabel(t *testing.T) {
	requireTesseract(t)

	text, err := ocr.RecognizeText(t.Context(), drawLabel(t, 24, labelRows...))
	if err != nil {
		t.Fatal(err)
	}

	values := nutrition.Parse(text).Values
	if values == nil || values.ProteinG == nil || *values.ProteinG != 78 {
		t.Errorf("expected 78 g of protein in the recognized text:\n%s", text)
	}
}

func TestRecognizeTextErrors(t *testing.T) {
	requireTesseract(t)

	_, err := ocr.RecognizeText(t.Context(), []byte("label.png\n"))
	if !errors.Is(err, image.ErrFormat) {
		t.Errorf("text instead of an image: got %v, expected image.ErrFormat", err)
	}

	_, err = ocr.RecognizeText(t.Context(), []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"))
	if err == nil || !strings.Contains(err.Error(), "65535 by 65535") {
		t.Errorf("oversized image: got %v, expected an error with its dimensions", err)
	}

	canceledCtx, cancel := context.WithCancel(t.Context())
	cancel()

	_, err = ocr.RecognizeText(canceledCtx, drawLabel(t, 8, "a"))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("canceled context: got %v, expected context.Canceled", err)
	}
}

func TestMissingTesseractReturnsErrNotInstalled(t *testing.T) {
	t.Setenv("PATH", t.TempDir())

	_, err := ocr.RecognizeText(t.Context(), nil)
	if ocr.IsInstalled() || !errors.Is(err, ocr.ErrNotInstalled) {
		t.Errorf("got %v, expected ErrNotInstalled", err)
	}
}
