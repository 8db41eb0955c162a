-- The current schema, from which a new database is created. It must equal the result of all migrations, which a test checks.
-- Replaying the migrations instead would be 20 times slower, because SQLite parses the whole schema for each renamed column.
-- Times are Unix milliseconds unless the column name says otherwise. Macros in braces are defined in dialect.go.

CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
) {clustered};

CREATE TABLE leases (
    shop          TEXT NOT NULL,
    job           TEXT NOT NULL,
    token         TEXT NOT NULL,
    expires_at    BIGINT NOT NULL,
    product_count BIGINT NOT NULL DEFAULT 0, -- the progress of the job
    request_count BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (shop, job)
) {clustered};

CREATE TABLE signing_keys (
    serial       {number key},
    seed         {bytes} NOT NULL,
    published_at BIGINT NOT NULL,
    active_from  BIGINT NOT NULL,
    retired_at   BIGINT NOT NULL DEFAULT 0
);

-- While a request is in flight, ended_at is when its permit expires, so the request delay also applies after a crash.
-- A reservation blocks requests of lower priority until a waiting request has had the chance to start.
CREATE TABLE site_states (
    site                   TEXT PRIMARY KEY,
    permit_nonce           TEXT NOT NULL DEFAULT '',
    ended_at               BIGINT NOT NULL DEFAULT 0,
    crawl_delay_ms         BIGINT NOT NULL DEFAULT 0,
    backoff_until          BIGINT NOT NULL DEFAULT 0,
    reservation_priority   BIGINT NOT NULL DEFAULT 0,
    reservation_expires_at BIGINT NOT NULL DEFAULT 0,
    rate_limit_group       TEXT NOT NULL DEFAULT '',
    responded_at           BIGINT NOT NULL DEFAULT 0,
    throttled              BIGINT NOT NULL DEFAULT 0
) {clustered};

CREATE INDEX site_states_by_group ON site_states (rate_limit_group, responded_at);

CREATE TABLE rate_limit_groups (
    name                   TEXT PRIMARY KEY,
    next_at                BIGINT NOT NULL DEFAULT 0,
    backoff_until          BIGINT NOT NULL DEFAULT 0,
    backoff_ms             BIGINT NOT NULL DEFAULT 0,
    reservation_priority   BIGINT NOT NULL DEFAULT 0,
    reservation_expires_at BIGINT NOT NULL DEFAULT 0,
    unthrottled_count      BIGINT NOT NULL DEFAULT 0 -- the progress of a hosted platform's ramp-up
) {clustered};

