package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// The inputs of which a change makes a new node group, and those for which EKS replaces the nodes in the group:
// its own, and those that make a new version of its launch template.
var (
	replacesGroup = []string{"instanceTypes", "amiType", "capacityType", "subnetIds", "nodeRoleArn", "namePrefix"}
	replacesNodes = []string{"version", "releaseVersion"}
	ofTemplate    = []string{
		"imageId", "userData", "keyName", "blockDeviceMappings", "tagSpecifications", "vpcSecurityGroupIds",
		"networkInterfaces", "placement", "capacityReservationSpecification", "metadataOptions",
	}
)

// nodeNotes says which of the changed resources move running pods. A group and its launch template have one name.
func nodeNotes(resources []Item, stack *project.Stack) (notes []string) {
	changed := map[string][]string{}
	for _, item := range resources {
		if item.Change != Changed || item.Kind != "aws:eks/nodeGroup:NodeGroup" && item.Kind != "aws:ec2/launchTemplate:LaunchTemplate" {
			continue
		}
		for _, f := range item.Fields {
			// These are sets. One that gains or loses an entry has [] in its path, so this is only a new order.
			if f.Change == Changed && (f.Path == "subnetIds" || f.Path == "vpcSecurityGroupIds") {
				continue
			}
			changed[item.Name] = append(changed[item.Name], f.Path[:strings.IndexAny(f.Path+".", ".[")])
		}
	}
	for _, group := range slices.Sorted(maps.Keys(changed)) {
		among := func(inputs []string) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(inputs), func(input string) bool { return !slices.Contains(changed[group], input) }), ", ")
		}
		if cause := among(replacesGroup); cause != "" {
			notes = append(notes, "Node group "+group+" is replaced by a new one, and its pods move, because of "+cause+".")
		} else if cause, pin := among(ofTemplate), pinnedSetting(stack, group); cause != "" && pin != "" {
			notes = append(notes, "Node group "+group+" is replaced by a new one, and its pods move, because of "+cause+" and its pinned "+pin+".")
		} else if cause := among(slices.Concat(replacesNodes, ofTemplate)); cause != "" {
			notes = append(notes, "The nodes of "+group+" are replaced in turn, and their pods move, because of "+cause+".")
		}
	}
	return notes
}

// pinnedSetting names the setting, if any, for which the cluster replaces a group whole when its launch template changes.
func pinnedSetting(stack *project.Stack, group string) string {
	_, key, _ := strings.Cut(group, "-nodes-")
	switch g := stack.Spec.Cluster.NodeGroups[key]; {
	case g.ReleaseVersion != "" && g.ReleaseVersion != "latest":
		return "releaseVersion"
	case g.Version != "" && g.Version != stack.Spec.Cluster.Version:
		return "version"
	}
	return ""
}
