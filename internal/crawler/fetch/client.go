// Package fetch is the HTTP client for all requests to third-party sites. It enforces the crawl policy on every
// redirect hop, across all processes that share a database. P1 to P12 refer to the rules in docs/promises.md.
package fetch

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/shopwren/shopwren/internal/crawler/botauth"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// DefaultBotName is the product token in the User-Agent unless the operator configures another.
const DefaultBotName = "Shopwren"

// DialFunc opens a connection to an IP address and port.
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// Options configure the identity and network access of a Client. Only Policy is required.
type Options struct {
	Policy          policy.CrawlPolicy
	BotName         string
	Version         string
	PublicURL       string
	ContactEmail    string // if empty, requests to public IPs are refused
	SignatureFormat botauth.AgentFormat
	DisableSigning  bool
	AllowedNetworks []netip.Prefix      // non-public ranges that may be dialed, on any port
	ResolverAddress string              // HOST:PORT of the DNS server for every lookup; defaults to the system's
	SpoolDirectory  string              // for large bodies in transfer; defaults to the system's temporary directory
	LargeBudget     *semaphore.Weighted // replaces membudget.Large, for a client that simulates a separate process

	// These connect the client to a fake web.
	RootCAs *x509.CertPool
	MapPort func(host string, port int) int // returns the real port behind a host's port 443 or 80
	Dial    DialFunc                        // also used for the DNS server
}

// Client opens sessions, and is safe for concurrent use. A process needs exactly one, because it holds the wait queues
// and the memory budgets.
type Client struct {
	store             Store
	optOuts           OptOutStore
	clock             Clock
	throttleSignals   throttleSignals
	estimateTreeBytes func(body []byte, contentType string) int64

	options        Options
	signatureAgent botauth.Agent
	resolver       *Resolver
	cachedKeys     atomic.Pointer[KeySet]
	queues         waitQueues
	allocator      *bodyAllocator
}

var (
	botNamePattern      = regexp.MustCompile(`^[A-Za-z][A-Za-z_-]*$`) // RFC 9309, section 2.2.1
	contactEmailPattern = regexp.MustCompile(`^[^\x00-\x20\x7f@();<>]+@[^\x00-\x20\x7f@();<>]+$`)
)

// NewClient validates options and returns a client. It uses neither the network nor the database.
func NewClient(dependencies Dependencies, options Options) (*Client, error) {
	options.BotName = cmp.Or(options.BotName, DefaultBotName)
	options.Version = cmp.Or(options.Version, "0")
	options.PublicURL = strings.TrimRight(options.PublicURL, "/")

	if options.Dial == nil {
		options.Dial = new(net.Dialer).DialContext
	}

	if err := options.validate(); err != nil {
		return nil, err
	}

	signatureAgent, err := botauth.NewAgent(options.PublicURL, options.SignatureFormat)
	if err != nil {
		return nil, err
	}

	return &Client{
		store:             dependencies.Store,
		optOuts:           dependencies.OptOuts,
		clock:             dependencies.Clock,
		throttleSignals:   dependencies.ThrottleSignals,
		estimateTreeBytes: dependencies.EstimateTreeBytes,

		options:        options,
		signatureAgent: signatureAgent,
		resolver:       &Resolver{server: options.ResolverAddress, dial: options.Dial},
		allocator:      newBodyAllocator(options.SpoolDirectory, options.LargeBudget),
	}, nil
}

func (o Options) validate() error {
	if !botNamePattern.MatchString(o.BotName) {
		return fmt.Errorf("invalid bot name %q: a robots.txt product token allows only letters, - and _", o.BotName)
	}

	if o.ContactEmail != "" && !contactEmailPattern.MatchString(o.ContactEmail) {
		return fmt.Errorf("invalid contact %q: expected an email address such as crawler@example.org", o.ContactEmail)
	}

	if o.ResolverAddress != "" {
		if _, _, err := net.SplitHostPort(o.ResolverAddress); err != nil {
			return fmt.Errorf("invalid resolver %q: expected HOST:PORT, such as 127.0.0.1:53", o.ResolverAddress)
		}
	}

	if o.Policy.GroupRequestsPerSecond <= 0 {
		return fmt.Errorf("invalid rate limit of %v requests per second per group: must be above 0", o.Policy.GroupRequestsPerSecond)
	}

	return nil
}

// Policy returns the crawl policy that the client enforces.
func (c *Client) Policy() policy.CrawlPolicy { return c.options.Policy }

// IsSigning reports whether requests are signed. Without a public URL no site could find the key (P3).
func (c *Client) IsSigning() bool { return c.options.PublicURL != "" && !c.options.DisableSigning }

// BotName returns the product token used in the User-Agent and matched in robots.txt.
func (c *Client) BotName() string { return c.options.BotName }

// Resolver returns the DNS resolver that the client uses.
func (c *Client) Resolver() *Resolver { return c.resolver }

// UserAgent returns the User-Agent header of job's requests.
func (c *Client) UserAgent(job policy.Job) string {
	infoURL := "mailto:" + c.options.ContactEmail
	if c.options.PublicURL != "" {
		infoURL = c.options.PublicURL + "/bot"
	}

	return fmt.Sprintf("Mozilla/5.0 (compatible; %s/%s; +%s)", job.Token(c.options.BotName), c.options.Version, infoURL)
}