CREATE TABLE robots_files (
    origin                 TEXT PRIMARY KEY,
    fetched_at             BIGINT NOT NULL,
    status                 BIGINT NOT NULL,
    final_url              TEXT NOT NULL,
    content                {bytes} NOT NULL,
    has_temporary_redirect BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE opt_outs (
    shop              TEXT PRIMARY KEY,
    covers_subdomains BIGINT NOT NULL,
    opted_out_at      BIGINT NOT NULL
) {clustered};

CREATE TABLE request_delays (
    shop     TEXT NOT NULL,
    source   TEXT NOT NULL,
    delay_ms BIGINT NOT NULL,
    PRIMARY KEY (shop, source)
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

-- A row is a shop with its original market, or one further market of the shop parent_id. See catalogstore/markets.go.
CREATE TABLE shops (
    id                       {id},
    name                     TEXT NOT NULL UNIQUE,
    added_at                 BIGINT NOT NULL,
    market                   TEXT NOT NULL DEFAULT '',
    feed_url                 TEXT NOT NULL DEFAULT '',
    claimed                  BIGINT NOT NULL DEFAULT 0,
    opted_out                BIGINT NOT NULL DEFAULT 0,
    title                    TEXT NOT NULL DEFAULT '',
    description              TEXT NOT NULL DEFAULT '',
    language                 TEXT NOT NULL DEFAULT '',
    currency                 TEXT NOT NULL DEFAULT '',
    country                  TEXT NOT NULL DEFAULT '',
    start_url                TEXT NOT NULL,
    platform                 TEXT NOT NULL DEFAULT '',
    adapter                  TEXT NOT NULL DEFAULT '',
    catalog_root             TEXT NOT NULL DEFAULT '',
    unlisted_reason          TEXT NOT NULL DEFAULT '',
    moved_to                 TEXT NOT NULL DEFAULT '',
    last_crawl_started_at    BIGINT NOT NULL DEFAULT 0,
    last_crawl_outcome       TEXT NOT NULL DEFAULT '',
    last_crawl_reason        TEXT NOT NULL DEFAULT '',
    last_crawl_quarantined   BIGINT NOT NULL DEFAULT 0,
    last_crawl_product_count BIGINT NOT NULL DEFAULT 0,
    last_crawl_request_count BIGINT NOT NULL DEFAULT 0,
    last_success_at          BIGINT NOT NULL DEFAULT 0,
    homepage_fetched_at      BIGINT NOT NULL DEFAULT 0,
    failure_count            BIGINT NOT NULL DEFAULT 0,
    anomaly                  TEXT NOT NULL DEFAULT '',
    anomaly_count            BIGINT NOT NULL DEFAULT 0,
    missing_products         {bytes}, -- bitmap of the listed products that the last complete crawl did not see
    paused                   BIGINT NOT NULL DEFAULT 0,
    min_crawl_interval_ms    BIGINT NOT NULL DEFAULT 0,
    partial_count            BIGINT NOT NULL DEFAULT 0,
    opted_out_at             BIGINT NOT NULL DEFAULT 0, -- start of the wait for erasure; 0 once erased
    details_due_at           BIGINT NOT NULL DEFAULT 0,
    removed_at               BIGINT NOT NULL DEFAULT 0, -- 0 unless the operator removed the shop
    temporary_redirect_to    TEXT NOT NULL DEFAULT '',
    temporary_redirect_since BIGINT NOT NULL DEFAULT 0,
    is_root_permanent        BIGINT NOT NULL DEFAULT 0,
    parent_id                BIGINT REFERENCES shops ON DELETE CASCADE,
    has_further_markets      BIGINT NOT NULL DEFAULT 0,
    market_position          BIGINT NOT NULL DEFAULT 0,
    storefront_path          TEXT NOT NULL DEFAULT '',
    catalog_host             TEXT NOT NULL DEFAULT '', -- normalized like name; empty if the shop serves its own product list
    catalog_origin           TEXT NOT NULL DEFAULT '',
    operator_settings        TEXT NOT NULL DEFAULT '' -- JSON
);

CREATE INDEX shops_by_move ON shops (moved_to) WHERE moved_to <> '';
CREATE INDEX shops_by_details_due ON shops (details_due_at)
    WHERE (has_further_markets = 1 OR last_success_at > 0 AND failure_count = 0 AND unlisted_reason = '') AND parent_id IS NULL AND opted_out = 0 AND paused = 0;
CREATE INDEX shops_by_catalog_host ON shops (catalog_host) WHERE catalog_host <> '';
CREATE INDEX shops_not_public ON shops (id) WHERE removed_at <> 0 OR opted_out <> 0;
CREATE INDEX shops_by_parent ON shops (parent_id) WHERE parent_id IS NOT NULL;

CREATE TABLE shop_collections (
    shop_id    BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    collection TEXT NOT NULL,
    PRIMARY KEY (shop_id, collection)
) {clustered};

CREATE TABLE crawls (
    shop_id       BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    started_at    BIGINT NOT NULL,
    outcome       TEXT NOT NULL,
    reason        TEXT NOT NULL,
    quarantined   BIGINT NOT NULL,
    product_count BIGINT NOT NULL,
    request_count BIGINT NOT NULL,
    PRIMARY KEY (shop_id, started_at)
) {clustered};

-- One row holds a product, its offers and their latest price intervals, because the row count dominates the cost of a first crawl.
CREATE TABLE products (
    number      {number key},
    shop_id     BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    id          TEXT NOT NULL,
    fingerprint BIGINT NOT NULL,
    listed      BIGINT NOT NULL,
    added_at    BIGINT NOT NULL,
    title       TEXT NOT NULL,
    url         TEXT NOT NULL,
    offers      {bytes} NOT NULL,
    details     {bytes}
);

-- A crawl without changes reads only this index. The shop's lease keeps ids unique.
CREATE INDEX products_by_id ON products (shop_id, id, fingerprint, listed);

-- The descriptions of consecutive products, compressed together. See catalogstore/descriptions.go.
CREATE TABLE description_blocks (
    first_product {number key},
    shop_id       BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    content       {bytes} NOT NULL
);

CREATE INDEX description_blocks_by_shop ON description_blocks (shop_id);

-- The link and the offers of a product in a further market. Those of the shop's original market are in products.
CREATE TABLE market_offers (
    product     BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    market_id   BIGINT NOT NULL,
    id          TEXT NOT NULL, -- of the product in this market's list
    fingerprint BIGINT NOT NULL,
    listed      BIGINT NOT NULL,
    url         TEXT NOT NULL,
    offers      {bytes} NOT NULL,
    PRIMARY KEY (product, market_id)
);

-- Closed intervals only. Amounts are in ten-thousandths of the currency unit.
CREATE TABLE price_intervals (
    product          BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    offer            BIGINT NOT NULL,
    from_seconds     BIGINT NOT NULL,
    duration_seconds BIGINT NOT NULL,
    price            BIGINT,
    compare_at_price BIGINT,
    currency         TEXT NOT NULL,
    stock            BIGINT NOT NULL,
    market_id        BIGINT NOT NULL DEFAULT 0, -- 0 for the shop's original market
    PRIMARY KEY (product, market_id, offer, from_seconds)
) {clustered};

-- Sequences of crawls that saw the same bitmap of products. The time between two rows was not observed.
CREATE TABLE observations (
    shop_id        BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    observed_from  BIGINT NOT NULL,
    observed_until BIGINT NOT NULL,
    products       {bytes} NOT NULL,
    PRIMARY KEY (shop_id, observed_from)
) {clustered};

-- Each listed product is in the bitmap of the last crawl that saw it, and in no other.
CREATE TABLE last_seen (
    shop_id  BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    at       BIGINT NOT NULL,
    products {bytes} NOT NULL,
    PRIMARY KEY (shop_id, at)
) {clustered};

CREATE TABLE facts (
    product {number key} REFERENCES products ON DELETE CASCADE,
    facts   {bytes}
);

CREATE TABLE page_facts (
    product    {number key} REFERENCES products ON DELETE CASCADE,
    fetched_at BIGINT NOT NULL,
    facts      TEXT NOT NULL
);

-- The change log, which search, facts, matches and alerts consume. Positions have no gaps and increase in commit order.
CREATE TABLE changes (
    position   {number key},
    created_at BIGINT NOT NULL,
    kind       TEXT NOT NULL,
    shop_id    BIGINT NOT NULL,
    products   {bytes} NOT NULL
);

CREATE TABLE consumer_cursors (
    name     TEXT PRIMARY KEY,
    position BIGINT NOT NULL
) {clustered};

-- The classification of each page of a shop that has no product list.
CREATE TABLE page_records (
    shop_id BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    url     TEXT NOT NULL,
    record  TEXT NOT NULL,
    PRIMARY KEY (shop_id, url)
) {clustered};

-- The validators of a market's list pages, feeds and sitemaps, and what was read from them.
CREATE TABLE cache_entries (
    shop_id      BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    request_hash BIGINT NOT NULL,
    fetched_at   BIGINT NOT NULL,
    validator    TEXT NOT NULL,
    content      TEXT NOT NULL,
    PRIMARY KEY (shop_id, request_hash)
);

-- The inputs of each shop's derived facts: the revision of the extractors and the rules of its collections.
CREATE TABLE fact_rule_fingerprints (
    shop_id     {number key} REFERENCES shops ON DELETE CASCADE,
    fingerprint BIGINT NOT NULL
);

-- The operator's overrides of derived facts. No crawl or extractor changes them.
CREATE TABLE corrections (
    product    BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    field      TEXT NOT NULL,
    variant_id TEXT NOT NULL,
    value      TEXT NOT NULL,
    PRIMARY KEY (product, field, variant_id)
) {clustered};

-- Each spelling of a brand, by its hash. A name that is known only as a shop's own is deleted with that shop.
CREATE TABLE brand_spellings (
    spelling     {number key},
    brand        TEXT NOT NULL,
    shop_id      BIGINT REFERENCES shops ON DELETE CASCADE,
    seller_id    BIGINT NOT NULL, -- the only shop that has sold the brand, or 0
    display_name TEXT NOT NULL DEFAULT '' -- a better spelling than that of the column brand
);

CREATE INDEX brand_spellings_by_shop ON brand_spellings (shop_id) WHERE shop_id IS NOT NULL;

-- A product group with its items. A group has the number of its first product as its id, and has no row while that
-- product is all it holds, because the row count dominates the cost of a first crawl.
CREATE TABLE product_groups (
    id          {number key},
    merged_into BIGINT NOT NULL, -- 0 unless the id redirects
    title       TEXT NOT NULL,
    brand       TEXT NOT NULL,
    record      {bytes} -- see match/group_encoding.go
);

-- The product groups under each of the hashes by which a product finds its candidates.
CREATE TABLE posting_lists (
    hash      {number key},
    group_ids TEXT NOT NULL, -- separated by spaces
    sketches  {bytes} NOT NULL -- one for each group, or none
);

-- The group and the input fingerprint of each product. This table and item_offers have no foreign key:
-- the next matching pass needs the rows of a deleted product to remove it from its group and its items.
CREATE TABLE group_products (
    product     {number key},
    group_id    BIGINT NOT NULL,
    fingerprint BIGINT NOT NULL,
    group_keys  {bytes} NOT NULL, -- those of a group that has no row
    brand       TEXT NOT NULL DEFAULT '' -- the display name
);

CREATE INDEX group_products_by_group ON group_products (group_id) WHERE group_id <> product;

-- The group that each product was last in, so that a link to a delisted product leads to the other shops.
CREATE TABLE former_group_products (
    product  {number key} REFERENCES products ON DELETE CASCADE,
    group_id BIGINT NOT NULL
);

-- The offers of each item that has a match id. An item gets one when a second shop sells it, and keeps it.
CREATE TABLE item_offers (
    product       BIGINT NOT NULL,
    offer         BIGINT NOT NULL,
    shop_id       BIGINT NOT NULL,
    group_id      BIGINT NOT NULL, -- the group that holds the item, or one that redirects to it
    match_id      BIGINT NOT NULL, -- the value of its hexadecimal digits
    is_matched    BIGINT NOT NULL, -- 0 while only one shop sells the item
    missing_facts BIGINT NOT NULL, -- bit set of the facts that the offer does not state
    item_facts    TEXT NOT NULL,   -- empty unless the item has one of those facts
    PRIMARY KEY (product, offer)
) {clustered};

CREATE INDEX item_offers_by_match ON item_offers (match_id, product);

CREATE TABLE match_redirects (
    match_id    TEXT PRIMARY KEY,
    merged_into TEXT NOT NULL
) {clustered};

-- The matches of format 12, until the first matching pass has given their ids to items.
CREATE TABLE former_matches (
    product  BIGINT NOT NULL,
    offer    BIGINT NOT NULL,
    match_id TEXT NOT NULL,
    PRIMARY KEY (product, offer)
) {clustered};

CREATE INDEX former_matches_by_match ON former_matches (match_id);

-- The input fingerprint of each shop at the last matching pass.
CREATE TABLE match_shop_fingerprints (
    shop_id     {number key} REFERENCES shops ON DELETE CASCADE,
    fingerprint BIGINT NOT NULL
);

-- The operator's joins and splits, each stored in both directions.
CREATE TABLE match_overrides (
    product       BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    offer         BIGINT NOT NULL,
    other_product BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    other_offer   BIGINT NOT NULL,
    is_same       BIGINT NOT NULL,
    PRIMARY KEY (product, offer, other_product, other_offer)
) {clustered};

CREATE INDEX match_overrides_by_other ON match_overrides (other_product);

-- The next crawl of each shop, and the rate limit group that it used last. A shop that is not to be crawled has no row.
CREATE TABLE scheduled_crawls (
    shop             TEXT PRIMARY KEY REFERENCES shops (name) ON DELETE CASCADE,
    due_at           BIGINT NOT NULL,
    rate_limit_group TEXT NOT NULL
) {clustered};

CREATE INDEX scheduled_crawls_by_time ON scheduled_crawls (due_at, rate_limit_group);

-- The hash covers the cookie and the password, so a new password ends every session.
CREATE TABLE operator_sessions (
    hash       TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
) {clustered};

-- Subdomains that a later proof of their own excluded from the opt-out of their registrable domain.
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

-- The number of verification attempts that visitors triggered for a site in the current window.
CREATE TABLE site_quotas (
    site       TEXT NOT NULL,
    purpose    TEXT NOT NULL,
    used_count BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (site, purpose)
) {clustered};

-- An organization outlives its members, so its content survives a new proof. Data that must end with a new proof,
-- such as an email address, references a member instead.
CREATE TABLE organizations (
    domain       TEXT PRIMARY KEY,
    origin       TEXT NOT NULL,
    claimed_at   BIGINT NOT NULL,
    opted_out_at BIGINT NOT NULL DEFAULT 0,
    description  TEXT NOT NULL DEFAULT '',
    feed_url     TEXT NOT NULL DEFAULT ''
) {clustered};

CREATE TABLE members (
    id         {id},
    domain     TEXT NOT NULL REFERENCES organizations ON DELETE CASCADE,
    name       TEXT NOT NULL,
    is_manager BIGINT NOT NULL,
    joined_at  BIGINT NOT NULL
);

CREATE INDEX members_by_domain ON members (domain);

CREATE TABLE member_tokens (
    id         {id},
    member_id  BIGINT NOT NULL REFERENCES members ON DELETE CASCADE,
    hash       TEXT NOT NULL UNIQUE,
    label      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX member_tokens_by_member ON member_tokens (member_id);

-- A browser session ends with the token that created it.
CREATE TABLE member_sessions (
    hash       TEXT PRIMARY KEY,
    token_id   BIGINT NOT NULL REFERENCES member_tokens ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
) {clustered};

CREATE INDEX member_sessions_by_token ON member_sessions (token_id);

CREATE TABLE invitations (
    id         {id},
    invited_by BIGINT NOT NULL REFERENCES members ON DELETE CASCADE,
    hash       TEXT NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE INDEX invitations_by_member ON invitations (invited_by);

-- The id is a hash of the message key and the destination. A row in a final state has no recipient or content,
-- and is kept so that its key is not sent again.
CREATE TABLE outbox (
    id            TEXT PRIMARY KEY,
    channel       TEXT NOT NULL, -- empty for an email to the recipient
    recipient     TEXT NOT NULL,
    topic         TEXT NOT NULL,
    content       TEXT NOT NULL,
    state         TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    due_at        BIGINT NOT NULL, -- next attempt; while sending, the sender's timeout; in a final state, the end
    expires_at    BIGINT NOT NULL,
    error_message TEXT NOT NULL DEFAULT ''
);

CREATE INDEX outbox_by_state ON outbox (state, channel, due_at);

-- The notification channels that were added by a command.
CREATE TABLE channels (
    name     TEXT PRIMARY KEY,
    settings TEXT NOT NULL
);

-- The crawl up to which a shop's changes were converted to events, and whether any crawl until then was complete.
CREATE TABLE alert_checkpoints (
    shop_id              BIGINT PRIMARY KEY REFERENCES shops ON DELETE CASCADE,
    processed_until      BIGINT NOT NULL,
    is_complete          BIGINT NOT NULL,
    unconfirmed_products {bytes} -- bitmap of the products whose implausible price may still be confirmed
);

CREATE TABLE alert_events (
    id         {id},
    product    BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    variant    TEXT NOT NULL,
    kinds      BIGINT NOT NULL,
    price      BIGINT NOT NULL,
    currency   TEXT NOT NULL,
    prior_low  BIGINT,
    seen_at    BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    matched    BIGINT NOT NULL DEFAULT 0,
    market     TEXT NOT NULL DEFAULT '',
    strike_id  BIGINT NOT NULL DEFAULT 0 -- of the active history strike that hides the event, or 0
);

CREATE INDEX alert_events_by_product ON alert_events (product);
CREATE INDEX alert_events_by_time ON alert_events (created_at, id);
CREATE INDEX alert_events_unmatched ON alert_events (id) WHERE matched = 0;

-- Email addresses with a confirmed watch. A row is pruned after its last watch.
CREATE TABLE subscribers (
    email     TEXT PRIMARY KEY,
    token     TEXT NOT NULL UNIQUE,
    mailed_at BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE watches (
    id             TEXT PRIMARY KEY,
    email          TEXT NOT NULL, -- empty for the operator's watches
    subject        TEXT NOT NULL, -- the key by which events find the watch
    settings       TEXT NOT NULL,
    confirmed      BIGINT NOT NULL,
    expires_at     BIGINT NOT NULL, -- 0 for never
    last_digest_at BIGINT NOT NULL,
    is_item        BIGINT NOT NULL DEFAULT 0 -- it watches an item in any shop
);

CREATE INDEX watches_by_subject ON watches (subject, last_digest_at);
CREATE INDEX watches_by_email ON watches (email);

-- Events that are pending for a subscriber's next email.
CREATE TABLE watch_hits (
    watch_id TEXT NOT NULL REFERENCES watches ON DELETE CASCADE,
    event_id BIGINT NOT NULL REFERENCES alert_events ON DELETE CASCADE,
    PRIMARY KEY (watch_id, event_id)
) {clustered};

CREATE INDEX watch_hits_by_event ON watch_hits (event_id);

-- Unanswered confirmation emails of a mailbox, or its request to receive none.
CREATE TABLE confirmation_requests (
    mailbox_hash TEXT NOT NULL,
    blocked      BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL
);

CREATE INDEX confirmation_requests_by_mailbox ON confirmation_requests (mailbox_hash);
CREATE INDEX confirmation_requests_by_time ON confirmation_requests (created_at);

-- Every name that was imported, so that none is imported twice. due_at is 0 if no visit is scheduled.
-- rate_limit_group is the group that a due domain waits for, or empty.
CREATE TABLE domains (
    name                TEXT PRIMARY KEY,
    source              TEXT NOT NULL,
    seen_at             BIGINT NOT NULL,
    registered_at       BIGINT NOT NULL,
    registration_source TEXT NOT NULL,
    due_at              BIGINT NOT NULL,
    is_revisit          BIGINT NOT NULL DEFAULT 0,
    rate_limit_group    TEXT NOT NULL DEFAULT ''
) {clustered};

CREATE INDEX domains_due ON domains (rate_limit_group, is_revisit, due_at) WHERE due_at > 0;

CREATE TABLE domain_sources (
    name     TEXT PRIMARY KEY,
    position BIGINT NOT NULL
) {clustered};

-- shop_seen_at is 0 unless the domain is or was a shop. is_linked marks a domain that may be in a cluster.
CREATE TABLE assessments (
    domain            TEXT PRIMARY KEY REFERENCES domains,
    kind              TEXT NOT NULL,
    first_assessed_at BIGINT NOT NULL,
    visited_at        BIGINT NOT NULL,
    warning_count     BIGINT NOT NULL DEFAULT 0,
    reviewed          BIGINT NOT NULL DEFAULT 0,
    note              TEXT NOT NULL DEFAULT '',
    search_text       TEXT NOT NULL,
    fingerprint       TEXT NOT NULL,
    findings          TEXT NOT NULL,
    shop_seen_at      BIGINT NOT NULL DEFAULT 0,
    is_linked         BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX assessments_for_review ON assessments (kind, warning_count, first_assessed_at, domain);
CREATE INDEX assessments_by_time ON assessments (visited_at);
CREATE INDEX assessments_of_shops ON assessments (warning_count, first_assessed_at, domain, reviewed) WHERE shop_seen_at > 0;
CREATE INDEX linked_assessments ON assessments (first_assessed_at, domain) WHERE is_linked = 1;

-- Values that sites can share, such as a VAT ID or an IP address. ended_at is 0 while the site shows the value.
-- fingerprint is that of the home page when an indicator of its text ended.
CREATE TABLE domain_indicators (
    domain        TEXT NOT NULL REFERENCES assessments ON DELETE CASCADE,
    kind          TEXT NOT NULL,
    value         TEXT NOT NULL,
    first_seen_at BIGINT NOT NULL,
    ended_at      BIGINT NOT NULL DEFAULT 0,
    fingerprint   TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (domain, kind, value)
) {clustered};

CREATE INDEX domain_indicators_by_value ON domain_indicators (value, kind, ended_at, first_seen_at);
CREATE INDEX domain_indicators_ended ON domain_indicators (ended_at) WHERE ended_at > 0;

CREATE TABLE domain_changes (
    domain     TEXT NOT NULL REFERENCES assessments ON DELETE CASCADE,
    changed_at BIGINT NOT NULL,
    field      TEXT NOT NULL,
    old_value  TEXT NOT NULL,
    new_value  TEXT NOT NULL,
    PRIMARY KEY (domain, changed_at, field)
) {clustered};

CREATE INDEX domain_changes_by_time ON domain_changes (changed_at);

-- The active signals, for filters and the warnings feed. Their evidence is derived from the findings on display.
CREATE TABLE domain_signals (
    domain     TEXT NOT NULL REFERENCES assessments ON DELETE CASCADE,
    signal     TEXT NOT NULL,
    is_warning BIGINT NOT NULL,
    raised_at  BIGINT NOT NULL,
    PRIMARY KEY (domain, signal)
) {clustered};

CREATE INDEX domain_warnings_by_time ON domain_signals (raised_at) WHERE is_warning = 1;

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

CREATE TABLE owner_responses (
    domain       TEXT PRIMARY KEY REFERENCES assessments ON DELETE CASCADE,
    response     TEXT NOT NULL,
    responded_at BIGINT NOT NULL
);

CREATE TABLE watch_words (
    word TEXT PRIMARY KEY
) {clustered};

-- Hashes of erased email addresses and phone numbers, so that no visit stores them again.
CREATE TABLE suppressed_indicators (
    hash TEXT PRIMARY KEY
) {clustered};

-- A check is in progress until ended_at is set. It then has a report or a refusal reason.
CREATE TABLE checks (
    id                   TEXT PRIMARY KEY,
    domain               TEXT NOT NULL,
    port                 TEXT NOT NULL,
    site                 TEXT NOT NULL,
    start_url            TEXT NOT NULL,
    requested_at         BIGINT NOT NULL,
    current_step         TEXT NOT NULL DEFAULT '',
    completed_step_count BIGINT NOT NULL DEFAULT 0,
    ended_at             BIGINT NOT NULL DEFAULT 0,
    report               TEXT NOT NULL DEFAULT '',
    saved_state          TEXT NOT NULL DEFAULT '',
    refusal_reason       TEXT NOT NULL DEFAULT ''
);

CREATE INDEX checks_by_domain ON checks (domain, ended_at);
CREATE INDEX checks_by_site ON checks (site, requested_at);
CREATE INDEX checks_by_time ON checks (requested_at);

-- The periodic check of each organization. An organization without a row is due.
CREATE TABLE check_watches (
    domain TEXT PRIMARY KEY REFERENCES organizations ON DELETE CASCADE,
    due_at BIGINT NOT NULL,
    state  TEXT NOT NULL
);

-- The secret is in the link of every email, and can only confirm or cancel this subscription.
CREATE TABLE check_subscriptions (
    member_id BIGINT PRIMARY KEY REFERENCES members ON DELETE CASCADE,
    email     TEXT NOT NULL,
    secret    TEXT NOT NULL UNIQUE,
    confirmed BIGINT NOT NULL,
    language  TEXT NOT NULL DEFAULT 'en',
    scope     TEXT NOT NULL DEFAULT '' -- of the site that its emails link to
);

-- The latest profile crawl of each organization. It is running while it has not ended and its lease is held.
CREATE TABLE profile_crawls (
    domain         TEXT PRIMARY KEY REFERENCES organizations ON DELETE CASCADE,
    requested_at   BIGINT NOT NULL,
    active_at      BIGINT NOT NULL,
    ended          BIGINT NOT NULL,
    page_count     BIGINT NOT NULL,
    request_count  BIGINT NOT NULL,
    failure_reason TEXT NOT NULL
) {clustered};

-- A rejected entry keeps only its fingerprint, which prevents it from being suggested again.
CREATE TABLE profile_entries (
    id          {id},
    domain      TEXT NOT NULL REFERENCES organizations ON DELETE CASCADE,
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

-- When each product's page and image are due again, and the URLs that were fetched last.
CREATE TABLE detail_crawl_states (
    product      {number key} REFERENCES products ON DELETE CASCADE,
    page_due_at  BIGINT NOT NULL,
    image_due_at BIGINT NOT NULL,
    image_url    TEXT NOT NULL,
    label_url    TEXT NOT NULL,
    revalidation TEXT NOT NULL DEFAULT '{}'
);

-- Products that are in the shop's product list, but whose page requires a password.
CREATE TABLE withheld_products (
    product {number key} REFERENCES products ON DELETE CASCADE,
    shop_id BIGINT NOT NULL
);

CREATE INDEX withheld_products_by_shop ON withheld_products (shop_id);

CREATE TABLE thumbnails (
    hash    TEXT PRIMARY KEY,
    content {bytes} NOT NULL
);

CREATE TABLE product_thumbnails (
    product {number key} REFERENCES products ON DELETE CASCADE,
    hash    TEXT NOT NULL REFERENCES thumbnails
);

CREATE INDEX product_thumbnails_by_hash ON product_thumbnails (hash);

CREATE TABLE review_entries (
    id         {id},
    product    BIGINT NOT NULL REFERENCES products ON DELETE CASCADE,
    offer      BIGINT NOT NULL, -- -1 for the whole product
    kind       TEXT NOT NULL,
    value      TEXT NOT NULL,
    reason     TEXT NOT NULL,
    evidence   TEXT NOT NULL,
    status     TEXT NOT NULL DEFAULT 'open',
    created_at BIGINT NOT NULL,
    shop_id    BIGINT NOT NULL DEFAULT 0, -- of the product, so that filters and counts read only an index
    priority   BIGINT NOT NULL DEFAULT 1000
);

CREATE UNIQUE INDEX review_entries_by_key ON review_entries (product, offer, kind, value);
CREATE INDEX review_entries_by_priority ON review_entries (priority, id, kind, shop_id) WHERE status = 'open';
CREATE INDEX review_entries_by_kind ON review_entries (kind, shop_id) WHERE status = 'open';

-- The prices of one item or category in one currency, against which outliers are found.
CREATE TABLE price_histograms (
    peer_group {number key},
    buckets    {bytes} NOT NULL
);

-- It has no foreign key, because the samples of a deleted product must still be removed from price_histograms.
CREATE TABLE validation_states (
    product    {number key},
    samples    {bytes} NOT NULL,
    is_suspect BIGINT NOT NULL,
    shop_id    BIGINT NOT NULL,
    recheck_at BIGINT NOT NULL
);

CREATE INDEX validation_states_to_recheck ON validation_states (shop_id, recheck_at) WHERE recheck_at > 0;

-- Clicks from a site's pages to a shop. collection is empty for the site that shows all shops, and day is a midnight in UTC.
CREATE TABLE shop_clicks (
    shop_id     BIGINT NOT NULL REFERENCES shops ON DELETE CASCADE,
    day         BIGINT NOT NULL,
    collection  TEXT NOT NULL,
    click_count BIGINT NOT NULL,
    PRIMARY KEY (shop_id, day, collection)
) {clustered};

-- The coupons that a command or a shop's member added. Those of the configuration file are not stored.
CREATE TABLE coupons (
    id              {id},
    shop            TEXT NOT NULL REFERENCES shops (name) ON DELETE CASCADE,
    source          TEXT NOT NULL,
    code            TEXT NOT NULL,
    percent         BIGINT NOT NULL,
    amount          BIGINT,
    min_order_value BIGINT,
    currency        TEXT NOT NULL,
    market          TEXT NOT NULL,
    condition_text  TEXT NOT NULL,
    end_date        BIGINT NOT NULL -- the start of the last valid day
);

CREATE INDEX coupons_by_shop ON coupons (shop);

-- What an alert last found. It has no foreign key, because an alert of the configuration file has no row in watches.
CREATE TABLE watch_states (
    watch_id       TEXT PRIMARY KEY,
    revision       BIGINT NOT NULL,
    match_id       TEXT NOT NULL,
    product        BIGINT NOT NULL,
    lowest_price   BIGINT,
    notified_price BIGINT,
    notified_at    BIGINT NOT NULL
) {clustered};

CREATE INDEX watches_of_items ON watches (is_item) WHERE is_item = 1;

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
