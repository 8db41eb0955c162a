package catalogstore

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// GroupIDPrefix begins the published id of a product group.
const GroupIDPrefix = "g"

// groupKeyBytes is the size of one big-endian hash in the column group_products.group_keys.
const groupKeyBytes = 8

// selectProductsOfGroup has two parts, because the index omits the product whose number is the group's id.
const selectProductsOfGroup = `SELECT product FROM group_products WHERE group_id = ?1 AND group_id <> product
	UNION ALL SELECT product FROM group_products WHERE product = ?1 AND group_id = ?1`

func formatGroupID(id int64) string {
	return GroupIDPrefix + strconv.FormatInt(id, 10)
}

func parseGroupID(publishedID string) (id int64, isValid bool) {
	id, err := strconv.ParseInt(strings.TrimPrefix(publishedID, GroupIDPrefix), 10, 64)
	return id, err == nil && formatGroupID(id) == publishedID
}

// parseGroupIDs omits invalid ids.
func parseGroupIDs(publishedIDs []string) []int64 {
	ids := make([]int64, 0, len(publishedIDs))

	for _, publishedID := range publishedIDs {
		if id, isValid := parseGroupID(publishedID); isValid {
			ids = append(ids, id)
		}
	}

	return ids
}

// ParseFirstProduct returns the number of the product that created a group, which may have left it since.
func ParseFirstProduct(publishedID string) uint32 {
	id, _ := parseGroupID(publishedID)
	return uint32(id)
}

// ListGroupMembers returns, by group id, the ascending numbers of the products other than that whose number is the id.
func (r *Repository) ListGroupMembers(ctx context.Context, publishedIDs []string) (map[string][]uint32, error) {
	membersByGroup := make(map[string][]uint32, len(publishedIDs))

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var id int64
		var product uint32

		err := row.Scan(&id, &product)
		publishedID := formatGroupID(id)
		membersByGroup[publishedID] = append(membersByGroup[publishedID], product)

		return err
	}, `SELECT group_id, product FROM group_products WHERE group_id {in numbers} AND group_id <> product ORDER BY group_id, product`,
		db.EncodeList(r.db.Session, parseGroupIDs(publishedIDs)))

	return membersByGroup, db.WrapError(err, "list members of %d product groups", len(publishedIDs))
}

// groupHeader is the row of a product group without its record, which is large.
type groupHeader struct {
	id, mergedInto int64
	model.GroupName
}

func (r *Repository) listGroupHeaders(ctx context.Context, ids []int64) ([]groupHeader, error) {
	headers, err := db.Collect(ctx, r.db.Session, func(row db.Scanner) (groupHeader, error) {
		var header groupHeader
		err := row.Scan(&header.id, &header.mergedInto, &header.Title, &header.Brand)

		return header, err
	}, `SELECT id, merged_into, title, brand FROM product_groups WHERE id {in numbers}`, db.EncodeList(r.db.Session, ids))

	return headers, db.WrapError(err, "list names of %d product groups", len(ids))
}

// GetGroupNames returns the stored names of groups by id. A group that holds only its first product has none.
func (r *Repository) GetGroupNames(ctx context.Context, publishedIDs []string) (map[string]model.GroupName, error) {
	headers, err := r.listGroupHeaders(ctx, parseGroupIDs(publishedIDs))

	names := make(map[string]model.GroupName, len(headers))
	for _, header := range headers {
		if header.Title != "" {
			names[formatGroupID(header.id)] = header.GroupName
		}
	}

	return names, err
}

