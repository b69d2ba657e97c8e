package pending

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
)

// Digits, because they fit into every kind of ID and survive a change of case.
const mark = "73519028640517"

// Text is the form of a stand-in that is a legal domain, bucket, tag and label.
const Text = "unknown-%s"

// StandIn returns a stand-in of a form, which is the same for the same seed.
func StandIn(form, seed string) string {
	return strings.Replace(form, "%s", fmt.Sprintf("%s%010d", mark, crc32.ChecksumIEEE([]byte(seed))), 1)
}

// Unknown reports whether value holds a stand-in, at any depth.
func Unknown(value any) bool {
	text, ok := value.(string)
	if !ok {
		encoded, _ := json.Marshal(value) // What JSON cannot hold is no setting.
		text = string(encoded)
	}
	return strings.Contains(text, mark)
}

// Hide returns output, whose value is a T, as unknown if it holds a stand-in.
func Hide[T any, O pulumi.Output](output O) O {
	gate := output.ApplyT(func(value T) pulumi.BoolOutput {
		if Unknown(value) {
			return pulumi.UnsafeUnknownOutput(nil).ApplyT(func(any) bool { return false }).(pulumi.BoolOutput)
		}
		return pulumi.Bool(true).ToBoolOutput()
	})
	return pulumi.All(output, gate).ApplyT(func(v []any) T {
		value, _ := v[0].(T)
		return value
	}).(O)
}

// hideInputs is the transform that keeps stand-ins from providers and from the preview.
func hideInputs(ctx context.Context, r *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	h := hider{ctx: ctx}
	props := pulumi.Map{}
	for key, value := range r.Props {
		props[key] = h.input(value)
	}
	if h.hidden == 0 {
		return nil
	}
	return &pulumi.ResourceTransformResult{Props: props, Opts: r.Opts}
}

type hider struct {
	ctx    context.Context
	hidden int
}

// input hides as little as it can: were a Secret's whole metadata unknown, the preview would show a replacement.
func (h *hider) input(value any) pulumi.Input {
	switch value := value.(type) {
	case nil:
		return nil
	case pulumi.Map:
		return hideEntries(h, value)
	case map[string]any:
		return hideEntries(h, value)
	case pulumi.Array:
		return hideItems(h, value)
	case []any:
		return hideItems(h, value)
	case pulumi.Output:
		return h.output(value)
	case pulumi.Resource:
		return pulumi.NewResourceOutput(value)
	}
	if Unknown(value) {
		return h.unknown()
	}
	return pulumi.ToOutput(value)
}

func (h *hider) unknown() pulumi.Input {
	h.hidden++
	return pulumi.UnsafeUnknownOutput(nil)
}

// output does not block: a transform's inputs have resolved already.
func (h *hider) output(output pulumi.Output) pulumi.Input {
	resolved, err := internals.UnsafeAwaitOutput(h.ctx, output)
	if err != nil {
		return output
	}
	before := h.hidden
	switch inner := h.input(resolved.Value); {
	case h.hidden == before:
		return output
	case resolved.Secret:
		return pulumi.ToSecret(inner)
	default:
		return inner
	}
}

func hideEntries[V any](h *hider, entries map[string]V) pulumi.Input {
	hidden := pulumi.Map{}
	for key, value := range entries {
		if Unknown(key) {
			return h.unknown()
		}
		hidden[key] = h.input(value)
	}
	return hidden
}

func hideItems[V any](h *hider, items []V) pulumi.Input {
	hidden := make(pulumi.Array, len(items))
	for i, item := range items {
		hidden[i] = h.input(item)
	}
	return hidden
}
