package productpage

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"math"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxEmbeddedBytes  = 8 << 20 // read by all calls of decodeEmbeddedObjects for one page
	maxEmbeddedValues = 50      // per marker
)

// decodeEmbeddedObjects yields the JSON object that starts within or directly after each occurrence of marker
// in scripts. Fields of an unexpected type stay zero.
func decodeEmbeddedObjects[Object any](e *extractor, scripts []*html.Node, marker string) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		valueCount := 0
		for _, script := range scripts {
			text := htmldoc.RawText(script)
			for index := strings.Index(text, marker); index >= 0 && valueCount < maxEmbeddedValues; index = strings.Index(text, marker) {
				source := text[index+len(marker):]
				if braceIndex := strings.IndexByte(marker, '{'); braceIndex >= 0 {
					source = text[index+braceIndex:]
				}

				reader := io.LimitedReader{R: strings.NewReader(source), N: maxEmbeddedBytes - e.embeddedByteCount}

				var object Object
				_ = json.NewDecoder(&reader).Decode(&object)
				e.embeddedByteCount = maxEmbeddedBytes - reader.N
				valueCount++

				if !yield(object) {
					return
				}

				text = text[index+len(marker):]
			}
		}
	}
}

// decodeFirstEmbeddedObject returns the first object of decodeEmbeddedObjects, or the zero value.
func decodeFirstEmbeddedObject[Object any](e *extractor, marker string) Object {
	var first Object
	for first = range decodeEmbeddedObjects[Object](e, e.document.Scripts(), marker) {
		break
	}

	return first
}

// decodeFirstJSONValue decodes the JSON value at the start of script into target, and returns the number of bytes
// consumed. It ignores errors, so fields of an unexpected type stay zero.
func decodeFirstJSONValue(script string, target any) int {
	decoder := json.NewDecoder(strings.NewReader(script))
	_ = decoder.Decode(target)

	return int(decoder.InputOffset())
}

// findScriptAfter returns the text after the first occurrence of marker in the page's scripts, or "".
func (e *extractor) findScriptAfter(marker string) string {
	for _, script := range e.document.Scripts() {
		if _, rest, found := strings.Cut(htmldoc.RawText(script), marker); found {
			return rest
		}
	}

	return ""
}

// variantList is a JSON array of which only the first maxVariants elements are decoded.
type variantList[Element any] []Element

func (l *variantList[Element]) UnmarshalJSON(encoded []byte) error {
	*l = decodeArrayPrefix[Element](encoded, maxVariants)
	return nil
}

// shortList is like variantList, with a limit that bounds the memory of lists within lists.
type shortList[Element any] []Element

func (l *shortList[Element]) UnmarshalJSON(encoded []byte) error {
	const maxElements = 50

	*l = decodeArrayPrefix[Element](encoded, maxElements)

	return nil
}

// decodeArrayPrefix returns nil if encoded is no array.
func decodeArrayPrefix[Element any](encoded []byte, maxElements int) []Element {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	if start, _ := decoder.Token(); start != json.Delim('[') {
		return nil
	}

	var elements []Element
	for decoder.More() && len(elements) < maxElements {
		var element Element
		_ = decoder.Decode(&element)
		elements = append(elements, element)
	}

	return elements
}

// scalar is a JSON string or number as a sanitized line. Platforms write the same field as either.
// It is empty for any other value.
type scalar string

func (s *scalar) UnmarshalJSON(encoded []byte) error {
	var text string

	switch encoded[0] {
	case '"':
		_ = json.Unmarshal(encoded, &text)
	case '{', '[', 'n', 't', 'f':
	default:
		text = string(encoded)
	}

	*s = scalar(model.SanitizeLine(text))

	return nil
}

func (s scalar) toAmount() model.Amount { return price.ParseDecimal(string(s)) }

// roundToCents converts a price that was computed from its net amount.
func roundToCents(value float64) model.Amount {
	const (
		unitsPerCent = 100
		maxValue     = 1e12
	)

	if value > 0 && value < maxValue {
		return model.AmountFromUnits(int64(math.Round(value*100)) * unitsPerCent)
	}

	return model.Amount{}
}

// buildSaleState returns the prices of a variant whose sale price applies only if it is below the regular one.
func buildSaleState(regular, sale model.Amount) model.PriceState {
	if sale.IsPositive() && regular.IsGreaterThan(sale) {
		return model.PriceState{Price: sale, CompareAtPrice: regular}
	}

	return model.PriceState{Price: regular}
}

// convertStockCount returns model.StockUnknown for a nil count.
func convertStockCount(count *float64) model.Stock {
	if count == nil {
		return model.StockUnknown
	}

	return model.ConvertStockFlag(new(*count > 0))
}

func joinVariantName(values []string) string { return strings.Join(values, " / ") }
