package thumbnail_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"runtime"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/thumbnail"
)

// newHalfTransparentPNG returns an image with a red left half and a transparent right half.
func newHalfTransparentPNG(t testing.TB, width, height int) []byte {
	canvas := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width / 2 * height {
		canvas.Set(i%(width/2), i/(width/2), color.NRGBA{R: 255, A: 255})
	}

	var encoded bytes.Buffer
	if err := png.Encode(&encoded, canvas); err != nil {
		t.Fatal(err)
	}

	return encoded.Bytes()
}

func TestGenerateKeepsAspectRatioOnWhiteBackground(t *testing.T) {
	for sourceSize, expectedSize := range map[image.Point]image.Point{
		{1200, 300}: {480, 120},
		{100, 600}:  {80, 480},
		{64, 40}:    {64, 40},
		{4000, 2}:   {480, 1},
	} {
		content, err := thumbnail.Generate(t.Context(), newHalfTransparentPNG(t, sourceSize.X, sourceSize.Y))
		if err != nil {
			t.Fatal(err)
		}

		decoded, err := jpeg.Decode(bytes.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}

		if got := decoded.Bounds().Size(); got != expectedSize {
			t.Fatalf("%v: got size %v, expected %v", sourceSize, got, expectedSize)
		}

		_, leftGreen, _, _ := decoded.At(0, 0).RGBA()
		_, rightGreen, _, _ := decoded.At(expectedSize.X-1, 0).RGBA()

		if leftGreen > 0x1000 || rightGreen < 0xf000 {
			t.Errorf("%v: got green values %x and %x, expected red on the left and white on the right", sourceSize, leftGreen, rightGreen)
		}
	}
}

// newPNGWithHeader returns a small PNG whose IHDR chunk declares the given size, bit depth and interlace method.
func newPNGWithHeader(t testing.TB, width, height uint32, depth, interlace byte) []byte {
	encoded := newHalfTransparentPNG(t, 2, 2)
	binary.BigEndian.PutUint32(encoded[16:], width)
	binary.BigEndian.PutUint32(encoded[20:], height)
	encoded[24] = depth
	encoded[28] = interlace
	binary.BigEndian.PutUint32(encoded[29:], crc32.ChecksumIEEE(encoded[12:29]))

	return encoded
}

func TestOversizedImageIsRejectedBeforeDecoding(t *testing.T) {
	var smallJPEG bytes.Buffer
	if err := jpeg.Encode(&smallJPEG, image.NewGray(image.Rect(0, 0, 8, 8)), nil); err != nil {
		t.Fatal(err)
	}

	for expectedMessage, encoded := range map[string][]byte{
		"50000 by 50000 pixels": newPNGWithHeader(t, 50_000, 50_000, 8, 0),
		"6000 by 6000 pixels":   newPNGWithHeader(t, 6000, 6000, 8, 0),
		"20000000 by 1 pixels":  newPNGWithHeader(t, 20_000_000, 1, 8, 0),
		"more than 128 MiB":     newPNGWithHeader(t, 5000, 5000, 16, 1),
		"65535 by 65535 pixels": []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00;"),
		"more than 64 passes":   append(smallJPEG.Bytes(), strings.Repeat("\xff\xda\x00\x02", 1000)...),
		"no JPEG":               []byte(`<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`),
		"damaged":               newHalfTransparentPNG(t, 20, 20)[:60],
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := thumbnail.Generate(t.Context(), encoded)
		runtime.ReadMemStats(&after)

		allocatedBytes := after.TotalAlloc - before.TotalAlloc
		if err == nil || !strings.Contains(err.Error(), expectedMessage) || allocatedBytes > 1<<20 {
			t.Errorf("got error %v after allocating %d bytes, expected %q within 1 MiB", err, allocatedBytes, expectedMessage)
		}
	}
}

func FuzzGenerate(f *testing.F) {
	f.Add(newHalfTransparentPNG(f, 4, 4))
	f.Add([]byte("GIF89a\x00\x00\x00\x00\x00\x00\x00;"))

	f.Fuzz(func(t *testing.T, encoded []byte) {
		content, err := thumbnail.Generate(t.Context(), encoded)
		if err != nil {
			return
		}

		header, err := jpeg.DecodeConfig(bytes.NewReader(content))
		if err != nil || max(header.Width, header.Height) > thumbnail.MaxDimension {
			t.Errorf("got header %+v and error %v, expected a JPEG within MaxDimension", header, err)
		}
	})
}
