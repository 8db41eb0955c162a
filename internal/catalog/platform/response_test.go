package platform_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/model"
)

func TestExtractShopInfoDecodesLatin1(t *testing.T) {
	const body = "<html lang=de_DE><head><meta charset=iso-8859-1><title>R\xf6sterei</title>" +
		`<meta property=og:description content="Tee &amp; Kaffee"></head><body><svg><title>Cart</title></svg>`

	got := platform.ExtractShopInfo(platformtest.NewHomeResponse("https://shop.example/", body))

	expected := model.ShopInfo{Title: "Rösterei", Description: "Tee & Kaffee", Language: "de-DE"}
	if got != expected {
		t.Errorf("got %+v, expected %+v", got, expected)
	}
}
