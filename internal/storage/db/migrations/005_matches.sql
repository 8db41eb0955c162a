-- What matching last read of each product, and the keys that it filed the product under.
-- These tables outlive a product until the next pass, which has to mend what the product leaves behind.
CREATE TABLE match_filings (
    product     {number key},
    fingerprint BIGINT NOT NULL,
    blocks      {bytes} NOT NULL
);

CREATE TABLE match_blocks (
    block   BIGINT NOT NULL,
    product BIGINT NOT NULL,
    shop_id BIGINT NOT NULL,
    sketch  {bytes}, -- of its maker; without one it is compared with all in the block
    PRIMARY KEY (block, product)
) {clustered};

-- Offers that resemble one in another shop. A family is all that resemblance connects, and is sorted into matches as a whole.
CREATE TABLE match_members (
    product  BIGINT NOT NULL,
    offer    BIGINT NOT NULL,
    family   BIGINT NOT NULL,
    match_id TEXT NOT NULL, -- empty for an offer that lost to a better one
    PRIMARY KEY (product, offer)
) {clustered};

CREATE INDEX match_members_by_family ON match_members (family);
CREATE INDEX match_members_by_match ON match_members (match_id);

-- What matching last read of each shop.
CREATE TABLE match_shops (
    shop_id     {number key} REFERENCES shops ON DELETE CASCADE,
    fingerprint BIGINT NOT NULL
);

-- The operator's joins and splits, each stored from both of its sides.
CREATE TABLE match_rulings (
    product       BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    offer         BIGINT NOT NULL,
    other_product BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    other_offer   BIGINT NOT NULL,
    same          BIGINT NOT NULL,
    PRIMARY KEY (product, offer, other_product, other_offer)
) {clustered};

CREATE INDEX match_rulings_by_other ON match_rulings (other_product);
