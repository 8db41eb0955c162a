package db

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// connectionStack is a bounded pool that reuses the most recently used connection, whose prepared statements and
// cached pages are the most likely to be needed again. It opens another one only if all are in use.
type connectionStack struct {
	pool    *sql.DB
	permits chan struct{} // one per connection that is not in use, open or not

	mutex           sync.Mutex
	idleConnections []*sqliteConnection
}

func newConnectionStack(pool *sql.DB, maxConnectionCount int) *connectionStack {
	stack := &connectionStack{pool: pool, permits: make(chan struct{}, maxConnectionCount)}
	for range maxConnectionCount {
		stack.permits <- struct{}{}
	}

	return stack
}

// withConnection waits for a connection, calls fn with it, and puts it back.
func (s *connectionStack) withConnection(ctx context.Context, fn func(*sqliteConnection) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}

	select {
	case <-ctx.Done():
		return ctx.Err()
	case _, isOpen := <-s.permits:
		if !isOpen {
			return sql.ErrConnDone
		}
	}

	defer func() { s.permits <- struct{}{} }()

	connection := s.popConnection()
	if connection == nil {
		if connection, err = newSQLiteConnection(ctx, s.pool); err != nil {
			return err
		}
	}
	defer s.pushConnection(connection)

	return fn(connection)
}

func (s *connectionStack) pushConnection(connection *sqliteConnection) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.idleConnections = append(s.idleConnections, connection)
}

// popConnection returns nil if no connection is idle.
func (s *connectionStack) popConnection() *sqliteConnection {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	last := len(s.idleConnections) - 1
	if last < 0 {
		return nil
	}

	connection := s.idleConnections[last]
	s.idleConnections = s.idleConnections[:last]

	return connection
}

// close waits for all connections to become idle and closes them. A second call does nothing.
func (s *connectionStack) close() error {
	for range cap(s.permits) {
		if _, isOpen := <-s.permits; !isOpen {
			return nil
		}
	}

	close(s.permits)

	var errs []error
	for connection := s.popConnection(); connection != nil; connection = s.popConnection() {
		errs = append(errs, connection.close())
	}

	return errors.Join(errs...)
}
