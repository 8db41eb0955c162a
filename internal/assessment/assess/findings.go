package assess

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// State is the outcome of the last assessment session.
type State string

// The states of a domain.
const (
	StateRead        State = "read"
	StateMoved       State = "moved"       // redirects to another domain
	StateUnresolved  State = "unresolved"  // has no public IP address
	StateUnreachable State = "unreachable" // returned no home page
	StateBlocked     State = "blocked"     // by robots.txt, a bot challenge or a status such as 403
	StatePostponed   State = "postponed"   // throttled the crawler, or its redirects exhausted the request quota
	StateOptedOut    State = "opted_out"
)

// KindUnknown is the kind of a domain whose home page has never been read, or shows its content only with scripts.
const KindUnknown = string(homepage.KindUnknown)

// Findings accumulate the results of a domain's sessions. A part that the last session could not fetch keeps its
// previous value and timestamp. The JSON encoding is a stored format.
type Findings struct {
	State          State     `json:"state"`
	Reason         string    `json:"reason,omitzero"`
	RequestCount   int       `json:"requests,omitzero"`
	VisitedAt      time.Time `json:"visited_at"`
	FirstVisitedAt time.Time `json:"first_at"`
	// PhaseStartedAt is when the domain was first observed in its current phase, shop or non-shop.
	// It is zero until a request has been sent to the domain.
	PhaseStartedAt  time.Time `json:"since,omitzero"`
	OpeningObserved bool      `json:"opened,omitzero"` // it was observed as a non-shop before it became a shop

	Origin  string `json:"origin,omitzero"`   // as specified by the operator
	HomeURL string `json:"home_url,omitzero"` // after redirects
	MovedTo string `json:"moved_to,omitzero"` // the origin of a cross-domain redirect

	Home   homepage.Facts `json:"home,omitzero"`
	Title  string         `json:"title,omitzero"`
	ReadAt time.Time      `json:"read_at,omitzero"`

	HomeResponse   ResponseDigest `json:"home_response,omitzero"`
	NoticeResponse ResponseDigest `json:"notice_response,omitzero"` // the source of Notice.Details
	// UnchangedSince is the first visit since the last snapshot. It is zero without shop evidence, and in earlier formats.
	UnchangedSince time.Time `json:"unchanged_since,omitzero"`

	Notice        Notice     `json:"notice,omitzero"`
	Favicon       Favicon    `json:"favicon,omitzero"`
	IPs           []string   `json:"addresses,omitzero"`
	NameServers   []string   `json:"name_servers,omitzero"`
	VIES          VIESResult `json:"vies,omitzero"`
	RDAPQueriedAt time.Time  `json:"rdap_asked_at,omitzero"`
	// EmptyNoticeLinks maps each candidate page that held no legal notice to the time of its last fetch.
	EmptyNoticeLinks map[string]time.Time `json:"empty_notice_links,omitempty"`
	// JoinedCollections keeps a join rule from adding a shop again after the operator removed it.
	JoinedCollections []string `json:"joined,omitzero"`
}

// NoticeState is the outcome of the last search for the legal notice.
type NoticeState string

// The states of a legal notice.
const (
	NoticeFound      NoticeState = "found"
	NoticeNotFound   NoticeState = "not_found"
	NoticeUnreadable NoticeState = "unreadable" // the page exists, but no detail could be extracted
	NoticeOffSite    NoticeState = "elsewhere"  // on another site, whose identity is not attributed to this one
	NoticeNotChecked NoticeState = "not_checked"
)

// Notice holds the outcome of the last search for a legal notice, and the most recently extracted details.
type Notice struct {
	State       NoticeState         `json:"state"`
	Reason      string              `json:"reason,omitzero"`
	CheckedAt   time.Time           `json:"checked_at"`
	Details     *legalnotice.Notice `json:"details,omitzero"`
	Link        string              `json:"link,omitzero"` // as linked on the home page
	URL         string              `json:"url,omitzero"`  // after redirects
	ReadAt      time.Time           `json:"read_at,omitzero"`
	PendingPage noticeCandidate     `json:"unreached,omitzero"` // fetched first in the next session
}

// Favicon is a site's icon.
type Favicon struct {
	URL    string    `json:"url,omitzero"`
	Hash   string    `json:"hash,omitzero"` // SHA-256; empty if the site has no icon
	ReadAt time.Time `json:"read_at,omitzero"`
	Reason string    `json:"reason,omitzero"` // why it was not fetched
}

// IsShop reports whether the most recently fetched home page was a shop's.
func (f *Findings) IsShop() bool { return f.Home.IsShop() }

// Kind returns one of the values of ListKinds.
func (f *Findings) Kind() string {
	if f.MovedTo != "" {
		return string(StateMoved)
	}

	return cmp.Or(string(f.Home.Kind), KindUnknown)
}

// isOffline reports whether the last visit got no response, or an error.
func (f *Findings) isOffline() bool {
	return f.State == StateUnresolved || f.State == StateUnreachable
}

// wasKindObserved reports whether a later kind counts as a change: the domain had a known kind, or did not resolve.
func (f *Findings) wasKindObserved() bool {
	return f.Kind() != KindUnknown || f.State == StateUnresolved
}

// ListKinds returns all kinds of domain.
func ListKinds() []string {
	return []string{string(homepage.KindShop), string(homepage.KindParked), string(homepage.KindOther), string(StateMoved), KindUnknown}
}

// noticeDetails returns the details of the legal notice, which are empty but not nil if there are none.
func (f *Findings) noticeDetails() *legalnotice.Notice {
	if f.Notice.Details == nil {
		return new(legalnotice.Notice)
	}

	return f.Notice.Details
}

func (f *Findings) encodeJSON() (string, error) {
	encoded, err := json.Marshal(f)
	if err != nil {
		return "", fmt.Errorf("encode findings: %w", err)
	}

	return string(encoded), nil
}

// loadAssessment returns db.ErrNotFound for an unknown domain, and empty findings for one that has not been assessed.
func (a *Assessor) loadAssessment(ctx context.Context, name string) (assessmentstore.Assessment, Findings, error) {
	assessment, err := a.store.GetAssessment(ctx, name)
	if errors.Is(err, db.ErrNotFound) {
		domain, err := a.store.GetDomain(ctx, name)
		return assessmentstore.Assessment{Domain: domain}, Findings{}, err
	}

	if err != nil {
		return assessmentstore.Assessment{}, Findings{}, err
	}

	findings, err := decodeFindings(name, assessment.Findings)

	return assessment, findings, err
}
