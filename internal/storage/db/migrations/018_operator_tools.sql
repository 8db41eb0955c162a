-- The operator's tools, and the evidence of assessments.

-- The responses to submitted forms, for a second click or a reload. Only the submitted form can decrypt its response.
CREATE TABLE form_submissions (
    hash       TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    response   {bytes}
);

CREATE INDEX form_submissions_by_time ON form_submissions (created_at);

-- The log of the operator's changes. shop is empty for a change that concerns no single shop or domain.
CREATE TABLE operator_changes (
    id           {id},
    created_at   BIGINT NOT NULL,
    action       TEXT NOT NULL,
    shop         TEXT NOT NULL,
    subject      TEXT NOT NULL,
    detail       TEXT NOT NULL,
    target_count BIGINT NOT NULL,
    undone_at    BIGINT NOT NULL
);

CREATE INDEX operator_changes_by_shop ON operator_changes (shop);

-- What a change modified. The states are JSON, in a form that depends on kind.
CREATE TABLE operator_change_targets (
    change_id    BIGINT NOT NULL REFERENCES operator_changes ON DELETE CASCADE,
    position     BIGINT NOT NULL,
    kind         TEXT NOT NULL,
    target_id    TEXT NOT NULL,
    shop         TEXT NOT NULL,
    state_before TEXT NOT NULL,
    state_after  TEXT NOT NULL,
    PRIMARY KEY (change_id, position)
);

-- The latest anomalous result of a market, which is not applied. The bitmaps contain product numbers.
CREATE TABLE quarantined_crawls (
    market_id         {number key} REFERENCES shops ON DELETE CASCADE,
    result_id         TEXT NOT NULL,
    crawled_at        BIGINT NOT NULL,
    anomaly           TEXT NOT NULL,
    description       TEXT NOT NULL,
    requires_decision BIGINT NOT NULL,
    rejected_at       BIGINT NOT NULL,
    summary           TEXT NOT NULL,
    affected_products {bytes},
    seen_products     {bytes},
    delisted_products {bytes},
    new_products      {bytes},
    result            TEXT NOT NULL
);

-- The variants of the new and changed products of a quarantined crawl, in the format of products.offers.
CREATE TABLE quarantined_offers (
    product     BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    market_id   BIGINT NOT NULL REFERENCES quarantined_crawls ON DELETE CASCADE,
    id          TEXT NOT NULL,
    fingerprint BIGINT NOT NULL,
    url         TEXT NOT NULL,
    offers      {bytes} NOT NULL,
    PRIMARY KEY (product, market_id)
);

CREATE INDEX quarantined_offers_by_market ON quarantined_offers (market_id);

-- The periods that the operator struck out of the price history. An empty product_id, variant_id or market selects all.
CREATE TABLE history_strikes (
    id            {id},
    shop_id       BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    product_id    TEXT NOT NULL,
    variant_id    TEXT NOT NULL,
    market        TEXT NOT NULL,
    from_seconds  BIGINT NOT NULL,
    until_seconds BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    offer_count   BIGINT NOT NULL,
    is_active     BIGINT NOT NULL
);

CREATE INDEX history_strikes_by_shop ON history_strikes (shop_id);

-- What each active strike removed from price_intervals.
CREATE TABLE struck_intervals (
    strike_id        BIGINT NOT NULL REFERENCES history_strikes ON DELETE CASCADE,
    product          BIGINT NOT NULL,
    market_id        BIGINT NOT NULL,
    offer            BIGINT NOT NULL,
    from_seconds     BIGINT NOT NULL,
    duration_seconds BIGINT NOT NULL,
    price            BIGINT,
    compare_at_price BIGINT,
    currency         TEXT NOT NULL,
    stock            BIGINT NOT NULL
);

CREATE INDEX struck_intervals_by_strike ON struck_intervals (strike_id);

-- The crawls that the operator asked for, and that have not ended yet.
CREATE TABLE crawl_requests (
    shop         TEXT PRIMARY KEY REFERENCES shops (name) ON DELETE CASCADE,
    requested_at BIGINT NOT NULL
) {clustered};

ALTER TABLE alert_events ADD COLUMN strike_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE leases ADD COLUMN product_count BIGINT NOT NULL DEFAULT 0;
ALTER TABLE leases ADD COLUMN request_count BIGINT NOT NULL DEFAULT 0;

ALTER TABLE assessments ADD COLUMN shop_seen_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE assessments ADD COLUMN is_linked BIGINT NOT NULL DEFAULT 0;
ALTER TABLE domain_indicators ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';

CREATE INDEX assessments_of_shops ON assessments (warning_count, first_assessed_at, domain, reviewed) WHERE shop_seen_at > 0;
CREATE INDEX linked_assessments ON assessments (first_assessed_at, domain) WHERE is_linked = 1;

