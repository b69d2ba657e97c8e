package outputs

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
)

// TextForm is the form of a placeholder that is a legal domain, bucket, tag and label.
const TextForm = fields.TextForm

// Placeholder returns a placeholder of a form, which is the same for the same seed.
func Placeholder(form, seed string) string { return fields.Placeholder(form, seed) }

// IsUnknown reports whether value holds a placeholder, at any depth.
func IsUnknown(value any) bool {
	text, ok := value.(string)
	if !ok {
		encoded, _ := json.Marshal(value) // What JSON cannot hold is no setting.
		text = string(encoded)
	}
	return strings.Contains(text, fields.PlaceholderMark)
}

// MarkUnknown returns output, whose value is a T, as unknown if it holds a placeholder.
func MarkUnknown[T any, O pulumi.Output](output O) O {
	gate := output.ApplyT(func(value T) pulumi.BoolOutput {
		if IsUnknown(value) {
			return pulumi.UnsafeUnknownOutput(nil).ApplyT(func(any) bool { return false }).(pulumi.BoolOutput)
		}
		return pulumi.Bool(true).ToBoolOutput()
	})
	return gated[T](output, gate)
}

// Text returns a setting as an Output, which is unknown if the setting holds a placeholder.
func Text(setting string) pulumi.StringOutput {
	return MarkUnknown[string](pulumi.String(setting).ToStringOutput())
}

// markUnknownInputs is the transform that keeps placeholders from providers and from the preview.
func markUnknownInputs(ctx context.Context, r *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	h := unknownMarker{ctx: ctx}
	props := pulumi.Map{}
	for key, value := range r.Props {
		props[key] = h.input(value)
	}
	if h.marked == 0 {
		return nil
	}
	return &pulumi.ResourceTransformResult{Props: props, Opts: r.Opts}
}

type unknownMarker struct {
	ctx    context.Context
	marked int
}

// input marks as little as it can: were a Secret's whole metadata unknown, the preview would show a replacement.
func (h *unknownMarker) input(value any) pulumi.Input {
	switch value := value.(type) {
	case nil:
		return nil
	case pulumi.Map:
		return markEntries(h, value)
	case map[string]any:
		return markEntries(h, value)
	case pulumi.Array:
		return markItems(h, value)
	case []any:
		return markItems(h, value)
	case pulumi.Output:
		return h.output(value)
	case pulumi.Resource:
		return pulumi.NewResourceOutput(value)
	}
	if IsUnknown(value) {
		return h.unknown()
	}
	return pulumi.ToOutput(value)
}

func (h *unknownMarker) unknown() pulumi.Input {
	h.marked++
	return pulumi.UnsafeUnknownOutput(nil)
}

// output does not block: a transform's inputs have resolved already.
func (h *unknownMarker) output(output pulumi.Output) pulumi.Input {
	resolved, err := internals.UnsafeAwaitOutput(h.ctx, output)
	if err != nil {
		return output
	}
	before := h.marked
	switch inner := h.input(resolved.Value); {
	case h.marked == before:
		return output
	case resolved.Secret:
		return pulumi.ToSecret(inner)
	default:
		return inner
	}
}

func markEntries[V any](h *unknownMarker, entries map[string]V) pulumi.Input {
	marked := pulumi.Map{}
	for key, value := range entries {
		if IsUnknown(key) {
			return h.unknown()
		}
		marked[key] = h.input(value)
	}
	return marked
}

func markItems[V any](h *unknownMarker, items []V) pulumi.Input {
	marked := make(pulumi.Array, len(items))
	for i, item := range items {
		marked[i] = h.input(item)
	}
	return marked
}
