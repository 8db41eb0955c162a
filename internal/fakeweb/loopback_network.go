package fakeweb

import (
	"context"
	"fmt"
	"net"
	"net/netip"
)

// maxDNSListenAttempts limits the search for a port that is free for both TCP and UDP.
const maxDNSListenAttempts = 20

// loopbackNetwork is a network of loopback sockets, on ports that the operating system assigns.
type loopbackNetwork struct {
	// reservedConns holds both ends of a connection. Its server port has no listener and is not reassigned while it is open.
	reservedConns [2]net.Conn
}

func newLoopbackNetwork() (*loopbackNetwork, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()

	clientConn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return nil, err
	}

	serverConn, err := listener.Accept()
	if err != nil {
		_ = clientConn.Close()
		return nil, err
	}

	return &loopbackNetwork{reservedConns: [2]net.Conn{clientConn, serverConn}}, nil
}

func (l *loopbackNetwork) listen(address netip.AddrPort) (net.Listener, error) {
	if !address.Addr().IsLoopback() {
		return nil, fmt.Errorf("listen on %s: non-loopback addresses require NewInMemory", address.Addr())
	}

	return net.Listen("tcp", netip.AddrPortFrom(address.Addr(), 0).String())
}

// listenDNS tries several ports, because a port that is free for TCP may be in use for UDP.
func (l *loopbackNetwork) listenDNS() (net.Listener, net.PacketConn, error) {
	var lastErr error
	for range maxDNSListenAttempts {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, nil, err
		}

		packetConn, err := net.ListenPacket("udp", listener.Addr().String())
		if err == nil {
			return listener, packetConn, nil
		}

		lastErr = err
		_ = listener.Close()
	}

	return nil, nil, lastErr
}

func (l *loopbackNetwork) dial(ctx context.Context, protocol string, address netip.AddrPort) (net.Conn, error) {
	if !address.Addr().IsLoopback() {
		return nil, newConnectionRefusedError(address)
	}

	return new(net.Dialer).DialContext(ctx, protocol, address.String())
}

func (l *loopbackNetwork) allocateIP() netip.Addr { return netip.AddrFrom4([4]byte{127, 0, 0, 1}) }

func (l *loopbackNetwork) closedPort() int {
	serverAddress := l.reservedConns[1].LocalAddr().(*net.TCPAddr)
	return serverAddress.Port
}

func (l *loopbackNetwork) close() {
	for _, connection := range l.reservedConns {
		_ = connection.Close()
	}
}
