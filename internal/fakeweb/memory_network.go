package fakeweb

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"
	"syscall"
)

// memoryNetwork is a network without sockets. All its connections are streams, even those dialed as "udp": both Go's
// resolver and miekg/dns select the message framing by the type of the connection.
type memoryNetwork struct {
	mu        sync.Mutex
	listeners map[netip.AddrPort]*memoryListener
	lastIP    netip.Addr
}

func newMemoryNetwork() *memoryNetwork {
	return &memoryNetwork{
		listeners: map[netip.AddrPort]*memoryListener{},
		lastIP:    netip.MustParseAddr("127.64.0.0"),
	}
}

func (m *memoryNetwork) listen(address netip.AddrPort) (net.Listener, error) {
	m.mu.Lock()
	defer m.mu.Unlock()

	if m.listeners[address] != nil {
		return nil, fmt.Errorf("listen on %s: address already in use", address)
	}

	m.listeners[address] = &memoryListener{
		address:  net.TCPAddrFromAddrPort(address),
		incoming: make(chan net.Conn),
		closed:   make(chan struct{}),
	}

	return m.listeners[address], nil
}

func (m *memoryNetwork) listenDNS() (net.Listener, net.PacketConn, error) {
	listener, err := m.listen(netip.MustParseAddrPort("127.0.0.1:5353"))
	return listener, nil, err
}

func (m *memoryNetwork) dial(ctx context.Context, _ string, address netip.AddrPort) (net.Conn, error) {
	m.mu.Lock()
	listener := m.listeners[address]
	m.mu.Unlock()

	if listener == nil {
		return nil, newConnectionRefusedError(address)
	}

	clientAddress := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 49152}
	clientConn, serverConn := newMemoryConnPair(clientAddress, listener.address)

	select {
	case listener.incoming <- serverConn:
		return clientConn, nil
	case <-listener.closed:
		return nil, newConnectionRefusedError(address)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (m *memoryNetwork) allocateIP() netip.Addr {
	m.mu.Lock()
	defer m.mu.Unlock()

	m.lastIP = m.lastIP.Next()
	return m.lastIP
}

func (m *memoryNetwork) closedPort() int { return 1 }

func (m *memoryNetwork) close() {}

// newConnectionRefusedError returns the error that dialing a closed port of a real socket returns.
func newConnectionRefusedError(address netip.AddrPort) error {
	return &net.OpError{
		Op: "dial", Net: "tcp", Addr: net.TCPAddrFromAddrPort(address),
		Err: os.NewSyscallError("connect", syscall.ECONNREFUSED),
	}
}

type memoryListener struct {
	address   net.Addr
	incoming  chan net.Conn
	closed    chan struct{}
	closeOnce sync.Once
}

func (l *memoryListener) Accept() (net.Conn, error) {
	select {
	case connection := <-l.incoming:
		return connection, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *memoryListener) Close() error {
	l.closeOnce.Do(func() { close(l.closed) })
	return nil
}

func (l *memoryListener) Addr() net.Addr { return l.address }
