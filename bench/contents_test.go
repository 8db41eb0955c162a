package main

import (
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func TestForbidProductWrites(t *testing.T) {
	source := newTitleOnlyCatalog([]productTitle{{ID: "1", Title: "Claw Hammer"}})

	options := db.Options{Directory: t.TempDir()}
	if err := loadCatalog(t.Context(), options, source); err != nil {
		t.Fatal(err)
	}

	if err := forbidProductWrites(options.Directory); err != nil {
		t.Fatal(err)
	}

	store, err := storage.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer store.DB.Close()

	_, err = loadShop(t.Context(), store, "other.example", nil, source.generateProducts(0), time.Now())
	if err == nil || !strings.Contains(err.Error(), "wrote to products") {
		t.Errorf("loadShop: got error %v, expected the trigger's error", err)
	}
}
