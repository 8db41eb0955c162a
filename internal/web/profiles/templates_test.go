package profiles

import (
	"testing"

	"github.com/shopwren/shopwren/internal/web/frame"
)

func TestTemplatesAndTranslations(t *testing.T) {
	if err := frame.ValidateFiles(files); err != nil {
		t.Error(err)
	}
}