-- The findings that a later visit replaced. ended_at is the time of that visit.
CREATE TABLE domain_snapshots (
    domain      TEXT NOT NULL REFERENCES assessments ON DELETE CASCADE,
    ended_at    BIGINT NOT NULL,
    search_text TEXT NOT NULL,
    findings    TEXT NOT NULL,
    PRIMARY KEY (domain, ended_at)
);

CREATE INDEX domain_snapshots_by_time ON domain_snapshots (ended_at);

-- The signals that no longer apply. A signal is never in both this table and domain_signals.
CREATE TABLE former_signals (
    domain     TEXT NOT NULL REFERENCES assessments ON DELETE CASCADE,
    signal     TEXT NOT NULL,
    is_warning BIGINT NOT NULL,
    raised_at  BIGINT NOT NULL,
    ended_at   BIGINT NOT NULL,
    PRIMARY KEY (domain, signal)
) {clustered};

CREATE INDEX former_signals_by_time ON former_signals (ended_at);
CREATE INDEX former_signals_by_signal ON former_signals (signal);
CREATE INDEX domain_signals_by_signal ON domain_signals (signal);

UPDATE assessments SET shop_seen_at = visited_at WHERE kind = 'shop';

UPDATE assessments SET shop_seen_at = (
    SELECT max(c.changed_at) FROM domain_changes c WHERE c.domain = assessments.domain AND c.field = 'kind' AND c.old_value = 'shop')
WHERE kind <> 'shop' AND domain IN (SELECT domain FROM domain_changes WHERE field = 'kind' AND old_value = 'shop');

UPDATE assessments SET is_linked = 1 WHERE domain IN (
    SELECT i.domain FROM domain_indicators i WHERE i.kind NOT IN ('ip_address', 'name_server', 'favicon')
        AND EXISTS (SELECT 1 FROM domain_indicators o WHERE o.value = i.value AND o.kind = i.kind AND o.domain <> i.domain));

-- Earlier formats indexed the IP addresses and signals of shops only. PostgreSQL cannot decode an escaped NUL.
INSERT INTO domain_indicators (domain, kind, value, first_seen_at)
SELECT a.domain, 'ip_address', ip.value, a.visited_at
FROM assessments a, {json elements}(replace(a.findings, '\u0000', '\u0020'){as json} -> 'addresses') AS ip
WHERE a.kind <> 'shop' ON CONFLICT DO NOTHING;

INSERT INTO domain_signals (domain, signal, is_warning, raised_at)
SELECT domain, kind, 0, visited_at FROM assessments WHERE kind IN ('parked', 'moved') ON CONFLICT DO NOTHING;

INSERT INTO domain_signals (domain, signal, is_warning, raised_at)
SELECT domain, 'home_not_checked', 0, visited_at FROM assessments
WHERE kind NOT IN ('shop', 'moved') AND (replace(findings, '\u0000', '\u0020'){as json} ->> 'reason') <> '' ON CONFLICT DO NOTHING;

INSERT INTO domain_signals (domain, signal, is_warning, raised_at)
SELECT a.domain, 'domain_young', 0, a.visited_at FROM assessments a JOIN domains d ON d.name = a.domain
WHERE a.kind <> 'shop' AND d.registered_at > 0 AND (a.visited_at - d.registered_at) / 86400000 < 180 ON CONFLICT DO NOTHING;

-- The products that the operator split from their product group. Those with the same id stay together.
CREATE TABLE group_splits (
    product  {number key} REFERENCES products ON DELETE CASCADE,
    split_id TEXT NOT NULL
);

-- The brands whose aliases the operator entered outside the configuration file.
CREATE TABLE operator_brands (
    spelling TEXT PRIMARY KEY, -- the normalized name
    brand    TEXT NOT NULL -- JSON
);

CREATE TABLE exclusion_rules (
    id   TEXT PRIMARY KEY,
    shop TEXT REFERENCES shops (name) ON DELETE CASCADE, -- null for all shops
    rule TEXT NOT NULL -- JSON
);

ALTER TABLE shops ADD COLUMN operator_settings TEXT NOT NULL DEFAULT '';

ALTER TABLE review_entries ADD COLUMN shop_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE review_entries ADD COLUMN priority BIGINT NOT NULL DEFAULT 1000;
DROP INDEX review_entries_open;
CREATE INDEX review_entries_by_priority ON review_entries (priority, id, kind, shop_id) WHERE status = 'open';
CREATE INDEX review_entries_by_kind ON review_entries (kind, shop_id) WHERE status = 'open';
CREATE INDEX shops_not_public ON shops (id) WHERE removed_at <> 0 OR opted_out <> 0;
