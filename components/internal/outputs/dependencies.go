package outputs

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"
)

// After returns value, such that whoever uses it depends on the resources too. Unlike waiting for their
// IDs, it leaves the value known in a preview.
func After[T any, O interface {
	pulumi.Output
	pulumix.Input[T]
}](ctx *pulumi.Context, value O, resources ...pulumi.Resource) O {
	// Given value itself, the SDK would read its dependencies without a lock while they are being written.
	gate := pulumi.OutputWithDependencies(ctx.Context(), pulumi.Bool(true).ToBoolOutput(), resources...)
	return gated[T](value, gate)
}

// WaitFor returns value, such that whoever uses it waits for gate too. In a preview it is unknown while gate is.
func WaitFor(value, gate pulumi.StringInput) pulumi.StringOutput {
	return gated[string](value.ToStringOutput(), gate.ToStringOutput())
}

// gated returns output, whose value is a T, with the dependencies of gate too. It is unknown if gate is.
func gated[T any, O pulumi.Output](output O, gate pulumi.Output) O {
	return pulumi.Map{"value": output, "gate": gate}.ToMapOutput().ApplyT(func(both map[string]any) T {
		value, _ := both["value"].(T)
		return value
	}).(O)
}

// Public returns entries, or an error once they turn out to hold a secret. nil stands for none.
func Public(what string, entries pulumi.StringMapInput) pulumi.StringMapOutput {
	if entries == nil {
		entries = pulumi.StringMap{}
	}
	output := entries.ToStringMapOutput()
	return MarkUnknown[map[string]string](output.ApplyT(func(resolved map[string]string) (map[string]string, error) {
		if pulumi.IsSecret(output) {
			return nil, fmt.Errorf("%s: a value is a secret, and all that is published can be read by anyone "+
				"who can see the cluster; publish the name or ARN of the secret instead", what)
		}
		return resolved, nil
	}).(pulumi.StringMapOutput))
}

// Known waits for output, and returns the zero value for what a preview does not know. It is for hooks: the
// resource that uses the output reports its error.
func Known[T any](ctx context.Context, output pulumi.Output) T {
	resolved, _ := internals.UnsafeAwaitOutput(ctx, output)
	value, _ := resolved.Value.(T)
	return value
}

// Optional returns text as an input, leaving the input out when text is empty.
func Optional(text string) pulumi.StringPtrInput {
	if text == "" {
		return nil
	}
	return pulumi.String(text)
}
