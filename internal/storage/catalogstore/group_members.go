package catalogstore

import (
	"context"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// GroupMember is a product of a group, with its own title and brand.
type GroupMember struct {
	Product uint32
	model.GroupName
}

// FindMembersWithGroupName returns, by group id, one product whose title and brand are the stored name of the group.
func (r *Repository) FindMembersWithGroupName(ctx context.Context, publishedIDs []string) (map[string][]GroupMember, error) {
	const hasGroupName = `p.number = m.product AND m.group_id = g.id AND m.brand = g.brand AND p.title = g.title`

	return r.queryGroupMembers(ctx, publishedIDs, `SELECT g.id, COALESCE(
			(SELECT m.product FROM group_products m CROSS JOIN products p WHERE m.product = g.id AND `+hasGroupName+`),
			(SELECT m.product FROM group_products m CROSS JOIN products p WHERE m.group_id <> m.product AND `+hasGroupName+` LIMIT 1),
			0), g.title, g.brand
		FROM product_groups g WHERE g.id {in numbers}`)
}

// ListGroupMemberNames returns all products of groups by group id, in any order.
func (r *Repository) ListGroupMemberNames(ctx context.Context, publishedIDs []string) (map[string][]GroupMember, error) {
	const selectMembers = `SELECT m.group_id, m.product, p.title, m.brand FROM ids CROSS JOIN group_products m CROSS JOIN products p
		WHERE p.number = m.product AND m.group_id = ids.id AND `

	return r.queryGroupMembers(ctx, publishedIDs, `WITH ids AS (SELECT id FROM product_groups WHERE id {in numbers}) `+
		selectMembers+`m.group_id <> m.product UNION ALL `+selectMembers+`m.product = ids.id`)
}

// queryGroupMembers skips a row whose product is 0.
func (r *Repository) queryGroupMembers(ctx context.Context, publishedIDs []string, query string) (map[string][]GroupMember, error) {
	membersByGroup := make(map[string][]GroupMember, len(publishedIDs))

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var id int64
		var member GroupMember

		err := row.Scan(&id, &member.Product, &member.Title, &member.Brand)
		if publishedID := formatGroupID(id); member.Product != 0 {
			membersByGroup[publishedID] = append(membersByGroup[publishedID], member)
		}

		return err
	}, query, db.EncodeList(r.db.Session, parseGroupIDs(publishedIDs)))

	return membersByGroup, db.WrapError(err, "list member names of %d product groups", len(publishedIDs))
}

// GetLastGroupID returns the id of the group that product is in, or else was last in. It returns "" if there is none.
func (r *Repository) GetLastGroupID(ctx context.Context, product uint32) (string, error) {
	var publishedID string

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var id int64

		err := row.Scan(&id)
		if id != 0 {
			publishedID = formatGroupID(id)
		}

		return err
	}, `SELECT COALESCE((SELECT group_id FROM group_products WHERE product = ?1),
		(SELECT group_id FROM former_group_products WHERE product = ?1), 0)`, int64(product))

	return publishedID, db.WrapError(err, "get last group of product %d", product)
}

// removeGroupProducts records the group of each of products that still exists, and deletes their memberships.
func removeGroupProducts(ctx context.Context, tx db.Tx, products []uint32) error {
	if len(products) == 0 {
		return nil
	}

	numbers := db.EncodeList(tx.Session, products)

	err := tx.Exec(ctx, `INSERT INTO former_group_products (product, group_id)
		SELECT m.product, m.group_id FROM group_products m JOIN products p ON p.number = m.product WHERE m.product {in numbers}
		ON CONFLICT (product) DO UPDATE SET group_id = excluded.group_id`, numbers)
	if err != nil {
		return err
	}

	return tx.Exec(ctx, `DELETE FROM group_products WHERE product {in numbers}`, numbers)
}
