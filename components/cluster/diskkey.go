package cluster

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ebs"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/kms"
)

// warnOfDefaultKey tells, before a group's first nodes, that Auto Scaling may be unable to encrypt their disks.
// The provider cannot read a key's policy, so it is no refusal.
func (b *builder) warnOfDefaultKey() error {
	groups := slices.DeleteFunc(slices.Sorted(maps.Keys(b.args.NodeGroups)), func(key string) bool {
		live := b.liveGroups[key]
		return b.args.NodeGroups[key].Disk.KMSKeyARN != "" || live.serving != nil && live.failed == nil
	})
	if len(groups) == 0 {
		return nil
	}
	key := b.customersDefaultKey()
	if key == "" {
		return nil
	}
	return b.warnf("cluster.nodeGroups: the disks of %s get the account's default EBS key, %s. Unless it is AWS's own, or its policy or a grant admits "+
		"the role AWSServiceRoleForAutoScaling, the nodes never start; admit that role, or name a key that does in disk.kmsKeyArn", strings.Join(groups, ", "), key)
}

// customersDefaultKey returns the region's default EBS key, unless that is AWS's or the deployer may not ask.
func (b *builder) customersDefaultKey() string {
	found, err := ebs.LookupDefaultKmsKey(b.ctx, b.parent)
	if err != nil || strings.HasSuffix(found.KeyArn, "alias/aws/ebs") {
		return ""
	}
	// Everyone in the account who may describe keys can describe AWS's.
	if key, err := kms.LookupKey(b.ctx, &kms.LookupKeyArgs{KeyId: found.KeyArn}, b.parent); err == nil && key.KeyManager == "AWS" {
		return ""
	}
	return found.KeyArn
}
