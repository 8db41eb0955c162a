CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
) {clustered};

CREATE TABLE leases (
    shop       TEXT NOT NULL,
    job        TEXT NOT NULL,
    token      TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (shop, job)
) {clustered};
