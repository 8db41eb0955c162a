-- The schema of both peer crawlers, with the same durability settings as Shopwren.
PRAGMA page_size = 8192;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -32768;

CREATE TABLE IF NOT EXISTS shops (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE IF NOT EXISTS products (
    shop_id     INTEGER,
    id          INTEGER,
    title       TEXT,
    url         TEXT,
    brand       TEXT,
    category    TEXT,
    tags        TEXT,
    images      TEXT,
    options     TEXT,
    description TEXT,
    seen_at     INTEGER,
    PRIMARY KEY (shop_id, id)
);

CREATE TABLE IF NOT EXISTS variants (
    shop_id          INTEGER,
    id               INTEGER,
    product_id       INTEGER,
    title            TEXT,
    sku              TEXT,
    price            TEXT,
    compare_at_price TEXT,
    currency         TEXT,
    available        INTEGER,
    PRIMARY KEY (shop_id, id)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS history (
    shop_id          INTEGER,
    variant_id       INTEGER,
    started_at       INTEGER,
    price            TEXT,
    compare_at_price TEXT,
    currency         TEXT,
    available        INTEGER,
    PRIMARY KEY (shop_id, variant_id, started_at)
) WITHOUT ROWID;
