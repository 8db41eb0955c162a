package search

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/shopwren/shopwren/internal/cputime"
)

// defaultMinWorkPerWorker is the number of documents or terms from which another goroutine is worth its startup cost.
// It is also the size of a partition of a collapsed search.
const defaultMinWorkPerWorker = 4000

// computeWorkerCount returns the parallelism for workSize documents or terms.
// A search uses only its share of the CPUs among the active searches.
func (e *queryExecution) computeWorkerCount(workSize int) int {
	cpuShare := runtime.GOMAXPROCS(0) / int(e.searcher.activeSearchCount.Load())
	return max(1, min(cpuShare, workSize/e.searcher.minWorkPerWorker, len(e.Readers)))
}

// runParallel calls runTask for each index below taskCount, on up to parallelism goroutines. The calling goroutine
// is one of them, so it never waits for another to start. If a task panics, runParallel waits for the other tasks
// and then panics with a *taskPanic. cpuRecorder, which may be nil, receives the CPU time of the other goroutines.
func runParallel(cpuRecorder cputime.Recorder, parallelism, taskCount int, runTask func(taskIndex int)) {
	if parallelism == 1 {
		for taskIndex := range taskCount {
			runTask(taskIndex)
		}

		return
	}

	group := &taskGroup{taskCount: taskCount, runTask: runTask}
	group.pendingTasks.Add(taskCount)

	for range parallelism - 1 {
		go cpuRecorder.Measure(group.runTasks)
	}

	group.runTasks()
	group.pendingTasks.Wait()

	if firstPanic := group.firstPanic.Load(); firstPanic != nil {
		panic(firstPanic)
	}
}

// taskGroup is the shared state of one runParallel call.
type taskGroup struct {
	taskCount    int
	runTask      func(taskIndex int)
	claimedCount atomic.Int32
	pendingTasks sync.WaitGroup
	firstPanic   atomic.Pointer[taskPanic]
}

// runTasks claims and runs tasks until none is left.
func (g *taskGroup) runTasks() {
	// The setting is per goroutine. Without it, reading a truncated segment file would crash the process.
	previousSetting := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(previousSetting)

	for {
		taskIndex := int(g.claimedCount.Add(1)) - 1
		if taskIndex >= g.taskCount {
			return
		}

		g.runTaskWithRecover(taskIndex)
	}
}

func (g *taskGroup) runTaskWithRecover(taskIndex int) {
	defer g.pendingTasks.Done()

	defer func() {
		if value := recover(); value != nil {
			g.firstPanic.CompareAndSwap(nil, &taskPanic{value: value, stack: debug.Stack()})
		}
	}()

	g.runTask(taskIndex)
}

// taskPanic carries a panic and its stack from a task's goroutine to the caller of runParallel.
type taskPanic struct {
	value any
	stack []byte
}

func (p *taskPanic) Error() string {
	return fmt.Sprintf("%v\n\nstack of the search worker:\n%s", p.value, p.stack)
}

// Unwrap returns the panic value if it is an error, so that the index can recognize corruption.
func (p *taskPanic) Unwrap() error {
	err, _ := p.value.(error)
	return err
}
