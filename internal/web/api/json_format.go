package api

import (
	"io"

	"github.com/danielgtaylor/huma/v2"
	"github.com/goccy/go-json"

	"github.com/shopwren/shopwren/internal/catalog/listing"
)

// configureJSONFormat encodes lists of hits with goccy/go-json, which takes less than half the time of encoding/json.
func configureJSONFormat(settings *huma.Config) {
	format := huma.DefaultJSONFormat
	format.Marshal = func(writer io.Writer, value any) error {
		switch value.(type) {
		case *listing.Results, *productGroup:
			return json.NewEncoder(writer).EncodeWithOption(value, json.DisableHTMLEscape())
		default:
			return huma.DefaultJSONFormat.Marshal(writer, value)
		}
	}

	settings.Formats = map[string]huma.Format{"application/json": format, "json": format}
}
