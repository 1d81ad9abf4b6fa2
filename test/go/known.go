// A program that knows what it allocates, keeps and waits for.  It writes what /debug/pprof would
// serve into the folder that it is given, and prints the true figures for the time between the
// first and the last pull.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

const (
	pulls      = 5
	blockBytes = 64 << 10
)

var (
	kept    [][]byte
	garbage []byte
	never   = make(chan int)
	open    = pprof.NewProfile("open")
)

//go:noinline
func churn(blocks int) {
	for range blocks {
		garbage = make([]byte, blockBytes)
	}
}

//go:noinline
func keep(blocks int) {
	for range blocks {
		kept = append(kept, make([]byte, blockBytes))
	}
}

//go:noinline
func stuck() { <-never }

// Both waits are measured, since on a busy machine they are longer than they were meant to be.
//
//go:noinline
func contend(length time.Duration) time.Duration {
	var mutex sync.Mutex
	mutex.Lock()
	go func() { time.Sleep(length); mutex.Unlock() }()
	start := time.Now()
	mutex.Lock()
	return time.Since(start)
}

//go:noinline
func receive(length time.Duration) time.Duration {
	timer := time.After(length)
	start := time.Now()
	<-timer
	return time.Since(start)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pull(number int) {
	// A heap profile is as of the collection before the last.
	runtime.GC()
	runtime.GC()
	for _, name := range []string{"heap", "allocs", "mutex", "block", "goroutine", "open"} {
		file := must(os.Create(fmt.Sprintf("%s/%s-%d.pb.gz", os.Args[1], name, number)))
		must(0, pprof.Lookup(name).WriteTo(file, 0))
		must(0, file.Close())
	}
}

func main() {
	runtime.MemProfileRate = blockBytes
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(1)

	var allocated, heap, goroutines int
	var contended, received time.Duration
	for number := 1; number <= pulls; number++ {
		keep(400)
		for range 10 {
			go stuck()
			open.Add(new(int), 0)
		}
		if number == 1 {
			churn(8000)
			contend(300 * time.Millisecond)
			receive(300 * time.Millisecond)
		} else {
			churn(1000)
			allocated += 1000 * blockBytes
			contended += contend(100 * time.Millisecond)
			received += receive(150 * time.Millisecond)
		}
		heap += len(kept) * blockBytes
		goroutines += 10 * number
		pull(number)
	}
	fmt.Println("alloc", allocated, "heap", heap/pulls, "goroutine", goroutines/pulls, "open", goroutines/pulls,
		"lock", int64(contended), "wait", int64(received))
}
