-- Messages on their way. The id is a hash of the message's key and its destination. A row that has ended keeps
-- no recipient and no content, and stays so that its key is not sent again.
CREATE TABLE outbox (
    id         TEXT PRIMARY KEY,
    channel    TEXT NOT NULL,   -- the name of one of the operator's; empty for mail to the recipient
    recipient  TEXT NOT NULL,
    topic      TEXT NOT NULL,
    content    TEXT NOT NULL,
    state      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at     BIGINT NOT NULL, -- of the next try; while sending, when the sender counts as dead; afterwards, when it ended
    expires_at BIGINT NOT NULL,
    fault      TEXT NOT NULL DEFAULT ''
);

CREATE INDEX outbox_by_state ON outbox (state, channel, due_at);

-- The operator's channels that a command added.
CREATE TABLE channels (
    name     TEXT PRIMARY KEY,
    settings TEXT NOT NULL
);

-- The round up to which a shop's changes were turned into events, and whether its catalogue was ever read whole by then.
CREATE TABLE alert_marks (
    shop_id BIGINT PRIMARY KEY REFERENCES shops ON DELETE CASCADE,
    read_at BIGINT NOT NULL,
    whole   BIGINT NOT NULL
);

CREATE TABLE alert_events (
    id        {id},
    product   BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    variant   TEXT NOT NULL,
    kinds     BIGINT NOT NULL,
    price     BIGINT NOT NULL,
    currency  TEXT NOT NULL,
    prior_low BIGINT,
    seen_at   BIGINT NOT NULL,
    found_at  BIGINT NOT NULL,
    matched   BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX alert_events_by_product ON alert_events (product);
CREATE INDEX alert_events_by_time ON alert_events (found_at, id);
CREATE INDEX alert_events_unmatched ON alert_events (id) WHERE matched = 0;

-- An address that has confirmed an alert. It goes with its last one.
CREATE TABLE subscribers (
    address   TEXT PRIMARY KEY,
    token     TEXT NOT NULL UNIQUE,
    mailed_at BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE watches (
    id          TEXT PRIMARY KEY,
    address     TEXT NOT NULL,   -- empty for the operator's
    subject     TEXT NOT NULL,   -- what events find it by
    settings    TEXT NOT NULL,
    confirmed   BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL, -- 0 for never
    digested_at BIGINT NOT NULL
);

CREATE INDEX watches_by_subject ON watches (subject, digested_at);
CREATE INDEX watches_by_address ON watches (address);

-- Events that wait for a shopper's next mail.
CREATE TABLE alert_hits (
    watch TEXT NOT NULL REFERENCES watches ON DELETE CASCADE,
    event BIGINT NOT NULL REFERENCES alert_events ON DELETE CASCADE,
    PRIMARY KEY (watch, event)
) {clustered};

CREATE INDEX alert_hits_by_event ON alert_hits (event);

-- Requests to confirm that a mailbox, known by its hash, has not answered, or its wish to get none.
CREATE TABLE mail_requests (
    mailbox    TEXT NOT NULL,
    refused    BIGINT NOT NULL,
    at         BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE INDEX mail_requests_by_mailbox ON mail_requests (mailbox);
CREATE INDEX mail_requests_by_time ON mail_requests (at);
