package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
)

// The provider ends a prefixed name with this many digits, which start with the time, within EKS's limit of 63.
const (
	suffixLength = 26
	prefixLimit  = 63 - suffixLength
)

// A liveGroup is what EKS has for one node group of the settings. While a replacement is unfinished, that is several groups.
type liveGroup struct {
	// serving is the newest of them that came up, and failed is the newest of all if it did not.
	serving, failed *eks.LookupNodeGroupResult
	// attempt is the number to put in the name's prefix.
	//
	// Pulumi records a group that failed as its predecessor's successor. The next update would find nothing to change
	// in it, and delete the predecessor. A prefix that no group has yet makes that update create another group first.
	attempt int
}

// notServing are the statuses of a group whose nodes have never come up, or are going.
var notServing = []string{"CREATING", "CREATE_FAILED", "DELETING", "DELETE_FAILED"}

// groupPrefix ends in an underscore after the first attempt, and so is never the prefix of another key.
func groupPrefix(key string, attempt int) string {
	if attempt == 0 {
		return aws.FitName(prefixLimit-1, key) + "-"
	}
	return fmt.Sprintf("%s-%d_", aws.FitName(prefixLimit-len("-999_"), key), attempt)
}

// attemptOf reads the attempt from a group's name, and reports whether the name is one of key's.
func attemptOf(key, name string) (int, bool) {
	prefix := name[:max(len(name)-suffixLength, 0)]
	attempt, _ := strconv.Atoi(strings.TrimSuffix(prefix[strings.LastIndex(prefix, "-")+1:], "_")) // The first has no number.
	return attempt, prefix == groupPrefix(key, attempt)
}

// findLiveGroups looks up each node group of the settings that exists already.
func (b *builder) findLiveGroups() error {
	all, err := eks.GetNodeGroups(b.ctx, &eks.GetNodeGroupsArgs{ClusterName: b.args.Name}, b.parent)
	if err != nil {
		return fmt.Errorf("listing the node groups of %s: %w", b.args.Name, err)
	}
	b.liveGroups = map[string]liveGroup{}
	for _, key := range slices.Sorted(maps.Keys(b.args.NodeGroups)) {
		own := slices.DeleteFunc(slices.Clone(all.Names), func(name string) bool { _, ok := attemptOf(key, name); return !ok })
		if len(own) == 0 {
			continue
		}
		if b.liveGroups[key], err = b.readGroups(key, own); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) readGroups(key string, own []string) (live liveGroup, err error) {
	slices.SortFunc(own, func(a, b string) int { return strings.Compare(a[len(a)-suffixLength:], b[len(b)-suffixLength:]) })
	unused := 0
	for _, name := range own {
		group, err := eks.LookupNodeGroup(b.ctx, &eks.LookupNodeGroupArgs{ClusterName: b.args.Name, NodeGroupName: name}, b.parent)
		if err != nil {
			return live, fmt.Errorf("reading node group %s: %w", name, err)
		}
		attempt, _ := attemptOf(key, name)
		if unused = max(unused, attempt+1); slices.Contains(notServing, group.Status) {
			live.failed, live.attempt = group, unused
		} else {
			live = liveGroup{serving: group, attempt: attempt}
		}
	}
	if live.failed != nil {
		err = b.warnf("cluster.nodeGroups.%s: %s is %s; an update creates another group, and deletes the earlier ones once that is ACTIVE",
			key, own[len(own)-1], live.failed.Status)
	}
	return live, err
}
