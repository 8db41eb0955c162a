package catalogstore

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

var errInvalidVarint = errors.New("invalid varint")

// GetValidationStates returns the states of those products that have one, including deleted products.
func (r *Repository) GetValidationStates(ctx context.Context, products *roaring.Bitmap) (map[uint32]model.ValidationState, error) {
	states := map[uint32]model.ValidationState{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var product uint32
		var state model.ValidationState
		var encoded []byte

		if err := row.Scan(&product, &encoded, &state.IsSuspect, &state.ShopID, db.ScanIntoTime(&state.RecheckAt)); err != nil {
			return err
		}

		err := decodeVarintPairs(encoded, func(group, bucket int64) {
			state.Samples = append(state.Samples, model.PriceSample{Group: model.PeerGroupID(group), Bucket: int(bucket)})
		})

		states[product] = state

		return err
	}, `SELECT product, samples, is_suspect, shop_id, recheck_at FROM validation_states WHERE product {in numbers}`,
		encodeProductSet(r.db.Session, products))

	return states, db.WrapError(err, "get validation states of %d products", products.GetCardinality())
}

// FilterSuspectProducts returns those of products whose validation state has IsSuspect.
func (r *Repository) FilterSuspectProducts(ctx context.Context, products *roaring.Bitmap) (*roaring.Bitmap, error) {
	suspects, err := queryProductSet(ctx, r.db.Session,
		`SELECT product FROM validation_states WHERE is_suspect = 1 AND product {in numbers}`, encodeProductSet(r.db.Session, products))

	return suspects, db.WrapError(err, "filter suspects among %d products", products.GetCardinality())
}

// ListProductsToRecheck returns the products of some shops whose RecheckAt is not after now.
func (r *Repository) ListProductsToRecheck(ctx context.Context, shopIDs []int64, now time.Time) (*roaring.Bitmap, error) {
	products, err := queryProductSet(ctx, r.db.Session,
		`SELECT product FROM validation_states WHERE shop_id {in numbers} AND recheck_at > 0 AND recheck_at <= ?`,
		db.EncodeList(r.db.Session, shopIDs), db.EncodeTime(now))

	return products, db.WrapError(err, "list products to recheck in %d shops", len(shopIDs))
}

// GetPriceHistograms returns the histogram of each group, which is empty if none is stored.
func (r *Repository) GetPriceHistograms(
	ctx context.Context, groups []model.PeerGroupID,
) (map[model.PeerGroupID]*model.PriceHistogram, error) {
	histograms := make(map[model.PeerGroupID]*model.PriceHistogram, len(groups))
	ids := make([]int64, len(groups))

	for i, group := range groups {
		histograms[group] = &model.PriceHistogram{}
		ids[i] = int64(group)
	}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var group model.PeerGroupID
		var encoded []byte

		if err := row.Scan(&group, &encoded); err != nil {
			return err
		}

		return decodeHistogram(encoded, histograms[group])
	}, `SELECT peer_group, buckets FROM price_histograms WHERE peer_group {in numbers}`, db.EncodeList(r.db.Session, ids))

	return histograms, db.WrapError(err, "get %d price histograms", len(groups))
}

// ValidationUpdate holds the states and histograms that changed together. An empty one is deleted.
type ValidationUpdate struct {
	States     map[uint32]model.ValidationState
	Histograms map[model.PeerGroupID]*model.PriceHistogram
	// AffectedProducts must be validated again, because their peers changed.
	AffectedProducts *roaring.Bitmap
}

// SaveValidationUpdate stores update in one transaction, and appends its affected products as db.PeersChanged.
func (r *Repository) SaveValidationUpdate(ctx context.Context, lease db.Lease, update ValidationUpdate) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		if err := saveValidationStates(ctx, tx, update.States); err != nil {
			return err
		}

		if err := savePriceHistograms(ctx, tx, update.Histograms); err != nil {
			return err
		}

		return tx.AppendChange(ctx, db.PeersChanged, 0, update.AffectedProducts)
	})

	return db.WrapError(err, "save %d validation states and %d price histograms", len(update.States), len(update.Histograms))
}

