package catalogstore

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// PostingList is the product groups that are stored under one key.
type PostingList struct {
	Key      int64
	GroupIDs []int64
	Sketches []byte // in an encoding that the matcher defines; not nil when it is saved
}

func scanPostingList(row db.Scanner) (PostingList, error) {
	var list PostingList
	var encodedIDs string

	if err := row.Scan(&list.Key, &encodedIDs, &list.Sketches); err != nil {
		return PostingList{}, err
	}

	list.GroupIDs = make([]int64, 0, strings.Count(encodedIDs, " ")+1)
	for field := range strings.SplitSeq(encodedIDs, " ") {
		id, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return PostingList{}, fmt.Errorf("decode group ids of key %d: %w", list.Key, err)
		}

		list.GroupIDs = append(list.GroupIDs, id)
	}

	return list, nil
}

func encodeGroupIDs(ids []int64) string {
	encoded := make([]byte, 0, 512)
	for i, id := range ids {
		if i > 0 {
			encoded = append(encoded, ' ')
		}

		encoded = strconv.AppendInt(encoded, id, 10)
	}

	return string(encoded)
}

// ListPostingLists returns the lists of those of keys that have one.
func (r *Repository) ListPostingLists(ctx context.Context, keys []int64) ([]PostingList, error) {
	lists, err := db.Collect(ctx, r.db.Session, scanPostingList,
		`SELECT hash, group_ids, sketches FROM posting_lists WHERE hash {in numbers}`, db.EncodeList(r.db.Session, keys))

	return lists, db.WrapError(err, "list groups of %d keys", len(keys))
}

// ListProductsByKeyRanges returns the products of the groups that have one of the rangeLength keys from any of firstKeys.
func (r *Repository) ListProductsByKeyRanges(ctx context.Context, firstKeys []int64, rangeLength int64) (*roaring.Bitmap, error) {
	if len(firstKeys) == 0 {
		return roaring.New(), nil
	}

	encodedKeys, err := db.EncodeJSON(firstKeys)
	if err != nil {
		return nil, fmt.Errorf("encode %d keys: %w", len(firstKeys), err)
	}

	lists, err := db.Collect(ctx, r.db.Session, scanPostingList, `SELECT hash, group_ids, sketches
		FROM {json elements}(?1{as json}) AS first_key CROSS JOIN posting_lists
		WHERE hash BETWEEN CAST(first_key.value AS BIGINT) AND CAST(first_key.value AS BIGINT) + ?2`, encodedKeys, rangeLength-1)
	if err != nil {
		return nil, fmt.Errorf("list groups of %d key ranges: %w", len(firstKeys), err)
	}

	var groupIDs []int64
	for _, list := range lists {
		groupIDs = append(groupIDs, list.GroupIDs...)
	}

	slices.Sort(groupIDs)
	encodedIDs := db.EncodeList(r.db.Session, slices.Compact(groupIDs))

	products, err := queryProductSet(ctx, r.db.Session, `SELECT product FROM group_products WHERE group_id {in numbers} AND group_id <> product
		UNION ALL SELECT product FROM group_products WHERE product {in numbers}`, encodedIDs, encodedIDs)

	return products, db.WrapError(err, "list products of %d key ranges", len(firstKeys))
}

func savePostingLists(ctx context.Context, tx db.Tx, update *MatchUpdate) error {
	const columnCount = 3

	var emptyKeys []int64
	values := make([]any, 0, columnCount*len(update.PostingLists))

	for _, list := range update.PostingLists {
		if len(list.GroupIDs) == 0 {
			emptyKeys = append(emptyKeys, list.Key)
		} else {
			values = append(values, list.Key, encodeGroupIDs(list.GroupIDs), list.Sketches)
		}
	}

	if err := tx.Exec(ctx, `DELETE FROM posting_lists WHERE hash {in numbers}`, db.EncodeList(tx.Session, emptyKeys)); err != nil {
		return err
	}

	return tx.InsertRows(ctx, `INSERT INTO posting_lists (hash, group_ids, sketches) VALUES {rows}
		ON CONFLICT (hash) DO UPDATE SET group_ids = excluded.group_ids, sketches = excluded.sketches`, columnCount, values)
}
