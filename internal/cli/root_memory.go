package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// memoryBudget leaves room in 1 GiB for the program's own code.
const memoryBudget = 920 << 20

// limitMemory has garbage collected sooner near a budget, where Go would let the heap double. A fixed limit would keep the
// collector running all the time for a fleet that needs more, so this one stays half above what is live. The user's own
// settings win. It returns once ctx is done.
func limitMemory(ctx context.Context, budget int64) {
	if os.Getenv("GOMEMLIMIT")+os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for ticks := time.Tick(250 * time.Millisecond); ; {
		metrics.Read(live)
		debug.SetMemoryLimit(max(budget, int64(live[0].Value.Uint64())*3/2))
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
