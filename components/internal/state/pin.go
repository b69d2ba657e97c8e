// Package state keeps in a stack's state what was decided when the stack was created.
package state

import (
	"encoding/json"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// PinAtCreate returns the value that the stack first gave under this name; in a new stack that is now.
// It waits for the engine's answer, because what it keeps decides which resources exist.
// What a preview does not know yet is returned as it is, and so is held against nothing.
func PinAtCreate[T any](ctx *pulumi.Context, name string, now T, parent pulumi.Resource, opts ...pulumi.ResourceOption) (T, error) {
	var first T
	encoded, err := json.Marshal(now)
	if err != nil {
		return first, err
	}
	input := outputs.Text(string(encoded))
	stash, err := pulumi.NewStash(ctx, name, &pulumi.StashArgs{Input: input}, append(opts, pulumi.Parent(parent), pulumi.IgnoreChanges([]string{"input"}))...)
	if err != nil || outputs.IsUnknown(now) {
		return now, err
	}
	answer, err := internals.UnsafeAwaitOutput(ctx.Context(), stash.Output)
	if err != nil {
		return first, fmt.Errorf("reading %s from the stack's state (this needs Pulumi 3.208 or later): %w", name, err)
	}
	kept, ok := answer.Value.(string)
	if !ok { // The engine skipped the resource, as a targeted update or a destroy does with a new one.
		return now, nil
	}
	err = json.Unmarshal([]byte(kept), &first)
	return first, err
}
