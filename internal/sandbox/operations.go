package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/events"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optdestroy"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optpreview"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optrefresh"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A Result is what an operation did, also when it failed.
type Result struct {
	// Events are all of the engine's, in order.
	Events []apitype.EngineEvent
	// Changes are the steps that ended, or in a preview would, in order. Those that changed nothing are left out.
	Changes []apitype.StepEventMetadata
	// Warnings and Errors are the engine's, the providers' and the program's.
	Warnings, Errors []string
	// Outputs are the stack's, after [Stack.Up].
	Outputs auto.OutputMap

	// stderr is what the program and the plugins wrote there: a compiler's errors, or a panic.
	stderr string
}

// Up is pulumi up.
func (s *Stack) Up(ctx context.Context, opts ...optup.Option) (Result, error) {
	return s.up(ctx, s.show, opts...)
}

func (s *Stack) up(ctx context.Context, changed func(apitype.StepEventMetadata), opts ...optup.Option) (Result, error) {
	var up auto.UpResult
	result, err := s.operate(ctx, changed, func(stream chan<- events.EngineEvent) (err error) {
		up, err = s.Pulumi.Up(ctx, append(opts, optup.EventStreams(stream), optup.ShowSecrets(false))...)
		return err
	})
	result.Outputs = up.Outputs
	if s.inCode {
		err = errors.Join(err, s.findCluster(result))
	}
	return result, err
}

// Preview is pulumi preview.
func (s *Stack) Preview(ctx context.Context, opts ...optpreview.Option) (Result, error) {
	return s.operate(ctx, func(apitype.StepEventMetadata) {}, func(stream chan<- events.EngineEvent) error {
		_, err := s.Pulumi.Preview(ctx, append(opts, optpreview.EventStreams(stream))...)
		return err
	})
}

// Refresh is pulumi refresh.
func (s *Stack) Refresh(ctx context.Context, opts ...optrefresh.Option) (Result, error) {
	return s.operate(ctx, s.show, func(stream chan<- events.EngineEvent) error {
		_, err := s.Pulumi.Refresh(ctx, append(opts, optrefresh.EventStreams(stream), optrefresh.ShowSecrets(false))...)
		return err
	})
}

// Destroy is pulumi destroy --run-program, unless opts turn that off.
func (s *Stack) Destroy(ctx context.Context, opts ...optdestroy.Option) (Result, error) {
	opts = append([]optdestroy.Option{optdestroy.RunProgram(true)}, opts...)
	return s.operate(ctx, s.show, func(stream chan<- events.EngineEvent) error {
		_, err := s.Pulumi.Destroy(ctx, append(opts, optdestroy.EventStreams(stream), optdestroy.ShowSecrets(false))...)
		return err
	})
}

// show reports a change as progress, unless it is to a component, a provider or a stash.
func (s *Stack) show(step apitype.StepEventMetadata) {
	custom := step.New != nil && step.New.Custom || step.Old != nil && step.Old.Custom
	if custom && !strings.HasPrefix(step.Type, "pulumi:") && step.Op != apitype.OpReplace {
		s.sandbox.sayf("  %s %s", step.Op, describe(step.URN))
	}
}

// operate gathers the events of an operation, and calls changed as each change ends.
func (s *Stack) operate(ctx context.Context, changed func(apitype.StepEventMetadata), operation func(chan<- events.EngineEvent) error) (Result, error) {
	stream, ended := make(chan events.EngineEvent), make(chan error)
	go func() { ended <- operation(stream) }()
	var result Result
	for from := stream; ; {
		select {
		case event, open := <-from:
			if !open {
				from = nil
			} else {
				result.add(event.EngineEvent, changed)
			}
		case err := <-ended:
			switch {
			case err != nil && ctx.Err() != nil:
				err = ctx.Err()
			case err != nil && len(result.Errors) > 0:
				// The Automation API's own error is the CLI's whole output.
				err = errors.New(strings.Join(result.Errors, "\n"))
				if s.hosted {
					err = fmt.Errorf("%s%w", result.stderr, err)
				}
			}
			return result, err
		}
	}
}

func (r *Result) add(event apitype.EngineEvent, changed func(apitype.StepEventMetadata)) {
	r.Events = append(r.Events, event)
	if done := event.ResOutputsEvent; done != nil && isChange(done.Metadata.Op) {
		r.Changes = append(r.Changes, done.Metadata)
		changed(done.Metadata)
	}
	d := event.DiagnosticEvent
	if d == nil || d.Ephemeral || aboutPlugins(d.Message) {
		return
	}
	message := strings.TrimSpace(colors.Never.Colorize(d.Message))
	if urn := resource.URN(d.URN); urn.IsValid() && urn.Type() != resource.RootStackType {
		message = describe(d.URN) + ": " + message
	}
	switch d.Severity {
	case "error":
		r.Errors = append(r.Errors, message)
	case "info#err":
		r.stderr += message + "\n"
	case "warning":
		r.Warnings = append(r.Warnings, message)
	}
}

func isChange(op apitype.OpType) bool {
	switch op {
	case apitype.OpSame, apitype.OpRead, apitype.OpRefresh, apitype.OpReadDiscard:
		return false
	default:
		return true
	}
}

func describe(urn string) string {
	return string(resource.URN(urn).Type()) + " " + resource.URN(urn).Name()
}

// aboutPlugins recognises the engine's warnings that a plugin is on PATH and not the version asked for.
// The sandbox means both.
func aboutPlugins(message string) bool {
	return strings.Contains(message, " from $PATH at ") || strings.Contains(message, "the wrong version may be on your path")
}
