package woocommerce

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxPendingVariations limits the buffered variations to about 60 MB.
	maxPendingVariations = 250_000

	variationOverheadBytes = 200
)

// errVariationOmitted means that a variation may exist although the list did not contain it.
var errVariationOmitted = errors.New("a variation was not read")

// variationReader reads the variation list lazily, as far as the current parent product requires. Both lists are in
// ID order and most variations are created with their parent, so few are buffered. The variations of hidden and draft
// parents stay in the buffer.
type variationReader struct {
	paginator

	pendingByID map[string]variation
}

func newVariationReader(client *restClient, collector *platform.Collector) *variationReader {
	return &variationReader{
		paginator:   newPaginator(client, collector, "WooCommerce variation list", "type=variation"),
		pendingByID: map[string]variation{},
	}
}

// variation is the part of a list entry that is buffered until its parent is read.
// The zero value represents a variation that is not in the list: its price and stock are unknown.
type variation struct {
	priceState  model.PriceState
	sku         string
	permalink   string
	minQuantity int
	isBackorder bool
	isMalformed bool
}

// takeVariations returns the variation for each of a parent's references, and removes it from the buffer.
func (r *variationReader) takeVariations(ctx context.Context, references []jsonlist.Element, currency model.Currency) ([]variation, error) {
	if r.Currency == "" {
		r.Currency = currency
	}

	variations := make([]variation, len(references))

	for i, reference := range references {
		id := reference.FindScalar("id")

		for !r.isDone && !r.isPending(id) {
			if err := r.readPage(ctx); err != nil {
				return nil, err
			}
		}

		if r.isPending(id) {
			variations[i] = r.pendingByID[id]
			delete(r.pendingByID, id)
			r.collector.ReleaseMemory(variations[i].estimateBytes())
		} else if err := r.CheckOrder(func() bool { return true }); err != nil {
			return nil, fmt.Errorf("%w: %w", errVariationOmitted, err)
		}
	}

	return variations, nil
}

func (r *variationReader) isPending(id string) bool {
	_, found := r.pendingByID[id]
	return found
}

func (r *variationReader) readPage(ctx context.Context) error {
	page, err := r.fetchNextPage(ctx, true)
	if platformErr, ok := errors.AsType[*platform.Error](err); ok && platformErr.Cause == platform.CauseNotFound {
		// The product list exists, so the crawl must not conclude that the shop is on another platform.
		return &platform.Error{Cause: platform.CauseBadResponse, Message: platformErr.Message}
	}

	if err != nil {
		return err
	}

	if len(r.pendingByID) > maxPendingVariations {
		return platform.Errorf(platform.CausePaginationLimit,
			"more than %d variations come ahead of their products; for such a shop, name its Google Merchant feed",
			maxPendingVariations)
	}

	for i, element := range page.Entries {
		id := page.EntryIDs[i]
		if !platform.IsValidID(id) {
			continue
		}

		parsed := r.parseVariation(element)
		if err := r.collector.ReserveMemory(parsed.estimateBytes()); err != nil {
			return err
		}

		r.pendingByID[id] = parsed
	}

	return nil
}

func (r *variationReader) parseVariation(element jsonlist.Element) variation {
	var decoded offer
	if err := element.Decode(&decoded); err != nil {
		return variation{isMalformed: true}
	}

	return variation{
		priceState:  decoded.toPriceState(),
		sku:         platform.SanitizeEscapedLine(string(decoded.SKU)),
		permalink:   platform.ResolveHTTPURL(r.client.root, decoded.Permalink),
		isBackorder: decoded.isBackorder(),
		minQuantity: decoded.parseMinQuantity(),
	}
}

func (v variation) estimateBytes() int { return variationOverheadBytes + len(v.sku) + len(v.permalink) }

// appendHashInput appends the variation's contribution to the fingerprint of its parent.
func (v variation) appendHashInput(input []byte) []byte {
	var flags byte

	for i, isSet := range [...]bool{v.isBackorder, v.isMalformed, v.priceState.Price.IsKnown()} {
		if isSet {
			flags |= 1 << i
		}
	}

	input = binary.LittleEndian.AppendUint64(input, uint64(v.priceState.Price.Units()))
	input = binary.LittleEndian.AppendUint64(input, uint64(v.priceState.CompareAtPrice.Units()))
	input = append(input, flags, byte(v.priceState.Stock))

	for _, text := range [...]string{string(v.priceState.Currency), v.sku, v.permalink} {
		input = append(input, text...)
		input = append(input, 0)
	}

	if v.minQuantity > 0 {
		input = binary.AppendUvarint(input, uint64(v.minQuantity))
	}

	return input
}
