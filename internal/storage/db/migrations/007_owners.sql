-- When what is held of an opted-out shop began to wait for its erasure, and 0 once that is done.
ALTER TABLE shops ADD COLUMN opted_out_at BIGINT NOT NULL DEFAULT 0;

-- Names that a later proof of their own took out of the opt-out of their registrable domain.
CREATE TABLE opt_ins (
    shop TEXT PRIMARY KEY
) {clustered};

CREATE TABLE proof_codes (
    code        TEXT PRIMARY KEY,
    shop        TEXT NOT NULL,
    purpose     TEXT NOT NULL,
    secret_hash TEXT NOT NULL,
    expires_at  BIGINT NOT NULL
) {clustered};

CREATE INDEX proof_codes_by_shop ON proof_codes (shop, purpose, secret_hash, expires_at);

-- How often visitors had us look at a site in the current window.
CREATE TABLE site_allowances (
    site    TEXT NOT NULL,
    purpose TEXT NOT NULL,
    used    BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    PRIMARY KEY (site, purpose)
) {clustered};

-- An organisation outlasts its members, so what it wrote survives a new proof. What refers to it is erased with it,
-- and what must end with a new proof, such as an address to write to, refers to a member.
CREATE TABLE organisations (
    domain       TEXT PRIMARY KEY,
    origin       TEXT NOT NULL,
    claimed_at   BIGINT NOT NULL,
    opted_out_at BIGINT NOT NULL DEFAULT 0,
    description  TEXT NOT NULL DEFAULT '',
    feed_url     TEXT NOT NULL DEFAULT ''
) {clustered};

CREATE TABLE members (
    id        {id},
    domain    TEXT NOT NULL REFERENCES organisations ON DELETE CASCADE,
    name      TEXT NOT NULL,
    manages   BIGINT NOT NULL,
    joined_at BIGINT NOT NULL
);

CREATE INDEX members_by_domain ON members (domain);

CREATE TABLE member_tokens (
    id         {id},
    member     BIGINT NOT NULL REFERENCES members ON DELETE CASCADE,
    hash       TEXT NOT NULL UNIQUE,
    label      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX member_tokens_by_member ON member_tokens (member);

-- A browser's session ends with the token that began it.
CREATE TABLE member_sessions (
    hash       TEXT PRIMARY KEY,
    token      BIGINT NOT NULL REFERENCES member_tokens ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
) {clustered};

CREATE INDEX member_sessions_by_token ON member_sessions (token);

CREATE TABLE invitations (
    id         {id},
    invited_by BIGINT NOT NULL REFERENCES members ON DELETE CASCADE,
    hash       TEXT NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE INDEX invitations_by_member ON invitations (invited_by);
