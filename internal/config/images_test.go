package config_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/config"
)

func TestByteSizeParsing(t *testing.T) {
	for text, expected := range map[string]int64{"0": 0, "500 MB": 500e6, "1.5gb": 1.5e9, "2 GiB": 2 << 30} {
		size := config.ByteSize{Bytes: -1}

		err := size.UnmarshalText([]byte(text))
		if err != nil || size.Bytes != expected {
			t.Errorf("%q: got %d and error %v, expected %d", text, size.Bytes, err, expected)
		}
	}
}

func TestInvalidByteSizeIsRejected(t *testing.T) {
	for _, text := range []string{"500", "1,5 GB", "1.500 MB", "-1 GB", "5 pictures", "17 EB", ""} {
		size := config.ByteSize{Bytes: -1}

		err := size.UnmarshalText([]byte(text))
		if err == nil || size.Bytes != -1 {
			t.Errorf("%q: got %d and error %v, expected an error and an unchanged size", text, size.Bytes, err)
		}
	}
}
