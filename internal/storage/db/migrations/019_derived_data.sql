-- Descriptions move to blocks. Each existing one becomes a plain-text row, which Options.RewriteRows compresses.
CREATE TABLE description_blocks (
    first_product {number key},
    shop_id       BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    content       {bytes} NOT NULL
);

{sqlite only} INSERT INTO description_blocks SELECT number, shop_id, CAST(description AS BLOB) FROM products;
{postgres only} INSERT INTO description_blocks SELECT number, shop_id, convert_to(description, 'UTF8') FROM products;

CREATE INDEX description_blocks_by_shop ON description_blocks (shop_id);

ALTER TABLE products DROP COLUMN description;

-- Details and facts become binary. Their JSON form is still read.
ALTER TABLE products RENAME COLUMN details TO details_json;
ALTER TABLE products ADD COLUMN details {bytes};
{sqlite only} UPDATE products SET details = CAST(details_json AS BLOB), details_json = '';
{postgres only} UPDATE products SET details = convert_to(details_json, 'UTF8'), details_json = '';
ALTER TABLE products DROP COLUMN details_json;

ALTER TABLE facts RENAME COLUMN facts TO facts_json;
ALTER TABLE facts ADD COLUMN facts {bytes};
{sqlite only} UPDATE facts SET facts = CAST(facts_json AS BLOB), facts_json = '';
{postgres only} UPDATE facts SET facts = convert_to(facts_json, 'UTF8'), facts_json = '';
ALTER TABLE facts DROP COLUMN facts_json;

-- The product groups under each of the hashes by which a product finds its candidates.
CREATE TABLE posting_lists (
    hash      {number key},
    group_ids TEXT NOT NULL, -- separated by spaces
    sketches  {bytes} NOT NULL -- one for each group, or none
);

DROP TABLE group_keys;

-- Without the product, PostgreSQL scans the primary key for the oldest offers of an item.
DROP INDEX item_offers_by_match;
CREATE INDEX item_offers_by_match ON item_offers (match_id, product);
