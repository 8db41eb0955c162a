// Package ocr recognizes the text of a label image with the tesseract program, if it is installed.
package ocr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/shopwren/shopwren/internal/catalog/thumbnail"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	recognitionTimeout = 30 * time.Second

	// An image's longer side is scaled toward this range, in which tesseract recognizes label print best.
	minSidePixels    = 1400
	maxSidePixels    = 3000
	maxUpscaleFactor = 3
)

// ErrNotInstalled means that tesseract is not in PATH.
var ErrNotInstalled = errors.New("tesseract is not installed, so label images are skipped; on Debian, install tesseract-ocr")

// processSemaphore allows one tesseract process, which leaves the other cores to crawls and web requests.
var processSemaphore = semaphore.NewWeighted(1)

// IsInstalled reports whether tesseract is in PATH.
func IsInstalled() bool {
	_, err := exec.LookPath("tesseract")
	return err == nil
}

// RecognizeText returns the non-empty lines of text in a PNG, JPEG, GIF or WebP image.
// Calls are serialized, and each has a timeout of 30 seconds.
func RecognizeText(ctx context.Context, encodedImage []byte) (string, error) {
	if !IsInstalled() {
		return "", ErrNotInstalled
	}

	if err := processSemaphore.Acquire(ctx, 1); err != nil {
		return "", fmt.Errorf("wait for tesseract: %w", err)
	}
	defer processSemaphore.Release(1)

	// Tesseract treats input that is not an image as a list of files and URLs to read,
	// so it never receives a shop's bytes, only an image that is encoded here.
	gray, err := decodeGrayscale(ctx, encodedImage)
	if err != nil {
		return "", fmt.Errorf("decode label image: %w", err)
	}

	output, err := runTesseract(ctx, encodePGM(gray))
	if err != nil {
		return "", err
	}

	return normalizeLines(output), nil
}

func runTesseract(ctx context.Context, input []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, recognitionTimeout)
	defer cancel()

	// Page segmentation mode 6 treats the image as one block, which keeps the rows of a table together.
	var stderr strings.Builder
	command := exec.CommandContext(ctx, "tesseract", "stdin", "stdout", "--psm", "6")
	command.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
	command.Stdin = bytes.NewReader(input)
	command.Stderr = &stderr

	output, err := command.Output()
	if ctx.Err() != nil {
		return "", fmt.Errorf("run tesseract: %w", ctx.Err())
	}

	if err != nil {
		return "", fmt.Errorf("run tesseract: %w: %s", err, model.SanitizeLine(stderr.String()))
	}

	return string(output), nil
}

// decodeGrayscale returns the image in grayscale on a white background, scaled for tesseract.
func decodeGrayscale(ctx context.Context, encodedImage []byte) (*image.Gray, error) {
	scaled, err := thumbnail.DecodeScaled(ctx, encodedImage, computeTargetSide)
	if err != nil {
		return nil, err
	}

	gray := image.NewGray(scaled.Rect)
	draw.Draw(gray, gray.Rect, scaled, image.Point{}, draw.Src)

	return gray, nil
}

func computeTargetSide(sidePixels int) int {
	return min(max(sidePixels, minSidePixels), maxSidePixels, maxUpscaleFactor*sidePixels)
}

// encodePGM encodes gray in the binary Portable Graymap format.
func encodePGM(gray *image.Gray) []byte {
	header := fmt.Appendf(nil, "P5 %d %d 255\n", gray.Rect.Dx(), gray.Rect.Dy())
	return append(header, gray.Pix...)
}

func normalizeLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		line = model.SanitizeLine(line)
		if line != "" {
			lines = append(lines, line)
		}
	}

	return strings.Join(lines, "\n")
}
