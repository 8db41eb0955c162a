-- An organisation's latest visit. It is under way while it has not ended and its lease is held.
CREATE TABLE profile_visits (
    domain    TEXT PRIMARY KEY REFERENCES organisations ON DELETE CASCADE,
    asked_at  BIGINT NOT NULL,
    active_at BIGINT NOT NULL,
    ended     BIGINT NOT NULL,
    pages     BIGINT NOT NULL,
    requests  BIGINT NOT NULL,
    problem   TEXT NOT NULL
) {clustered};

-- Of a rejected entry only the fingerprint stays, which keeps it from being suggested again.
CREATE TABLE profile_entries (
    id          {id},
    domain      TEXT NOT NULL REFERENCES organisations ON DELETE CASCADE,
    field       TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    status      TEXT NOT NULL,
    value       TEXT NOT NULL,
    source_url  TEXT NOT NULL,
    quotation   TEXT NOT NULL,
    edited      BIGINT NOT NULL,
    image       {bytes},
    UNIQUE (domain, field, fingerprint)
);