// GetProductGroup returns a group with its public products, sorted by number and without descriptions.
// It follows the redirect of a merged id. It returns db.ErrNotFound if the group has no public product.
func (r *Repository) GetProductGroup(ctx context.Context, publishedID string) (*model.ProductGroup, error) {
	id, isValid := parseGroupID(publishedID)
	if !isValid {
		return nil, fmt.Errorf("get product group %q: %w", publishedID, db.ErrNotFound)
	}

	var stored groupHeader
	for {
		headers, err := r.listGroupHeaders(ctx, []int64{id})
		if err != nil {
			return nil, err
		}

		if len(headers) == 0 {
			break
		}

		stored = headers[0]
		if stored.mergedInto == 0 {
			break
		}

		id = stored.mergedInto
	}

	loader := newListingLoader(r.db, WithoutDescription)

	listings, err := loader.loadWhere(ctx, `WHERE p.number IN (`+selectProductsOfGroup+`) ORDER BY p.number`, id)
	if err != nil {
		return nil, fmt.Errorf("list products of group %q: %w", publishedID, err)
	}

	listings = slices.DeleteFunc(listings, func(listing *model.Listing) bool { return listing.ProductGroupID == "" })
	if len(listings) == 0 {
		return nil, fmt.Errorf("get product group %q: %w", publishedID, db.ErrNotFound)
	}

	group := &model.ProductGroup{ID: formatGroupID(id), GroupName: stored.GroupName, Listings: listings}
	if group.Title == "" {
		group.Title = listings[0].Title
		group.Brand = listings[0].BestBrand()
	}

	return group, nil
}

// StoredGroup is the row of a product group. A group that holds only its first product has none.
type StoredGroup struct {
	ID           int64
	MergedInto   int64 // 0 unless the id redirects
	Title, Brand string
	Record       []byte // the result of EncodeGroupTables, or JSON; empty if the id redirects
}

func scanStoredGroup(row db.Scanner) (StoredGroup, error) {
	var group StoredGroup
	err := row.Scan(&group.ID, &group.MergedInto, &group.Title, &group.Brand, &group.Record)

	return group, err
}

// ListStoredGroups returns the rows of those of ids that have one.
func (r *Repository) ListStoredGroups(ctx context.Context, ids []int64) ([]StoredGroup, error) {
	groups, err := db.Collect(ctx, r.db.Session, scanStoredGroup,
		`SELECT id, merged_into, title, brand, record FROM product_groups WHERE id {in numbers}`, db.EncodeList(r.db.Session, ids))

	return groups, db.WrapError(err, "list %d product groups", len(ids))
}

// GroupProduct is the membership of a product in a group.
type GroupProduct struct {
	Product     uint32
	GroupID     int64
	Brand       string  // the display name; empty if the brand is unknown
	Fingerprint uint64  // of the product's input at the last matching pass; 0 if it must be matched again
	GroupKeys   []int64 // the keys of the group, if it has no row
}

func scanGroupProduct(row db.Scanner) (GroupProduct, error) {
	var member GroupProduct
	var fingerprint int64
	var encodedKeys []byte

	if err := row.Scan(&member.Product, &member.GroupID, &member.Brand, &fingerprint, &encodedKeys); err != nil {
		return GroupProduct{}, err
	}

	member.Fingerprint = uint64(fingerprint)
	for key := range slices.Chunk(encodedKeys, groupKeyBytes) {
		member.GroupKeys = append(member.GroupKeys, int64(binary.BigEndian.Uint64(key)))
	}

	return member, nil
}

func encodeGroupKeys(keys []int64) []byte {
	encoded := make([]byte, 0, groupKeyBytes*len(keys))
	for _, key := range keys {
		encoded = binary.BigEndian.AppendUint64(encoded, uint64(key))
	}

	return encoded
}

// ListGroupProducts returns the memberships of those of products that have one.
func (r *Repository) ListGroupProducts(ctx context.Context, products *roaring.Bitmap) ([]GroupProduct, error) {
	members, err := db.Collect(ctx, r.db.Session, scanGroupProduct,
		`SELECT product, group_id, brand, fingerprint, group_keys FROM group_products WHERE product {in numbers}`, encodeProductSet(r.db.Session, products))

	return members, db.WrapError(err, "list group memberships of %d products", products.GetCardinality())
}
