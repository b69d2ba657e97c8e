package emulator

import "slices"

// autoScalingGroup is the one that EKS makes for a node group. Only its tags are served.
type autoScalingGroup struct {
	Name string `json:"name"`
	tags map[string]groupTag
}

type groupTag struct {
	ResourceID                                  string `xml:"ResourceId"`
	ResourceType, Key, Value, PropagateAtLaunch string
}

func (em *Emulator) autoScalingGroups(s scope) map[string]autoScalingGroup {
	groups := map[string]autoScalingGroup{}
	for _, cl := range em.clusters {
		for _, g := range cl.nodeGroups {
			if group := g.Resources.AutoScalingGroups[0]; cl.scope == s {
				groups[group.Name] = group
			}
		}
	}
	return groups
}

// changeGroupTags serves CreateOrUpdateTags and DeleteTags.
func (em *Emulator) changeGroupTags(r *request) (any, error) {
	groups := em.autoScalingGroups(r.scope)
	for _, member := range r.members("Tags.member.", ".Key") {
		get := func(field string) string { return r.params.Get(member + "." + field) }
		tag := groupTag{get("ResourceId"), get("ResourceType"), get("Key"), get("Value"), get("PropagateAtLaunch")}
		switch group, found := groups[tag.ResourceID]; {
		case !found:
			return nil, refuse("ValidationError", "AutoScalingGroup name not found - %s", tag.ResourceID)
		case !validTag(tag.Key, tag.Value):
			return nil, refuse("ValidationError", "The tag %q is not valid.", tag.Key)
		case r.action == "DeleteTags":
			delete(group.tags, tag.Key)
		default:
			group.tags[tag.Key] = tag
		}
	}
	return struct{}{}, nil
}

func (em *Emulator) describeGroupTags(r *request) (any, error) {
	var out struct {
		Tags []groupTag `xml:"DescribeTagsResult>Tags>member"`
	}
	groups := em.autoScalingGroups(r.scope)
	for _, name := range sortedKeys(groups) {
		for _, key := range sortedKeys(groups[name].tags) {
			tag := groups[name].tags[key]
			fields := map[string]string{"auto-scaling-group": name, "key": key, "value": tag.Value, "propagate-at-launch": tag.PropagateAtLaunch}
			if !slices.ContainsFunc(r.members("Filters.member.", ".Name"), func(filter string) bool {
				return !slices.Contains(r.list(filter+".Values.member."), fields[r.params.Get(filter+".Name")])
			}) {
				out.Tags = append(out.Tags, tag)
			}
		}
	}
	return out, nil
}
