-- Every name that was ever taken, so that none is taken twice. due_at is 0 when no visit is to come.
-- line names the shared budget that a due domain waits for, and is empty for those that wait for none.
CREATE TABLE domains (
    name          TEXT PRIMARY KEY,
    source        TEXT NOT NULL,
    seen_at       BIGINT NOT NULL,
    registered_at BIGINT NOT NULL,
    registered_by TEXT NOT NULL,
    due_at        BIGINT NOT NULL,
    revisit       BIGINT NOT NULL DEFAULT 0,
    line          TEXT NOT NULL DEFAULT ''
) {clustered};

CREATE INDEX domains_due ON domains (line, revisit, due_at) WHERE due_at > 0;

CREATE TABLE domain_sources (
    name     TEXT PRIMARY KEY,
    position BIGINT NOT NULL
) {clustered};

CREATE TABLE assessments (
    domain      TEXT PRIMARY KEY REFERENCES domains,
    kind        TEXT NOT NULL,
    first_at    BIGINT NOT NULL,
    visited_at  BIGINT NOT NULL,
    warnings    BIGINT NOT NULL DEFAULT 0,
    reviewed    BIGINT NOT NULL DEFAULT 0,
    note        TEXT NOT NULL DEFAULT '',
    words       TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    findings    TEXT NOT NULL
);

CREATE INDEX assessments_for_review ON assessments (kind, warnings, first_at, domain);
CREATE INDEX assessments_by_time ON assessments (visited_at);

-- What two sites can have in common, such as a VAT ID or an address. ended_at is 0 while the site shows it.
CREATE TABLE domain_marks (
    domain   TEXT NOT NULL REFERENCES assessments ON DELETE CASCADE,
    kind     TEXT NOT NULL,
    value    TEXT NOT NULL,
    first_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (domain, kind, value)
) {clustered};

CREATE INDEX domain_marks_by_value ON domain_marks (value, kind, ended_at, first_at);
CREATE INDEX domain_marks_ended ON domain_marks (ended_at) WHERE ended_at > 0;

CREATE TABLE domain_changes (
    domain     TEXT NOT NULL REFERENCES assessments ON DELETE CASCADE,
    changed_at BIGINT NOT NULL,
    field      TEXT NOT NULL,
    was        TEXT NOT NULL,
    became     TEXT NOT NULL,
    PRIMARY KEY (domain, changed_at, field)
) {clustered};

CREATE INDEX domain_changes_by_time ON domain_changes (changed_at);

-- Which signals hold, for filters and the feed. Their evidence is derived from the findings whenever it is shown.
CREATE TABLE domain_signals (
    domain     TEXT NOT NULL REFERENCES assessments ON DELETE CASCADE,
    signal     TEXT NOT NULL,
    is_warning BIGINT NOT NULL,
    raised_at  BIGINT NOT NULL,
    PRIMARY KEY (domain, signal)
) {clustered};

CREATE INDEX domain_warnings_by_time ON domain_signals (raised_at) WHERE is_warning = 1;

CREATE TABLE domain_answers (
    domain      TEXT PRIMARY KEY REFERENCES assessments ON DELETE CASCADE,
    answer      TEXT NOT NULL,
    answered_at BIGINT NOT NULL
);

CREATE TABLE watch_words (
    word TEXT PRIMARY KEY
) {clustered};

-- Hashes of the e-mail addresses and phone numbers that were erased, so that no visit stores them again.
CREATE TABLE erased_details (
    hash TEXT PRIMARY KEY
) {clustered};
