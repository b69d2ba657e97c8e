package addons

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/cloudwatch"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/tags"
)

func (b *builder) logGroup() error {
	name, days := b.LogGroup(b.args.Cluster.Name)
	group, err := cloudwatch.NewLogGroup(b.ctx, b.name, &cloudwatch.LogGroupArgs{
		Name:            pulumi.String(name),
		RetentionInDays: pulumi.Int(days),
		Tags:            tags.With(b.args.Tags),
	}, b.lasting())
	if err != nil {
		return err
	}
	b.resources = append(b.resources, group)
	return nil
}
