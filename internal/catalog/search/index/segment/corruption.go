package segment

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"unsafe"
)

// ErrCorrupt means that a file's bytes differ from those that were written.
var ErrCorrupt = errors.New("the search index is corrupt")

// memoryFault is the panic value of an invalid memory access under debug.SetPanicOnFault.
type memoryFault interface {
	error
	Addr() uintptr
}

// RecoverCorruption calls read, which may access files, and returns ErrCorrupt if it panics because one of them
// is corrupt. That is the case after
//
//   - a failed checksum,
//   - a memory fault inside the mapping of a file that was truncated, or
//   - any other panic if a file then fails verification, because it was overwritten after its blocks had
//     been verified.
//
// Every other panic is a programming error, and continues with its original stack.
func RecoverCorruption(files []*File, read func()) error {
	return recoverIf(read, func(panicValue any) bool {
		return isCorruptionPanic(panicValue, files) || slices.ContainsFunc(files, (*File).hasCorruptBody)
	})
}

// runValidation calls validate, which must report invalid content by panicking with ErrCorrupt.
func (f *File) runValidation(validate func()) error {
	return recoverIf(validate, func(panicValue any) bool {
		return isCorruptionPanic(panicValue, []*File{f})
	})
}

// recoverIf calls read with memory faults enabled as panics, and converts a panic to ErrCorrupt if isCorruption
// accepts its value.
func recoverIf(read func(), isCorruption func(panicValue any) bool) (err error) {
	previousSetting := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(previousSetting)

	defer func() {
		panicValue := recover()
		if panicValue == nil {
			return
		}

		if !isCorruption(panicValue) {
			// The stack is not unwound yet, so it still includes the origin of the panic.
			panic(panicValue)
		}

		if cause, ok := panicValue.(error); ok && errors.Is(cause, ErrCorrupt) {
			err = ErrCorrupt
		} else {
			err = fmt.Errorf("%w: %v", ErrCorrupt, panicValue)
		}
	}()

	read()

	return nil
}

// isCorruptionPanic reports whether panicValue is ErrCorrupt or a memory fault in the mapping of one of files.
func isCorruptionPanic(panicValue any, files []*File) bool {
	err, ok := panicValue.(error)
	if !ok {
		return false
	}

	if fault, ok := errors.AsType[memoryFault](err); ok {
		return slices.ContainsFunc(files, func(f *File) bool { return f.containsAddress(fault.Addr()) })
	}

	return errors.Is(err, ErrCorrupt)
}

func (f *File) containsAddress(address uintptr) bool {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(f.mapping)))
	return address >= start && address-start < uintptr(len(f.mapping))
}

// hasCorruptBody omits the records, because each read verifies them.
func (f *File) hasCorruptBody() bool {
	return f.runValidation(f.verifyBody) != nil
}

// verifyBody verifies all blocks, including those that were verified before.
func (f *File) verifyBody() {
	if computeBodyChecksum(f.blockChecksums) != f.checksum {
		panic(ErrCorrupt)
	}

	for block := range f.blockChecksums {
		f.verifyBlock(block)
	}
}
