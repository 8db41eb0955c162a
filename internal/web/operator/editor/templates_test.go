package editor

import (
	"testing"

	"github.com/shopwren/shopwren/internal/web/httpx"
)

func TestTemplatesAndMessagesAreValid(t *testing.T) {
	if err := httpx.ValidateFiles(files); err != nil {
		t.Fatal(err)
	}
}
