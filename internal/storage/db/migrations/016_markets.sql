-- Several markets per shop.

-- The progress of a hosted platform's ramp-up.
ALTER TABLE rate_limit_groups ADD COLUMN unthrottled_count BIGINT NOT NULL DEFAULT 0;

-- A further market is a row that refers to its shop. The existing rows keep their market, and with it their history.
ALTER TABLE shops ADD COLUMN parent_id BIGINT REFERENCES shops ON DELETE CASCADE;
ALTER TABLE shops ADD COLUMN has_further_markets BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shops ADD COLUMN market_position BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shops ADD COLUMN storefront_path TEXT NOT NULL DEFAULT '';

DROP INDEX shops_by_details_due;
CREATE INDEX shops_by_details_due ON shops (details_due_at)
    WHERE (has_further_markets = 1 OR last_success_at > 0 AND failure_count = 0 AND unlisted_reason = '') AND parent_id IS NULL AND opted_out = 0 AND paused = 0;
CREATE INDEX shops_by_parent ON shops (parent_id) WHERE parent_id IS NOT NULL;

-- The link and the offers of a product in a further market. Those of the shop's original market are in products.
CREATE TABLE market_offers (
    product     BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    market_id   BIGINT NOT NULL,
    id          TEXT NOT NULL, -- of the product in this market's list
    fingerprint BIGINT NOT NULL,
    listed      BIGINT NOT NULL,
    url         TEXT NOT NULL,
    offers      {bytes} NOT NULL,
    PRIMARY KEY (product, market_id)
);

-- SQLite cannot change a primary key, so the table is copied.
ALTER TABLE price_intervals RENAME TO former_price_intervals;
{postgres only} ALTER INDEX price_intervals_pkey RENAME TO former_price_intervals_pkey;

CREATE TABLE price_intervals (
    product          BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    offer            BIGINT NOT NULL,
    from_seconds     BIGINT NOT NULL,
    duration_seconds BIGINT NOT NULL,
    price            BIGINT,
    compare_at_price BIGINT,
    currency         TEXT NOT NULL,
    stock            BIGINT NOT NULL,
    market_id        BIGINT NOT NULL DEFAULT 0, -- 0 for the shop's original market
    PRIMARY KEY (product, market_id, offer, from_seconds)
) {clustered};

INSERT INTO price_intervals (product, offer, from_seconds, duration_seconds, price, compare_at_price, currency, stock)
    SELECT product, offer, from_seconds, duration_seconds, price, compare_at_price, currency, stock FROM former_price_intervals;
DROP TABLE former_price_intervals;

ALTER TABLE alert_events ADD COLUMN market TEXT NOT NULL DEFAULT '';
UPDATE alert_events SET market = (SELECT s.market FROM products p JOIN shops s ON s.id = p.shop_id WHERE p.number = alert_events.product);

-- The validators of a market's list pages, feeds and sitemaps, and what was read from them.
CREATE TABLE cache_entries (
    shop_id      BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    request_hash BIGINT NOT NULL,
    fetched_at   BIGINT NOT NULL,
    validator    TEXT NOT NULL,
    content      TEXT NOT NULL,
    PRIMARY KEY (shop_id, request_hash)
);

ALTER TABLE detail_crawl_states ADD COLUMN revalidation TEXT NOT NULL DEFAULT '{}';

-- The host that serves a shop's product list, if it is not the shop's own.
ALTER TABLE shops ADD COLUMN catalog_host TEXT NOT NULL DEFAULT '';
ALTER TABLE shops ADD COLUMN catalog_origin TEXT NOT NULL DEFAULT '';
CREATE INDEX shops_by_catalog_host ON shops (catalog_host) WHERE catalog_host <> '';
