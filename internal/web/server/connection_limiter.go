package server

import (
	"container/list"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
)

// A connection uses up to 150 KB while its headers arrive. A browser opens six, and many browsers may share an IP address.
const (
	maxConnections          = 1000
	maxConnectionsPerClient = 100
)

// connectionLimiter caps the number of open connections. At the limit it closes the connection that has been idle longest,
// so that clients that only hold connections open cannot block others. The new connection is closed only if all others are active.
type connectionLimiter struct {
	maxTotal, maxPerClient int
	trustedProxies         []netip.Prefix

	mutex           sync.Mutex
	openConnections map[net.Conn]*connectionState
	countByClient   map[netip.Prefix]int
	idleQueue       list.List // of net.Conn, longest idle first
}

type connectionState struct {
	clientPrefix netip.Prefix
	idleElement  *list.Element // in idleQueue; nil while the connection is active
}

func newConnectionLimiter(proxies []netip.Prefix) *connectionLimiter {
	return &connectionLimiter{
		maxTotal:        maxConnections,
		maxPerClient:    maxConnectionsPerClient,
		trustedProxies:  proxies,
		openConnections: map[net.Conn]*connectionState{},
		countByClient:   map[netip.Prefix]int{},
	}
}

// resolveClientPrefix returns the peer's IPv4 address or IPv6 /64. It returns an invalid prefix for a peer that may be
// a proxy, which is exempt from the per-client limit.
func (c *connectionLimiter) resolveClientPrefix(conn net.Conn) netip.Prefix {
	remote, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
	ip := remote.Addr().Unmap()
	isTrustedProxy := slices.ContainsFunc(c.trustedProxies, func(proxy netip.Prefix) bool { return proxy.Contains(ip) })

	if !ip.IsGlobalUnicast() || ip.IsPrivate() || isTrustedProxy {
		return netip.Prefix{}
	}

	return netip.PrefixFrom(ip, min(ip.BitLen(), 64)).Masked()
}

// trackState implements http.Server.ConnState.
func (c *connectionLimiter) trackState(conn net.Conn, state http.ConnState) {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	switch tracked := c.openConnections[conn]; {
	case state == http.StateNew:
		c.addConnection(conn)
	case tracked == nil: // already evicted
	case state == http.StateIdle:
		c.removeFromIdleQueue(tracked)
		tracked.idleElement = c.idleQueue.PushBack(conn)
	case state == http.StateActive:
		c.removeFromIdleQueue(tracked)
	default:
		c.removeConnection(conn)
	}
}

func (c *connectionLimiter) addConnection(conn net.Conn) {
	client := c.resolveClientPrefix(conn)
	idleElement := c.idleQueue.PushBack(conn)
	c.openConnections[conn] = &connectionState{clientPrefix: client, idleElement: idleElement}
	c.countByClient[client]++

	exceedsClientLimit := client.IsValid() && c.countByClient[client] > c.maxPerClient
	if !exceedsClientLimit && len(c.openConnections) <= c.maxTotal {
		return
	}

	// The loop ends at the latest with the new connection, which is last in the queue.
	for element := c.idleQueue.Front(); ; element = element.Next() {
		idleConn := element.Value.(net.Conn)
		if !exceedsClientLimit || c.openConnections[idleConn].clientPrefix == client {
			c.removeConnection(idleConn)
			forceClose(idleConn)

			return
		}
	}
}

func (c *connectionLimiter) removeFromIdleQueue(tracked *connectionState) {
	if tracked.idleElement != nil {
		c.idleQueue.Remove(tracked.idleElement)
		tracked.idleElement = nil
	}
}

func (c *connectionLimiter) removeConnection(conn net.Conn) {
	tracked := c.openConnections[conn]
	c.removeFromIdleQueue(tracked)
	delete(c.openConnections, conn)

	c.countByClient[tracked.clientPrefix]--
	if c.countByClient[tracked.clientPrefix] == 0 {
		delete(c.countByClient, tracked.clientPrefix)
	}
}

// forceClose closes conn without the TLS close_notify alert, which can block on the client.
func forceClose(conn net.Conn) {
	if tlsConn, ok := conn.(*tls.Conn); ok {
		conn = tlsConn.NetConn()
	}

	_ = conn.Close() // it may be closed already
}
