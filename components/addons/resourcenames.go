package addons

import (
	"cmp"
	"path"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
)

const queueNameLimit = 80

// A clusterScope is a cluster in its account and region, from which every name follows.
type clusterScope struct {
	account account.Account
	cluster string
}

func (p clusterScope) facts() catalog.Facts {
	return catalog.Facts{
		Partition: p.account.Partition, Region: p.account.Region, AccountID: p.account.ID, ClusterName: p.cluster,
		Created: map[string]catalog.Created{},
	}
}

// purpose keeps an add-on's IAM names apart from the cluster's other roles.
func purpose(addon catalog.Addon) string { return "addon-" + addon.Name }

func (p clusterScope) iamName(addon catalog.Addon, suffix string) string {
	return aws.RoleName(p.cluster, p.account.Region, purpose(addon)+suffix)
}

// own returns the names that we give to an add-on's resources.
func (p clusterScope) own(e catalog.Enabled) catalog.Kept {
	name, node := p.iamName(e.Addon, ""), p.iamName(e.Addon, "-node")
	own := catalog.Kept{
		RoleARN: p.account.ARN("iam", "role/"+name), PolicyARN: p.account.ARN("iam", "policy/"+name),
		QueueName:   aws.FitName(queueNameLimit, p.cluster, e.Addon.Name),
		NodeRoleARN: p.account.ARN("iam", "role/"+node), InstanceProfile: node,
	}
	if e.Addon.AWS.LogGroup != nil {
		own.LogGroupName, _ = e.LogGroup(p.cluster)
	}
	return own
}

// resourcesOf names an add-on's resources: those that it keeps, and ours for the rest.
func (p clusterScope) resourcesOf(e catalog.Enabled) catalog.Created {
	kept, own := e.Kept(), p.own(e)
	queue := cmp.Or(kept.QueueName, own.QueueName)
	return catalog.Created{
		RoleARN:         cmp.Or(kept.RoleARN, own.RoleARN),
		QueueName:       queue,
		QueueURL:        "https://sqs." + p.account.Region + "." + aws.DNSSuffix(p.account.Region) + "/" + p.account.ID + "/" + queue,
		LogGroupName:    cmp.Or(kept.LogGroupName, own.LogGroupName),
		NodeRoleName:    path.Base(cmp.Or(kept.NodeRoleARN, own.NodeRoleARN)),
		InstanceProfile: cmp.Or(kept.InstanceProfile, own.InstanceProfile),
		PolicyARN:       cmp.Or(kept.PolicyARN, own.PolicyARN),
	}
}
