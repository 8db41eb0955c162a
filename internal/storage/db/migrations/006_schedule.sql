ALTER TABLE shops ADD COLUMN paused BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shops ADD COLUMN least_interval_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shops ADD COLUMN partials BIGINT NOT NULL DEFAULT 0;

-- When each shop's next round is due, and the shared budget that it drew on last. A shop that is not to be read has no row.
CREATE TABLE due_rounds (
    shop   TEXT PRIMARY KEY REFERENCES shops (name) ON DELETE CASCADE,
    due_at BIGINT NOT NULL,
    budget TEXT NOT NULL
) {clustered};

CREATE INDEX due_rounds_by_time ON due_rounds (due_at, budget);

-- Due work that was given to the job queue. Nobody hands it out again before held_until, which its worker keeps moving.
CREATE TABLE handouts (
    kind       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    ticket     TEXT NOT NULL,
    state      TEXT NOT NULL,
    held_until BIGINT NOT NULL,
    failures   BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
) {clustered};

CREATE INDEX handouts_by_time ON handouts (held_until);

-- The key is a hash of the cookie and the password, so a new password ends every session.
CREATE TABLE operator_sessions (
    hash       TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
) {clustered};
