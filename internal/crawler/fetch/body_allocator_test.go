package fetch

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/membudget"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("injected panic") }

func TestPanicWhileSpoolingReleasesBudgets(t *testing.T) {
	allocator := newBodyAllocator(t.TempDir(), nil)
	content := bytes.NewReader(make([]byte, largeSpoolBytes+1))
	response := &http.Response{Body: io.NopCloser(io.MultiReader(content, panickingReader{}))}

	err := apperr.RunWithRecover(func() error {
		_, err := allocator.spoolBody(t.Context(), response, policy.CatalogPage)
		return err
	})
	if err == nil || content.Len() > 0 {
		t.Fatalf("got %v, expected a panic at the end of the body", err)
	}

	if !allocator.spoolBudget.TryAcquire(membudget.SpoolBytes) {
		t.Error("spool memory was not released")
	}

	if !allocator.largeSpoolSlots.TryAcquire(maxLargeSpools) {
		t.Error("large spool slot was not released")
	}
}

func TestPanicWhileLoadingReleasesBuffer(t *testing.T) {
	allocator := newBodyAllocator(t.TempDir(), nil)
	corruptSpool := &spool{allocator: allocator, size: 1, inMemoryBytes: 1} // reading its missing chunk panics

	err := apperr.RunWithRecover(func() error {
		_, err := allocator.loadBody(t.Context(), corruptSpool)
		return err
	})
	if err == nil {
		t.Fatal("got no error, expected the recovered panic")
	}

	if !allocator.bodyBudget.TryAcquire(membudget.BodyBytes) {
		t.Error("body buffer was not released")
	}
}
