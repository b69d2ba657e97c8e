package emulator

import "slices"

// moto has no placement groups.
type placementGroup struct {
	ID       string   `xml:"groupId"`
	ARN      string   `xml:"groupArn"`
	Name     string   `xml:"groupName"`
	State    string   `xml:"state"`
	Strategy string   `xml:"strategy"`
	Tags     []ec2Tag `xml:"tagSet>item"`
}

type ec2Tag struct {
	Key   string `xml:"key"`
	Value string `xml:"value"`
}

func (em *Emulator) placementGroup(s scope, name string) (placementGroup, error) {
	g, found := em.placementGroups[s.arn("ec2", "placement-group", name)]
	if !found {
		return g, refuse("InvalidPlacementGroup.Unknown", "The placement group '%s' is unknown.", name)
	}
	return g, nil
}

func (em *Emulator) createPlacementGroup(r *request) (any, error) {
	name := r.params.Get("GroupName")
	if _, err := em.placementGroup(r.scope, name); err == nil {
		return nil, refuse("InvalidPlacementGroup.Duplicate", "The placement group '%s' already exists.", name)
	}
	g := placementGroup{ID: "pg-" + randomID()[:17], ARN: r.arn("ec2", "placement-group", name), Name: name, State: "available", Strategy: r.params.Get("Strategy")}
	g.tag(r, "TagSpecification.1.Tag.")
	em.placementGroups[g.ARN] = g
	return struct {
		Group placementGroup `xml:"placementGroup"`
	}{g}, nil
}

func (em *Emulator) describePlacementGroups(r *request) (any, error) {
	var out struct {
		Groups []placementGroup `xml:"placementGroupSet>item"`
	}
	names := r.list("GroupName.")
	if names == nil {
		names = em.placementGroupNames(r.scope)
	}
	for _, name := range names {
		g, err := em.placementGroup(r.scope, name)
		if err != nil {
			return nil, err
		}
		out.Groups = append(out.Groups, g)
	}
	return out, nil
}

// tag sets, or under DeleteTags removes, the tags that a request lists.
func (g *placementGroup) tag(r *request, list string) {
	g.Tags = slices.Clone(g.Tags) // An answer may still be reading them.
	for _, member := range r.members(list, ".Key") {
		tag := ec2Tag{r.params.Get(member + ".Key"), r.params.Get(member + ".Value")}
		g.Tags = slices.DeleteFunc(g.Tags, func(old ec2Tag) bool { return old.Key == tag.Key })
		if r.action != "DeleteTags" {
			g.Tags = append(g.Tags, tag)
		}
	}
}

func (em *Emulator) tagPlacementGroup(r *request) (out any, _ error) {
	for arn, g := range em.placementGroups {
		if g.ID == r.params.Get("ResourceId.1") {
			g.tag(r, "Tag.")
			em.placementGroups[arn], out = g, struct{}{}
		}
	}
	return out, nil
}

func (em *Emulator) placementGroupNames(s scope) (names []string) {
	for arn, g := range em.placementGroups {
		if arn == s.arn("ec2", "placement-group", g.Name) {
			names = append(names, g.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (em *Emulator) deletePlacementGroup(r *request) (any, error) {
	g, err := em.placementGroup(r.scope, r.params.Get("GroupName"))
	for _, cl := range em.clusters {
		if cl.scope == r.scope && err == nil && cl.hasNodeGroup(func(n *nodeGroup) bool { return n.data.text("placement/groupName") == g.Name }) {
			return nil, refuse("InvalidPlacementGroup.InUse", "The placement group '%s' is in use and may not be deleted.", g.Name)
		}
	}
	delete(em.placementGroups, g.ARN)
	return struct{}{}, err
}