func saveValidationStates(ctx context.Context, tx db.Tx, states map[uint32]model.ValidationState) error {
	const columnCount = 5

	var values []any
	var emptyProducts []uint32

	for _, product := range slices.Sorted(maps.Keys(states)) {
		state := states[product]
		if state.Equal(model.ValidationState{}) {
			emptyProducts = append(emptyProducts, product)
			continue
		}

		encoded := []byte{} // nil would be NULL
		for _, sample := range state.Samples {
			encoded = appendVarintPair(encoded, int64(sample.Group), int64(sample.Bucket))
		}

		values = append(values, int64(product), encoded, db.EncodeBool(state.IsSuspect), state.ShopID, db.EncodeTime(state.RecheckAt))
	}

	err := tx.InsertRows(ctx, `INSERT INTO validation_states (product, samples, is_suspect, shop_id, recheck_at) VALUES {rows}
		ON CONFLICT (product) DO UPDATE SET samples = excluded.samples, is_suspect = excluded.is_suspect,
		shop_id = excluded.shop_id, recheck_at = excluded.recheck_at`, columnCount, values)
	if err != nil {
		return err
	}

	return tx.Exec(ctx, `DELETE FROM validation_states WHERE product {in numbers}`, db.EncodeList(tx.Session, emptyProducts))
}

func savePriceHistograms(ctx context.Context, tx db.Tx, histograms map[model.PeerGroupID]*model.PriceHistogram) error {
	var values []any
	var emptyGroups []int64

	for _, group := range slices.Sorted(maps.Keys(histograms)) {
		if len(histograms[group].Buckets) == 0 {
			emptyGroups = append(emptyGroups, int64(group))
		} else {
			values = append(values, int64(group), encodeHistogram(histograms[group]))
		}
	}

	err := tx.InsertRows(ctx, `INSERT INTO price_histograms (peer_group, buckets) VALUES {rows}
		ON CONFLICT (peer_group) DO UPDATE SET buckets = excluded.buckets`, 2, values)
	if err != nil {
		return err
	}

	return tx.Exec(ctx, `DELETE FROM price_histograms WHERE peer_group {in numbers}`, db.EncodeList(tx.Session, emptyGroups))
}

// encodeHistogram writes the bucket index and the product number of each sample, as differences from the previous sample.
func encodeHistogram(histogram *model.PriceHistogram) []byte {
	var encoded []byte
	var previousIndex, previousProduct int64

	for _, bucket := range histogram.Buckets {
		for _, product := range bucket.Products {
			encoded = appendVarintPair(encoded, int64(bucket.Index)-previousIndex, int64(product)-previousProduct)
			previousIndex = int64(bucket.Index)
			previousProduct = int64(product)
		}
	}

	return encoded
}

func decodeHistogram(encoded []byte, histogram *model.PriceHistogram) error {
	var index, product int64

	return decodeVarintPairs(encoded, func(indexDelta, productDelta int64) {
		index += indexDelta
		product += productDelta

		if indexDelta != 0 || len(histogram.Buckets) == 0 {
			histogram.Buckets = append(histogram.Buckets, model.PriceBucket{Index: int(index)})
		}

		bucket := &histogram.Buckets[len(histogram.Buckets)-1]
		bucket.Products = append(bucket.Products, uint32(product))
	})
}

func appendVarintPair(encoded []byte, first, second int64) []byte {
	return binary.AppendVarint(binary.AppendVarint(encoded, first), second)
}

func decodeVarintPairs(encoded []byte, visit func(first, second int64)) error {
	for len(encoded) > 0 {
		first, firstSize := binary.Varint(encoded)
		second, secondSize := binary.Varint(encoded[max(firstSize, 0):])

		if firstSize <= 0 || secondSize <= 0 {
			return errInvalidVarint
		}

		visit(first, second)
		encoded = encoded[firstSize+secondSize:]
	}

	return nil
}
