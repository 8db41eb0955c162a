package fakeweb

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// pipeBufferBytes simulates a socket's buffers. Without a buffer, as in net.Pipe, two TLS peers that write concurrently
// deadlock; without a limit, an infinite response body would exhaust memory.
const pipeBufferBytes = 128 << 10

// A pipe is one direction of an in-memory connection. It blocks only on a sync.Cond, so synctest's clock can advance.
type pipe struct {
	mu             sync.Mutex
	changed        sync.Cond
	buffer         bytes.Buffer
	reader, writer pipeEnd
}

type pipeEnd struct {
	closed        bool
	deadline      time.Time
	deadlineTimer *time.Timer
}

func newPipe() *pipe {
	p := &pipe{}
	p.changed.L = &p.mu

	return p
}

func (e *pipeEnd) err() error {
	if e.closed {
		return net.ErrClosed
	}

	if !e.deadline.IsZero() && !time.Now().Before(e.deadline) {
		return os.ErrDeadlineExceeded
	}

	return nil
}

func (p *pipe) read(buffer []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()

	for p.reader.err() == nil {
		if p.buffer.Len() > 0 {
			p.changed.Broadcast()
			return p.buffer.Read(buffer)
		}

		if p.writer.closed {
			return 0, io.EOF
		}

		p.changed.Wait()
	}

	return 0, p.reader.err()
}

func (p *pipe) write(content []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()

	written := 0
	for p.writer.err() == nil {
		if p.reader.closed {
			return written, &net.OpError{Op: "write", Net: "tcp", Err: syscall.EPIPE}
		}

		if byteCount := min(len(content)-written, pipeBufferBytes-p.buffer.Len()); byteCount > 0 {
			p.buffer.Write(content[written : written+byteCount])
			written += byteCount
			p.changed.Broadcast()
		}

		if written == len(content) {
			return written, nil
		}

		p.changed.Wait()
	}

	return written, p.writer.err()
}

func (p *pipe) setDeadline(end *pipeEnd, deadline time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()

	if end.deadlineTimer != nil {
		end.deadlineTimer.Stop()
	}

	end.deadline = deadline
	end.deadlineTimer = nil

	if wait := time.Until(deadline); wait > 0 && !end.closed {
		end.deadlineTimer = time.AfterFunc(wait, func() {
			p.mu.Lock()
			defer p.mu.Unlock()

			p.changed.Broadcast()
		})
	}

	p.changed.Broadcast()
}

func (p *pipe) close(end *pipeEnd) {
	p.mu.Lock()
	end.closed = true
	p.mu.Unlock()

	p.setDeadline(end, time.Time{})
}

// A memoryConn is one end of an in-memory connection, which consists of two pipes.
type memoryConn struct {
	inbound, outbound *pipe
	local, remote     net.Addr
}

func newMemoryConnPair(client, server net.Addr) (clientConn, serverConn net.Conn) {
	toServer := newPipe()
	toClient := newPipe()

	clientConn = &memoryConn{inbound: toClient, outbound: toServer, local: client, remote: server}
	serverConn = &memoryConn{inbound: toServer, outbound: toClient, local: server, remote: client}

	return clientConn, serverConn
}

func (c *memoryConn) Read(buffer []byte) (int, error)   { return c.inbound.read(buffer) }
func (c *memoryConn) Write(content []byte) (int, error) { return c.outbound.write(content) }
func (c *memoryConn) LocalAddr() net.Addr               { return c.local }
func (c *memoryConn) RemoteAddr() net.Addr              { return c.remote }

func (c *memoryConn) Close() error {
	c.inbound.close(&c.inbound.reader)
	c.outbound.close(&c.outbound.writer)

	return nil
}

func (c *memoryConn) SetDeadline(deadline time.Time) error {
	_ = c.SetReadDeadline(deadline)
	return c.SetWriteDeadline(deadline)
}

func (c *memoryConn) SetReadDeadline(deadline time.Time) error {
	c.inbound.setDeadline(&c.inbound.reader, deadline)
	return nil
}

func (c *memoryConn) SetWriteDeadline(deadline time.Time) error {
	c.outbound.setDeadline(&c.outbound.writer, deadline)
	return nil
}
