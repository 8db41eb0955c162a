package server

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
)

// fakeConn is a connection that supports only RemoteAddr and Close.
type fakeConn struct {
	net.Conn
	remoteIP netip.Addr
	closed   bool
}

func (c *fakeConn) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(c.remoteIP, 1))
}

func (c *fakeConn) Close() error {
	c.closed = true
	return nil
}

func TestConnectionEvictionOrder(t *testing.T) {
	const clientA, clientB, proxy = "192.0.2.1", "192.0.2.2", "198.51.100.1"

	// Each key lists the remote IPs in order of arrival; a star marks an active connection. Each value lists the indexes
	// of the evicted connections. The limits are 2 per client and 4 in total.
	for arrivals, expected := range map[string][]int{
		clientB + " " + clientA + " " + clientA + " " + clientA:    {1},
		clientB + " *" + clientA + " *" + clientA + " " + clientA:  {3},
		"2001:db8::1 2001:db8::2 2001:db8::3":                      {0},
		"2001:db8::1 2001:db8::2 2001:db8:0:1::3":                  nil,
		strings.Repeat(proxy+" ", 4):                               nil,
		strings.Repeat("172.17.0.1 ", 4):                           nil,
		"*" + clientA + strings.Repeat(" "+proxy, 4):               {1},
		strings.Repeat("*"+proxy+" ", 4) + clientA + " " + clientB: {4, 5},
	} {
		limiter := newConnectionLimiter([]netip.Prefix{netip.MustParsePrefix(proxy + "/32")})
		limiter.maxTotal = 4
		limiter.maxPerClient = 2

		var connections []*fakeConn
		for text := range strings.FieldsSeq(arrivals) {
			remoteIP, isActive := strings.CutPrefix(text, "*")
			conn := &fakeConn{remoteIP: netip.MustParseAddr(remoteIP)}
			connections = append(connections, conn)
			limiter.trackState(conn, http.StateNew)

			if isActive {
				limiter.trackState(conn, http.StateActive)
			}
		}

		var closed []int
		for i, conn := range connections {
			limiter.trackState(conn, http.StateClosed)
			if conn.closed {
				closed = append(closed, i)
			}
		}

		entryCount := len(limiter.openConnections) + len(limiter.countByClient) + limiter.idleQueue.Len()
		if !slices.Equal(closed, expected) || entryCount > 0 {
			t.Errorf("%s: evicted %v, expected %v; %d entries leaked", arrivals, closed, expected, entryCount)
		}
	}
}

func TestIdleConnectionsDoNotBlockNewClients(t *testing.T) {
	listener, err := Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}

	serveHTTP := NewServeFunc(nil)
	go serveHTTP(t.Context(), listener, http.NotFoundHandler(), slog.New(slog.DiscardHandler)) //nolint:errcheck // It ends with the test.

	dial := func() net.Conn {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })

		return conn
	}

	sendRequest := func(conn net.Conn, header string) int {
		fmt.Fprintf(conn, "GET / HTTP/1.1\r\nHost: a.test\r\nX-Filler: %s\r\n\r\n", header)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()

		return response.StatusCode
	}

	status := sendRequest(dial(), strings.Repeat("x", 70<<10))
	if status != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("oversized headers: got status %d, expected 431", status)
	}

	first := dial()
	sendRequest(first, "") // after a request, the two-minute idle timeout applies instead of the header timeout

	for range 2 * maxConnections {
		dial()
	}

	status = sendRequest(dial(), "")
	if status != http.StatusNotFound {
		t.Errorf("new client: got status %d, expected 404", status)
	}

	_ = first.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(first); err != nil {
		t.Errorf("the longest idle connection is still open: %v", err)
	}
}
