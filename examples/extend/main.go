// Command extend adds a queue of its own to the platform: a role that may send to it, and its URL on the bridge.
// All else comes from the stack's settings, as it does for the plain program. Pulumi.yaml declares the keys that it adds.
package main

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/sqs"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/late"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	spec, err := platform.Settings(ctx, nil)
	if err != nil {
		return err
	}
	orders, err := sqs.NewQueue(ctx, "orders", &sqs.QueueArgs{SqsManagedSseEnabled: pulumi.Bool(true)})
	if err != nil {
		return err
	}
	if spec.Roles == nil {
		spec.Roles = map[string]iam.Spec{}
	}
	spec.Roles["orders"] = iam.Spec{
		Namespace:      "shop",
		ServiceAccount: "orders",
		Policy: map[string]any{"Statement": []any{
			map[string]any{"Effect": "Allow", "Action": "sqs:SendMessage", "Resource": late.String(orders.Arn)},
		}},
	}
	p, err := platform.New(ctx, "platform", &platform.Args{
		Spec:            spec,
		MoreAnnotations: pulumi.StringMap{"orders_queue_url": orders.Url},
	})
	if err != nil {
		return err
	}
	p.Export(ctx)
	return nil
}
