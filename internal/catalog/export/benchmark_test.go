package export

import (
	"encoding/json"
	"io"
	"testing"
	"time"
)

// BenchmarkWriteJSONLines compares writeJSONLines with the standard library's encoder.
func BenchmarkWriteJSONLines(b *testing.B) {
	offers := make([]Offer, 1000)
	for i := range offers {
		offers[i] = Offer{URL: "https://shop.example/products/tea", Stock: "in", SeenAt: time.Unix(int64(i), 0), Brand: new("Leaf")}
	}

	b.Run("goccy", func(b *testing.B) {
		produce := func(emit func([]Offer) error) error { return emit(offers) }

		for b.Loop() {
			if err := writeJSONLines(io.Discard, produce); err != nil {
				b.Fatal(err)
			}
		}
	})

	b.Run("standard", func(b *testing.B) {
		encoder := json.NewEncoder(io.Discard)
		encoder.SetEscapeHTML(false)

		for b.Loop() {
			for i := range offers {
				if err := encoder.Encode(&offers[i]); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
