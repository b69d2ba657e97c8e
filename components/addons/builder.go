package addons

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/names"
)

// The keys of builder.late.
const (
	lateRoleARN   = "roleArn"
	lateQueueURL  = "queueUrl"
	latePolicyARN = "policyArn"
)

// A builder creates the resources of one add-on.
type builder struct {
	catalog.Enabled
	ctx     *pulumi.Context
	name    string
	parent  pulumi.ResourceOption
	args    *Args
	account account.Account

	// created holds the names that we choose. Policies are made from those alone, so a preview shows them whole.
	created catalog.Created
	// late holds what AWS decides.
	late      pulumi.StringMap
	resources []pulumi.Resource
}

func (b *builder) build() error {
	needs := b.Addon.AWS
	for _, step := range []struct {
		needed bool
		create func() error
	}{
		{needs.Queue != nil, b.queue},
		{needs.LogGroup != nil, b.logGroup},
		{needs.NodeRole != nil, b.nodeRole},
		{needs.DiscoveryTag != "", b.discoveryTags},
		// These come last, since their policies name the others.
		{needs.ManagedPolicy, b.managedPolicy},
		{b.Addon.HasRole(), b.role},
	} {
		if step.needed {
			if err := step.create(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) facts() catalog.Facts {
	facts := clusterFacts(b.account, b.args.Cluster.Name)
	facts.Created[b.Addon.Name] = b.created
	return facts
}

func (b *builder) resolve(late map[string]string) catalog.Created {
	created := b.created
	created.RoleARN, created.QueueURL, created.PolicyARN = late[lateRoleARN], late[lateQueueURL], late[latePolicyARN]
	return created
}

// purpose keeps the add-on's IAM names apart from the cluster's other roles.
func (b *builder) purpose() string { return "addon-" + b.Addon.Name }

func (b *builder) iamName(suffix string) string {
	return names.Role(b.args.Cluster.Name, b.account.Region, b.purpose()+suffix)
}
