package shopadmin

import (
	"testing"

	"github.com/shopwren/shopwren/internal/web/httpx"
)

func TestTemplatesAndTranslations(t *testing.T) {
	if err := httpx.ValidateFiles(files); err != nil {
		t.Error(err)
	}
}
