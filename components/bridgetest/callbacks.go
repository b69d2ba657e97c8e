package bridgetest

import (
	"reflect"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// stopCallbacks stops the server that Pulumi starts for a program's hooks and transforms. The SDK never does, and offers no
// way to, so each run would keep a port and all its resources until the process ends. With an SDK of another shape it does nothing.
func stopCallbacks(ctx *pulumi.Context) {
	// A program that failed may have left a hook's registration running.
	lock := private[sync.Mutex](ctx, "state", "callbacksLock")
	if lock == nil {
		return
	}
	lock.Lock()
	defer lock.Unlock()
	stop, handle := private[chan bool](ctx, "state", "callbacks", "stop"), private[rpcutil.ServeHandle](ctx, "state", "callbacks", "handle")
	if stop != nil && handle != nil {
		close(*stop)
		<-handle.Done
	}
}

// private returns the field at a path from a pointer to a struct, or nil.
func private[T any](from any, path ...string) *T {
	value := reflect.ValueOf(from)
	for _, name := range path {
		if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
			return nil
		}
		value = value.FieldByName(name)
	}
	if !value.CanAddr() || value.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(value.Addr().UnsafePointer())
}
