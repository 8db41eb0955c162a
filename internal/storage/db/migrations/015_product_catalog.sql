-- Brands, product groups, items and the review queue.

CREATE TABLE review_entries (
    id         {id},
    product    BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    offer      BIGINT NOT NULL, -- -1 for the whole product
    kind       TEXT NOT NULL,
    value      TEXT NOT NULL,
    reason     TEXT NOT NULL,
    evidence   TEXT NOT NULL,
    status     TEXT NOT NULL DEFAULT 'open',
    created_at BIGINT NOT NULL
);

CREATE UNIQUE INDEX review_entries_by_key ON review_entries (product, offer, kind, value);
CREATE INDEX review_entries_open ON review_entries (id) WHERE status = 'open';

-- The prices of one item or category in one currency, against which outliers are found.
CREATE TABLE price_histograms (
    peer_group {number key},
    buckets    {bytes} NOT NULL
);

-- It has no foreign key, because the samples of a deleted product must still be removed from price_histograms.
CREATE TABLE validation_states (
    product    {number key},
    samples    {bytes} NOT NULL,
    is_suspect BIGINT NOT NULL,
    shop_id    BIGINT NOT NULL,
    recheck_at BIGINT NOT NULL
);

CREATE INDEX validation_states_to_recheck ON validation_states (shop_id, recheck_at) WHERE recheck_at > 0;

-- Each spelling of a brand, by its hash. A name that is known only as a shop's own is deleted with that shop.
CREATE TABLE brand_spellings (
    spelling  {number key},
    brand     TEXT NOT NULL,
    shop_id   BIGINT REFERENCES shops ON DELETE CASCADE,
    seller_id BIGINT NOT NULL -- the only shop that has sold the brand, or 0
);

CREATE INDEX brand_spellings_by_shop ON brand_spellings (shop_id) WHERE shop_id IS NOT NULL;

-- A product group with its items. A group has the number of its first product as its id, and has no row while that
-- product is all it holds, because the row count dominates the cost of a first crawl.
CREATE TABLE product_groups (
    id          {number key},
    merged_into BIGINT NOT NULL, -- 0 unless the id redirects
    title       TEXT NOT NULL,
    brand       TEXT NOT NULL,
    record      TEXT NOT NULL
);

-- The hashes under which a product finds its candidate groups.
CREATE TABLE group_keys (
    hash     BIGINT NOT NULL,
    group_id BIGINT NOT NULL,
    PRIMARY KEY (hash, group_id)
) {clustered};

-- The group and the input fingerprint of each product. This table and item_offers have no foreign key:
-- the next matching pass needs the rows of a deleted product to remove it from its group and its items.
CREATE TABLE group_products (
    product     {number key},
    group_id    BIGINT NOT NULL,
    fingerprint BIGINT NOT NULL,
    group_keys  {bytes} NOT NULL -- those of a group that has no row
);

CREATE INDEX group_products_by_group ON group_products (group_id) WHERE group_id <> product;

-- The offers of each item that has a match id. An item gets one when a second shop sells it, and keeps it.
CREATE TABLE item_offers (
    product       BIGINT NOT NULL,
    offer         BIGINT NOT NULL,
    shop_id       BIGINT NOT NULL,
    group_id      BIGINT NOT NULL, -- the group that holds the item, or one that redirects to it
    match_id      BIGINT NOT NULL, -- the value of its hexadecimal digits
    is_matched    BIGINT NOT NULL, -- 0 while only one shop sells the item
    missing_facts BIGINT NOT NULL, -- bit set of the facts that the offer does not state
    item_facts    TEXT NOT NULL,   -- empty unless the item has one of those facts
    PRIMARY KEY (product, offer)
) {clustered};

CREATE INDEX item_offers_by_match ON item_offers (match_id);

CREATE TABLE match_redirects (
    match_id    TEXT PRIMARY KEY,
    merged_into TEXT NOT NULL
) {clustered};

-- The matches of format 12, until the first matching pass has given their ids to items.
CREATE TABLE former_matches (
    product  BIGINT NOT NULL,
    offer    BIGINT NOT NULL,
    match_id TEXT NOT NULL,
    PRIMARY KEY (product, offer)
) {clustered};

CREATE INDEX former_matches_by_match ON former_matches (match_id);

INSERT INTO former_matches (product, offer, match_id) SELECT product, offer, match_id FROM match_members WHERE match_id <> '';

DROP TABLE match_members;
DROP TABLE block_entries;
DROP TABLE blocking_records;
