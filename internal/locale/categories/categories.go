// Package categories holds the titles of the built-in product categories, which pages show and the search finds.
package categories

import (
	"embed"

	"github.com/shopwren/shopwren/internal/locale"
)

//go:embed messages
var messageFiles embed.FS

var messageCatalog = locale.Register("category", messageFiles)

// FindTitle returns the title of a category in a language, such as "Proteinpulver" for "protein-powder".
func FindTitle(language *locale.Locale, name string) (title string, ok bool) {
	translator := messageCatalog.Translator(language)
	return translator.Translate(name), translator.HasMessage(name)
}
