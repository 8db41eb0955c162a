-- The comparison site.

ALTER TABLE brand_spellings ADD COLUMN display_name TEXT NOT NULL DEFAULT '';
ALTER TABLE group_products ADD COLUMN brand TEXT NOT NULL DEFAULT '';

-- Clicks from a site's pages to a shop. collection is empty for the site that shows all shops, and day is a midnight in UTC.
CREATE TABLE shop_clicks (
    shop_id     BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    day         BIGINT NOT NULL,
    collection  TEXT NOT NULL,
    click_count BIGINT NOT NULL,
    PRIMARY KEY (shop_id, day, collection)
) {clustered};

-- The coupons that a command or a shop's member added. Those of the configuration file are not stored.
CREATE TABLE coupons (
    id              {id},
    shop            TEXT NOT NULL REFERENCES shops (name) ON DELETE CASCADE,
    source          TEXT NOT NULL,
    code            TEXT NOT NULL,
    percent         BIGINT NOT NULL,
    amount          BIGINT,
    min_order_value BIGINT,
    currency        TEXT NOT NULL,
    market          TEXT NOT NULL,
    condition_text  TEXT NOT NULL,
    end_date        BIGINT NOT NULL -- the start of the last valid day
);

CREATE INDEX coupons_by_shop ON coupons (shop);

ALTER TABLE watches ADD COLUMN is_item BIGINT NOT NULL DEFAULT 0;

-- What an alert last found. It has no foreign key, because an alert of the configuration file has no row in watches.
CREATE TABLE watch_states (
    watch_id       TEXT PRIMARY KEY,
    revision       BIGINT NOT NULL,
    match_id       TEXT NOT NULL,
    product        BIGINT NOT NULL,
    lowest_price   BIGINT,
    notified_price BIGINT,
    notified_at    BIGINT NOT NULL
) {clustered};

CREATE INDEX watches_of_items ON watches (is_item) WHERE is_item = 1;

-- The language of the emails about a domain's health, and the scope of the site that they link to.
ALTER TABLE check_subscriptions ADD COLUMN language TEXT NOT NULL DEFAULT 'en';
ALTER TABLE check_subscriptions ADD COLUMN scope TEXT NOT NULL DEFAULT '';

-- The group that each product was last in, so that a link to a delisted product leads to the other shops.
CREATE TABLE former_group_products (
    product  {number key} REFERENCES products ON DELETE CASCADE,
    group_id BIGINT NOT NULL
);
