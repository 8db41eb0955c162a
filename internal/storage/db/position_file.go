package db

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"
)

const (
	positionFileSuffix = "-position"
	// maxConfirmationAge bounds how long a change stays unnoticed if its process cannot write the position file.
	maxConfirmationAge = time.Second
)

// positionFile tells with one read, instead of a query, that no process has appended to the change log of a SQLite
// database. Each search needs to know that.
//
// A transaction writes its last position to the file before it commits, while it holds the write lock. The file is not
// synced and may be ahead after a rollback, so a value counts only after a query has confirmed it: if no change follows
// a position, and the value was not above that position before the query, then every later commit changes the value first.
//
// A nil positionFile, as on PostgreSQL, confirms nothing.
type positionFile struct {
	file         *os.File
	confirmation atomic.Pointer[positionState]
}

// positionState is the value of a positionFile at the time when a caller was at a position of the change log.
type positionState struct {
	value, position int64
	readAt          time.Time
}

// openPositionFile returns nil if the file cannot be opened, as when another user has created it.
func openPositionFile(databasePath string) *positionFile {
	file, err := os.OpenFile(databasePath+positionFileSuffix, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil
	}

	return &positionFile{file: file}
}

func (f *positionFile) writePosition(position int64) error {
	if f == nil {
		return nil
	}

	_, err := f.file.WriteAt(binary.BigEndian.AppendUint64(nil, uint64(position)), 0)

	return err
}

// checkPosition reports whether no change follows position. If that is not certain, it returns the function to call
// if a query that starts afterward finds none.
func (f *positionFile) checkPosition(position int64) (isLatest bool, confirm func()) {
	// A restore fills an empty change log without appending to it.
	if f == nil || position == 0 {
		return false, func() {}
	}

	var content [8]byte
	_, err := f.file.ReadAt(content[:], 0)

	state := positionState{value: int64(binary.BigEndian.Uint64(content[:])), position: position, readAt: time.Now()}
	if err != nil && !errors.Is(err, io.EOF) || state.value > position {
		return false, func() {}
	}

	if last := f.confirmation.Load(); last != nil && last.value == state.value && last.position == position {
		isLatest = state.readAt.Sub(last.readAt) < maxConfirmationAge
	}

	return isLatest, func() { f.confirmation.Store(new(state)) }
}

func (f *positionFile) close() {
	if f != nil {
		_ = f.file.Close() // The content need not last.
	}
}
