-- A check is under way until ended_at is set. It then has a report, or else a refusal.
CREATE TABLE checks (
    id       TEXT PRIMARY KEY,
    domain   TEXT NOT NULL,
    port     TEXT NOT NULL,
    site     TEXT NOT NULL,
    start    TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    step     TEXT NOT NULL DEFAULT '',
    steps    BIGINT NOT NULL DEFAULT 0,
    ended_at BIGINT NOT NULL DEFAULT 0,
    report   TEXT NOT NULL DEFAULT '',
    memory   TEXT NOT NULL DEFAULT '',
    refusal  TEXT NOT NULL DEFAULT ''
);

CREATE INDEX checks_by_domain ON checks (domain, ended_at);
CREATE INDEX checks_by_site ON checks (site, asked_at);
CREATE INDEX checks_by_time ON checks (asked_at);

-- The regular checks of an organisation. One without a row is due.
CREATE TABLE check_watches (
    domain TEXT PRIMARY KEY REFERENCES organisations ON DELETE CASCADE,
    due_at BIGINT NOT NULL,
    state  TEXT NOT NULL
);

-- The secret stands in every mail's link, and can only confirm or end these mails.
CREATE TABLE check_subscriptions (
    member    BIGINT PRIMARY KEY REFERENCES members ON DELETE CASCADE,
    address   TEXT NOT NULL,
    secret    TEXT NOT NULL UNIQUE,
    confirmed BIGINT NOT NULL
);
