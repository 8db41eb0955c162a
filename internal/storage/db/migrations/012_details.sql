ALTER TABLE shops ADD COLUMN details_due_at BIGINT NOT NULL DEFAULT 0;

CREATE INDEX shops_by_details_due ON shops (details_due_at) WHERE read_at > 0 AND failures = 0 AND absence = '' AND opted_out = 0 AND paused = 0;

-- When each product's page and picture are to be read again, and what they were read from.
CREATE TABLE detail_reads (
    product        {number key} REFERENCES products ON DELETE CASCADE,
    page_due_at    BIGINT NOT NULL,
    picture_due_at BIGINT NOT NULL,
    picture_source TEXT NOT NULL,
    label_source   TEXT NOT NULL
);

-- Products that the shop's list names, and whose page asks for a password.
CREATE TABLE withheld_products (
    product {number key} REFERENCES products ON DELETE CASCADE,
    shop_id BIGINT NOT NULL
);

CREATE INDEX withheld_products_by_shop ON withheld_products (shop_id);

CREATE TABLE thumbnails (
    hash    TEXT PRIMARY KEY,
    content {bytes} NOT NULL
);

CREATE TABLE product_thumbnails (
    product {number key} REFERENCES products ON DELETE CASCADE,
    hash    TEXT NOT NULL REFERENCES thumbnails
);

CREATE INDEX product_thumbnails_by_hash ON product_thumbnails (hash);
