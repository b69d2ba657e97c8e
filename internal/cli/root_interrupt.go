package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// cleanupTime is what an interrupted command gets. One that waits for input or is deep in a library never returns.
const cleanupTime = 500 * time.Millisecond

// A signalError is the cause of a context that a signal ended.
type signalError struct{ syscall.Signal }

func (signalError) Error() string { return "interrupted" }

// Main is Run for the process: with its arguments and streams, until Ctrl-C or SIGTERM.
func Main() int {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		number, _ := (<-signals).(syscall.Signal) // Both that are asked for are.
		// A second one ends the process at once.
		signal.Stop(signals)
		cancel(signalError{number})
	}()
	go limitMemory(ctx, memoryBudget)
	return Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
}

// interruptedCode is the one that a shell gives a program that the signal killed.
func interruptedCode(ctx context.Context) int {
	const killed = 128
	cause := signalError{syscall.SIGINT}
	errors.As(context.Cause(ctx), &cause)
	return killed + int(cause.Signal)
}

// untilDone writes nothing once its context is done. What a command finds after that may lack what was cut short.
type untilDone struct {
	ctx context.Context
	io.Writer
}

func (w untilDone) Write(text []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.Writer.Write(text)
}
