// Package thumbnail decodes images from shops with limits on time and memory, and generates thumbnails.
package thumbnail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/gif" // registers the decoder
	"image/jpeg"
	_ "image/png" // registers the decoder

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the decoder

	"github.com/shopwren/shopwren/internal/crawler/membudget"
)

const (
	// MaxDimension is the maximum width and height of a thumbnail: twice the largest displayed size in CSS pixels.
	MaxDimension = 480

	// ContentType is the media type of every thumbnail.
	ContentType = "image/jpeg"

	jpegQuality = 80

	// Shopify accepts uploads of up to 5,000 by 5,000 pixels.
	maxSourcePixels    = 25_000_000
	maxSourceDimension = 12_000
	maxDecodeBytes     = membudget.LargeBytes

	// Encoders write about ten scans. Each scan costs a pass over the whole image, regardless of its length.
	maxJPEGScans = 64

	// bytesPerRandomMarker is the mean distance between occurrences of a two-byte marker in random data.
	bytesPerRandomMarker = 1 << 16

	jpegStartOfScanMarker = "\xff\xda"
	jpegProgressiveMarker = "\xff\xc2"
	pngInterlaceOffset    = 28
)

// Generate returns a JPEG that fits into a square of MaxDimension. It contains none of the source's metadata.
func Generate(ctx context.Context, encoded []byte) ([]byte, error) {
	// The scaler blends only adjacent pixels, so the last step at most halves the size in order to use every pixel.
	intermediate, err := DecodeScaled(ctx, encoded, func(longerSide int) int { return min(longerSide, 2*MaxDimension) })
	if err != nil {
		return nil, err
	}

	scaled := intermediate
	if getLongerSide(intermediate.Rect) > MaxDimension {
		scaled = image.NewRGBA(scaleBounds(intermediate.Rect, MaxDimension))
		draw.ApproxBiLinear.Scale(scaled, scaled.Rect, intermediate, intermediate.Rect, draw.Src, nil)
	}

	var buffer bytes.Buffer
	if err := jpeg.Encode(&buffer, scaled, &jpeg.Options{Quality: jpegQuality}); err != nil {
		return nil, fmt.Errorf("encode thumbnail: %w", err)
	}

	return buffer.Bytes(), nil
}

// DecodeScaled decodes a JPEG, PNG, GIF or WebP image onto a white background. computeSize maps the length of the
// source's longer side to that of the result. An image that exceeds a limit is rejected by its header, before decoding.
func DecodeScaled(ctx context.Context, encoded []byte, computeSize func(longerSide int) int) (*image.RGBA, error) {
	decodeBytes, err := estimateDecodeBytes(encoded)
	if err != nil {
		return nil, err
	}

	if err := membudget.Large.Acquire(ctx, decodeBytes); err != nil {
		return nil, err
	}
	defer membudget.Large.Release(decodeBytes)

	source, _, err := image.Decode(bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}

	bounds := source.Bounds()
	if bounds.Empty() {
		return nil, errors.New("it has no pixels")
	}

	longerSide := computeSize(getLongerSide(bounds))
	scaled := image.NewRGBA(scaleBounds(bounds, longerSide))

	draw.Draw(scaled, scaled.Rect, image.White, image.Point{}, draw.Src)
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, source, bounds, draw.Over, nil)

	return scaled, nil
}

// estimateDecodeBytes returns the memory that decoding needs, or an error if the image exceeds a limit.
func estimateDecodeBytes(encoded []byte) (int64, error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(encoded))
	if err != nil {
		return 0, fmt.Errorf("it is no JPEG, PNG, GIF or WebP (%w)", err)
	}

	pixelCount := int64(header.Width) * int64(header.Height)
	if max(header.Width, header.Height) > maxSourceDimension || pixelCount > maxSourcePixels {
		return 0, fmt.Errorf("it has %d by %d pixels, and the limit is %d a side and %d million in all",
			header.Width, header.Height, maxSourceDimension, maxSourcePixels/1_000_000)
	}

	if format == "jpeg" && hasTooManyScans(encoded) {
		return 0, fmt.Errorf("it is drawn in more than %d passes", maxJPEGScans)
	}

	decodeBytes := pixelCount * estimateBytesPerPixel(encoded, format, header.ColorModel)
	if decodeBytes > maxDecodeBytes {
		return 0, fmt.Errorf("its %d by %d pixels would take more than %d MiB to decode", header.Width, header.Height, maxDecodeBytes>>20)
	}

	return decodeBytes, nil
}

// hasTooManyScans counts the scan markers of a JPEG, with a tolerance for those that occur in metadata by chance.
func hasTooManyScans(encoded []byte) bool {
	markerCount := bytes.Count(encoded, []byte(jpegStartOfScanMarker))
	return markerCount > maxJPEGScans+len(encoded)/bytesPerRandomMarker
}

// estimateBytesPerPixel returns an upper bound for the memory use of Go's decoders.
func estimateBytesPerPixel(encoded []byte, format string, colorModel color.Model) int64 {
	pixelBytes := int64(4)

	switch colorModel {
	case color.RGBA64Model, color.NRGBA64Model, color.Gray16Model, color.CMYKModel:
		pixelBytes = 8
	}

	switch {
	case format == "jpeg" && bytes.Contains(encoded, []byte(jpegProgressiveMarker)):
		return 3*pixelBytes + 4 // the decoder retains every coefficient
	case format == "jpeg" && (colorModel == color.YCbCrModel || colorModel == color.GrayModel):
		return 3
	case format == "jpeg", format == "webp", format == "png" && encoded[pngInterlaceOffset] != 0:
		return 2 * pixelBytes // the decoder may copy the image once
	default:
		return pixelBytes
	}
}

func getLongerSide(bounds image.Rectangle) int { return max(bounds.Dx(), bounds.Dy()) }

// scaleBounds returns a rectangle with the aspect ratio of bounds and the given longer side.
func scaleBounds(bounds image.Rectangle, longerSide int) image.Rectangle {
	sourceSide := getLongerSide(bounds)
	width := max(bounds.Dx()*longerSide/sourceSide, 1)
	height := max(bounds.Dy()*longerSide/sourceSide, 1)

	return image.Rect(0, 0, width, height)
}
