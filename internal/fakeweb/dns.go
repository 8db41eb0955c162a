package fakeweb

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/miekg/dns"
)

const (
	maxCNAMEChainLength = 8
	maxTXTStringBytes   = 255
)

// DNSServer responds like a recursive resolver for which only the configured names exist.
type DNSServer struct {
	address    string
	servers    []*dns.Server
	serveGroup sync.WaitGroup

	mu      sync.Mutex
	entries map[string]*dnsEntry
}

type dnsEntry struct {
	// recordSets holds the queue of record sets for each record type. The last set is never dequeued.
	recordSets    map[uint16][][]dns.RR
	failingTypes  []uint16
	authenticated bool
}

func startDNS(network network) (*DNSServer, error) {
	listener, packetConn, err := network.listenDNS()
	if err != nil {
		return nil, err
	}

	dnsServer := &DNSServer{address: listener.Addr().String(), entries: map[string]*dnsEntry{}}
	dnsServer.servers = []*dns.Server{{Listener: listener}}

	if packetConn != nil {
		dnsServer.servers = append(dnsServer.servers, &dns.Server{PacketConn: packetConn})
	}

	started := make(chan error, 2*len(dnsServer.servers))
	for _, server := range dnsServer.servers {
		server.Handler = dns.HandlerFunc(dnsServer.serveQuery)
		server.NotifyStartedFunc = func() { started <- nil }
		dnsServer.serveGroup.Go(func() { started <- server.ActivateAndServe() })
		startErr := <-started
		err = errors.Join(err, startErr)
	}

	if err != nil {
		dnsServer.close()
		return nil, err
	}

	return dnsServer, nil
}

func (d *DNSServer) close() {
	for _, server := range d.servers {
		_ = server.Shutdown()
	}

	d.serveGroup.Wait()
}

// Addr returns the server's IP address and port, for both UDP and TCP.
func (d *DNSServer) Addr() string { return d.address }

// Set replaces the records of name that have recordType, such as "MX"; without values, it removes them. Values use
// zone file syntax ("10 mail.shop.example."), except for TXT values, which are unquoted text. The name of a PTR record
// may be an IP address. Set panics if a value cannot be parsed.
func (d *DNSServer) Set(name, recordType string, values ...string) {
	d.SetSequence(name, recordType, values)
}

// SetSequence is like [DNSServer.Set], but each query returns the next of valueSets. The last set repeats indefinitely.
func (d *DNSServer) SetSequence(name, recordType string, valueSets ...[]string) {
	if reverseName, err := dns.ReverseAddr(name); err == nil {
		name = reverseName
	}

	recordSets := make([][]dns.RR, len(valueSets))
	for i, values := range valueSets {
		for _, value := range values {
			recordSets[i] = append(recordSets[i], newRecord(dns.CanonicalName(name), recordType, value))
		}
	}

	d.updateEntry(name, func(entry *dnsEntry) { entry.recordSets[dns.StringToType[recordType]] = recordSets })
}

// InjectFailure makes queries for name and one of recordTypes fail with SERVFAIL until [DNSServer.ClearFailures] is
// called. Without recordTypes, queries of all types fail.
func (d *DNSServer) InjectFailure(name string, recordTypes ...string) {
	d.updateEntry(name, func(entry *dnsEntry) {
		if len(recordTypes) == 0 {
			recordTypes = []string{"ANY"}
		}

		for _, recordType := range recordTypes {
			entry.failingTypes = append(entry.failingTypes, dns.StringToType[recordType])
		}
	})
}

// ClearFailures removes the failures that were injected for name.
func (d *DNSServer) ClearFailures(name string) {
	d.updateEntry(name, func(entry *dnsEntry) { entry.failingTypes = nil })
}

// SetAuthenticated sets the AD bit in responses for name if the query has the AD or DO bit (RFC 6840, section 5.8).
func (d *DNSServer) SetAuthenticated(name string) {
	d.updateEntry(name, func(entry *dnsEntry) { entry.authenticated = true })
}

// Remove deletes all records of name, so that queries return NXDOMAIN.
func (d *DNSServer) Remove(name string) {
	d.updateEntry(name, func(entry *dnsEntry) { clear(entry.recordSets) })
}

func (d *DNSServer) updateEntry(name string, apply func(*dnsEntry)) {
	d.mu.Lock()
	defer d.mu.Unlock()

	apply(d.getOrCreateEntry(name))
}

func (d *DNSServer) getOrCreateEntry(name string) *dnsEntry {
	name = dns.CanonicalName(name)
	if d.entries[name] == nil {
		d.entries[name] = &dnsEntry{recordSets: map[uint16][][]dns.RR{}}
	}

	return d.entries[name]
}

func newRecord(name, recordType, value string) dns.RR {
	if recordType != "TXT" {
		return must(dns.NewRR(name + " 0 IN " + recordType + " " + value))
	}

	record := &dns.TXT{Hdr: dns.RR_Header{Name: name, Rrtype: dns.TypeTXT, Class: dns.ClassINET}}
	for chunk := range slices.Chunk([]byte(value), maxTXTStringBytes) {
		record.Txt = append(record.Txt, strings.ReplaceAll(string(chunk), `\`, `\\`))
	}

	return record
}

func (d *DNSServer) serveQuery(w dns.ResponseWriter, query *dns.Msg) {
	reply := new(dns.Msg).SetReply(query)
	reply.RecursionAvailable = true
	d.resolveQuestion(reply, query.Question[0])

	maxUDPSize := dns.MinMsgSize
	acceptsADBit := query.AuthenticatedData

	if edns := query.IsEdns0(); edns != nil {
		maxUDPSize = int(edns.UDPSize())
		acceptsADBit = acceptsADBit || edns.Do()
		reply.SetEdns0(edns.UDPSize(), edns.Do())
	}

	reply.AuthenticatedData = reply.AuthenticatedData && acceptsADBit
	if w.LocalAddr().Network() == "udp" {
		reply.Truncate(maxUDPSize)
	}

	_ = w.WriteMsg(reply)
}

func (d *DNSServer) resolveQuestion(reply *dns.Msg, question dns.Question) {
	d.mu.Lock()
	defer d.mu.Unlock()

	entry := d.getOrCreateEntry(question.Name)
	reply.AuthenticatedData = entry.authenticated

	for range maxCNAMEChainLength {
		if slices.Contains(entry.failingTypes, question.Qtype) || slices.Contains(entry.failingTypes, dns.TypeANY) {
			break
		}

		if len(entry.recordSets) == 0 {
			reply.Rcode = dns.RcodeNameError
			return
		}

		var cnameRecords []dns.RR
		if question.Qtype != dns.TypeCNAME {
			cnameRecords = entry.popRecordSet(dns.TypeCNAME)
		}

		if len(cnameRecords) == 0 {
			reply.Answer = append(reply.Answer, entry.popRecordSet(question.Qtype)...)
			return
		}

		reply.Answer = append(reply.Answer, cnameRecords[0])
		entry = d.getOrCreateEntry(cnameRecords[0].(*dns.CNAME).Target)
	}

	reply.Rcode = dns.RcodeServerFailure
	reply.Answer = nil
	reply.AuthenticatedData = false
}

func (e *dnsEntry) popRecordSet(recordType uint16) []dns.RR {
	recordSets := e.recordSets[recordType]
	if len(recordSets) == 0 {
		return nil
	}

	if len(recordSets) > 1 {
		e.recordSets[recordType] = recordSets[1:]
	}

	return recordSets[0]
}
