-- What each shop's facts were derived with: the readers' revision and its collections' rules.
CREATE TABLE fact_rules (
    shop_id     {number key} REFERENCES shops ON DELETE CASCADE,
    fingerprint BIGINT NOT NULL
);

-- The operator's word on a derived fact. No round and no reader changes it.
CREATE TABLE corrections (
    product    BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    field      TEXT NOT NULL,
    variant_id TEXT NOT NULL,
    value      TEXT NOT NULL,
    PRIMARY KEY (product, field, variant_id)
) {clustered};
