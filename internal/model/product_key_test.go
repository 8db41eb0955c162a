package model_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

func FuzzProductKeyRoundTrips(f *testing.F) {
	f.Add("8021", "")
	f.Add("a/b c?%", "l/")

	f.Fuzz(func(t *testing.T, product, variant string) {
		key := model.ProductKey{Shop: "a.test", Product: product, Variant: variant}

		parsed, err := model.ParseProductKey(key.String())
		if product != "" && parsed != key || product == "" && err == nil {
			t.Errorf("ParseProductKey(%q) = %q, %v", key, parsed, err)
		}
	})
}
