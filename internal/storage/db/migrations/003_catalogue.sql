CREATE TABLE shops (
    id           {id},
    name         TEXT NOT NULL UNIQUE,
    added_at     BIGINT NOT NULL,
    market       TEXT NOT NULL DEFAULT '',
    feed_url     TEXT NOT NULL DEFAULT '',
    claimed      BIGINT NOT NULL DEFAULT 0,
    opted_out    BIGINT NOT NULL DEFAULT 0,

    title        TEXT NOT NULL DEFAULT '',
    description  TEXT NOT NULL DEFAULT '',
    language     TEXT NOT NULL DEFAULT '',
    currency     TEXT NOT NULL DEFAULT '',
    country      TEXT NOT NULL DEFAULT '',
    start        TEXT NOT NULL,
    platform     TEXT NOT NULL DEFAULT '',
    adapter      TEXT NOT NULL DEFAULT '',
    root         TEXT NOT NULL DEFAULT '',
    absence      TEXT NOT NULL DEFAULT '',
    moved_to     TEXT NOT NULL DEFAULT '',
    round_at     BIGINT NOT NULL DEFAULT 0,
    outcome      TEXT NOT NULL DEFAULT '',
    reason       TEXT NOT NULL DEFAULT '',
    held         BIGINT NOT NULL DEFAULT 0,
    products     BIGINT NOT NULL DEFAULT 0,
    requests     BIGINT NOT NULL DEFAULT 0,
    read_at      BIGINT NOT NULL DEFAULT 0,
    home_read_at BIGINT NOT NULL DEFAULT 0,
    failures     BIGINT NOT NULL DEFAULT 0,
    doubt        TEXT NOT NULL DEFAULT '',
    doubt_rounds BIGINT NOT NULL DEFAULT 0,
    -- A bitmap of the listed products that the last complete round did not see.
    missing      {bytes}
);

CREATE INDEX shops_by_move ON shops (moved_to) WHERE moved_to <> '';

CREATE TABLE shop_collections (
    shop_id    BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    collection TEXT NOT NULL,
    PRIMARY KEY (shop_id, collection)
) {clustered};

CREATE TABLE rounds (
    shop_id  BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    at       BIGINT NOT NULL,
    outcome  TEXT NOT NULL,
    reason   TEXT NOT NULL,
    held     BIGINT NOT NULL,
    products BIGINT NOT NULL,
    requests BIGINT NOT NULL,
    PRIMARY KEY (shop_id, at)
) {clustered};

-- One row holds a product, its offers and their latest stretches, since rows are what a first crawl costs.
-- The longest column comes last, so that SQLite need not read past it.
CREATE TABLE products (
    number      {number key},
    shop_id     BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    id          TEXT NOT NULL,
    fingerprint BIGINT NOT NULL,
    listed      BIGINT NOT NULL,
    added_at    BIGINT NOT NULL,
    title       TEXT NOT NULL,
    url         TEXT NOT NULL,
    offers      {bytes} NOT NULL,
    details     TEXT NOT NULL,
    description TEXT NOT NULL
);

-- An unchanged round reads this index and nothing else. The shop's lease keeps ids unique.
CREATE INDEX products_by_id ON products (shop_id, id, fingerprint, listed);

-- Stretches that ended. Times are in seconds and amounts in ten-thousandths.
CREATE TABLE stretches (
    product  BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    offer    BIGINT NOT NULL,
    since    BIGINT NOT NULL,
    lasted   BIGINT NOT NULL,
    price    BIGINT,
    was      BIGINT,
    currency TEXT NOT NULL,
    stock    BIGINT NOT NULL,
    PRIMARY KEY (product, offer, since)
) {clustered};

-- Runs of rounds that saw the same bitmap of products. What lies between them was not observed.
CREATE TABLE sightings (
    shop_id  BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    first_at BIGINT NOT NULL,
    last_at  BIGINT NOT NULL,
    products {bytes} NOT NULL,
    PRIMARY KEY (shop_id, first_at)
) {clustered};

-- Each listed product stands in the bitmap of the last round that saw it, and in no other.
CREATE TABLE last_seen (
    shop_id  BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    at       BIGINT NOT NULL,
    products {bytes} NOT NULL,
    PRIMARY KEY (shop_id, at)
) {clustered};

CREATE TABLE facts (
    product {number key} REFERENCES products ON DELETE CASCADE,
    facts   TEXT NOT NULL
);

CREATE TABLE page_facts (
    product {number key} REFERENCES products ON DELETE CASCADE,
    read_at BIGINT NOT NULL,
    said    TEXT NOT NULL
);

-- What search, facts, matches and alerts follow. Positions have no gaps and rise in the order of commits.
CREATE TABLE changes (
    position {number key},
    at       BIGINT NOT NULL,
    kind     TEXT NOT NULL,
    shop_id  BIGINT NOT NULL,
    products {bytes} NOT NULL
);

CREATE TABLE cursors (
    name     TEXT PRIMARY KEY,
    position BIGINT NOT NULL
) {clustered};

-- What each page of a shop without a product list turned out to be.
CREATE TABLE page_records (
    shop_id BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    url     TEXT NOT NULL,
    record  TEXT NOT NULL,
    PRIMARY KEY (shop_id, url)
) {clustered};
