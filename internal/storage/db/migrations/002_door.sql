CREATE TABLE signing_keys (
    serial       {number key},
    seed         {bytes} NOT NULL,
    published_at BIGINT NOT NULL,
    signs_from   BIGINT NOT NULL,
    retired_at   BIGINT NOT NULL DEFAULT 0
);

-- While a request is under way, ended_at is when its turn runs out, so the pause also follows a killed holder.
-- A claim keeps those of lower priority away until somebody who waits has had the chance to go.
CREATE TABLE site_turns (
    site           TEXT PRIMARY KEY,
    holder         TEXT NOT NULL DEFAULT '',
    ended_at       BIGINT NOT NULL DEFAULT 0,
    crawl_delay_ms BIGINT NOT NULL DEFAULT 0,
    quiet_until    BIGINT NOT NULL DEFAULT 0,
    claim_priority BIGINT NOT NULL DEFAULT 0,
    claim_until    BIGINT NOT NULL DEFAULT 0,
    budget         TEXT NOT NULL DEFAULT '',
    answered_at    BIGINT NOT NULL DEFAULT 0,
    throttled      BIGINT NOT NULL DEFAULT 0
) {clustered};

CREATE INDEX site_turns_by_budget ON site_turns (budget, answered_at);

CREATE TABLE shared_budgets (
    name           TEXT PRIMARY KEY,
    next_at        BIGINT NOT NULL DEFAULT 0,
    quiet_until    BIGINT NOT NULL DEFAULT 0,
    back_off_ms    BIGINT NOT NULL DEFAULT 0,
    claim_priority BIGINT NOT NULL DEFAULT 0,
    claim_until    BIGINT NOT NULL DEFAULT 0
) {clustered};

CREATE TABLE robots_files (
    origin   TEXT PRIMARY KEY,
    read_at  BIGINT NOT NULL,
    status   BIGINT NOT NULL,
    found_at TEXT NOT NULL,
    content  {bytes} NOT NULL
);

CREATE TABLE opt_outs (
    shop              TEXT PRIMARY KEY,
    covers_subdomains BIGINT NOT NULL,
    opted_out_at      BIGINT NOT NULL
) {clustered};

CREATE TABLE slower_paces (
    shop     TEXT NOT NULL,
    set_by   TEXT NOT NULL,
    pause_ms BIGINT NOT NULL,
    PRIMARY KEY (shop, set_by)
) {clustered};

CREATE TABLE request_log (
    shop    TEXT NOT NULL,
    sent_at BIGINT NOT NULL,
    nonce   TEXT NOT NULL,
    job     TEXT NOT NULL,
    kind    TEXT NOT NULL,
    url     TEXT NOT NULL,
    status  BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (shop, sent_at, nonce)
) {clustered};

CREATE INDEX request_log_by_time ON request_log (sent_at);
