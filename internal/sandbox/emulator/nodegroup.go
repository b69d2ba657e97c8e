package emulator

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

type nodeGroup struct {
	record
	machines
	Name         string            `json:"nodegroupName"`
	ARN          string            `json:"nodegroupArn"`
	Cluster      string            `json:"clusterName"`
	Status       string            `json:"status"`
	Role         string            `json:"nodeRole"`
	Subnets      []string          `json:"subnets"`
	CapacityType string            `json:"capacityType"`
	Scaling      scaling           `json:"scalingConfig"`
	Labels       map[string]string `json:"labels"`
	Taints       []taint           `json:"taints,omitempty"`
	Rollout      rollout           `json:"updateConfig"`
	Repair       json.RawMessage   `json:"nodeRepairConfig,omitempty"`
	Resources    struct {
		AutoScalingGroups []autoScalingGroup `json:"autoScalingGroups"`
	} `json:"resources"`
	Health struct {
		Issues []answer `json:"issues"`
	} `json:"health"`

	subnets   []routedSubnet
	instances []instance
}

type scaling struct {
	Min     int `json:"minSize"`
	Max     int `json:"maxSize"`
	Desired int `json:"desiredSize"`
}

type taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}

type rollout struct {
	Count      int    `json:"maxUnavailable,omitempty"`
	Percentage int    `json:"maxUnavailablePercentage,omitempty"`
	Strategy   string `json:"updateStrategy,omitempty"`
}

func onNodeGroup(serve func(*eksCall, *nodeGroup) (answer, error)) func(*eksCall) (answer, error) {
	return on("node group", func(c *cluster) map[string]*nodeGroup { return c.nodeGroups }, serve)
}

func (em *Emulator) createNodeGroup(c *eksCall) (answer, error) {
	cl := c.cluster
	g := &nodeGroup{CapacityType: "ON_DEMAND", Scaling: scaling{1, 2, 2}, Labels: map[string]string{}}
	c.decode(g)
	if err := g.start(); err != nil {
		return nil, err
	}
	g.Rollout = cmp.Or(g.Rollout, rollout{Count: 1})
	switch {
	case !resourceName.MatchString(g.Name) || len(g.Name) > 63:
		return nil, invalid("The node group name %q must match %s and have at most 63 characters.", g.Name, resourceName)
	case cl.nodeGroups[g.Name] != nil:
		return nil, inUse("NodeGroup already exists with name %s and cluster name %s", g.Name, cl.Name)
	case g.Version != "" && g.Version != cl.Version:
		return nil, invalid("Nodegroup Kubernetes version should be equal to Cluster kubernetes version %s", cl.Version)
	}
	if err := cmp.Or(g.checkConfig(), em.resolveMachines(c, &g.machines)); err != nil {
		return nil, err
	}
	role, err := em.requireServiceRole(c.request, g.Role, "ec2")
	if err != nil {
		return nil, err
	}
	subnets, err := em.routedSubnets(c, g.Subnets)
	if err != nil {
		return nil, err
	}
	nodes := newNodes{role, subnets, g.data, g.image.windows}
	if err := em.checkPlacement(c, nodes); err != nil {
		return nil, err
	}
	g.Status, g.Health.Issues, g.subnets = active, []answer{}, subnets
	if obstacle := em.obstacleToJoining(c, nodes); obstacle != "" && g.Scaling.Desired > 0 {
		g.Status = "CREATE_FAILED"
		g.Health.Issues = []answer{{"code": "NodeCreationFailure", "message": "Instances failed to join the kubernetes cluster: " + obstacle}}
	}
	id := randomID()
	g.Cluster, g.ARN = cl.Name, c.arn("eks", "nodegroup", cl.Name, g.Name, id)
	g.Resources.AutoScalingGroups = []autoScalingGroup{{"eks-" + g.Name + "-" + id, map[string]groupTag{}}}
	if cl.entries[g.Role] == nil {
		cl.addEntry(&accessEntry{Type: nodes.entryType(), automatic: true}, role)
	}
	cl.nodeGroups[g.Name], c.subject = g, g.Name
	return describeNodeGroup(c, g)
}

func (g *nodeGroup) checkConfig() error {
	switch s := g.Scaling; {
	case s.Min < 0 || s.Max < 1:
		return invalid("minSize must be at least 0, and maxSize at least 1.")
	case s.Min > s.Desired:
		return invalid("Minimum capacity %d can't be greater than desired size %d", s.Min, s.Desired)
	case s.Desired > s.Max:
		return invalid("desired capacity %d can't be greater than max size %d", s.Desired, s.Max)
	case (g.Rollout.Count > 0) == (g.Rollout.Percentage > 0) || g.Rollout.Count > 100 || g.Rollout.Percentage > 100:
		return invalid("Give either maxUnavailable or maxUnavailablePercentage, from 1 to 100.")
	}
	for key, value := range g.Labels {
		if len(key) > 63 || value == "" || validation.IsQualifiedName(key) != nil || validation.IsValidLabelValue(value) != nil {
			return invalid("The label %s=%s is not valid.", key, value)
		}
		for _, reserved := range []string{"kubernetes.io/", "k8s.io/", "eks.amazonaws.com/"} {
			if strings.HasPrefix(key, reserved) {
				return invalid("Label cannot start with reserved prefixes: %s", key)
			}
		}
	}
	for _, t := range g.Taints {
		if len(t.Key) > 63 || validation.IsQualifiedName(t.Key) != nil || validation.IsValidLabelValue(t.Value) != nil || taintEffects[t.Effect] == "" {
			return invalid("The taint %s=%s:%s is not valid.", t.Key, t.Value, t.Effect)
		}
	}
	return nil
}

func updateNodeGroupConfig(c *eksCall, g *nodeGroup) (answer, error) {
	var in struct {
		Labels struct {
			AddOrUpdateLabels map[string]string
			RemoveLabels      []string
		}
		Taints           struct{ AddOrUpdateTaints, RemoveTaints []taint }
		ScalingConfig    scaling
		UpdateConfig     rollout
		NodeRepairConfig json.RawMessage
	}
	in.ScalingConfig, in.NodeRepairConfig = g.Scaling, slices.Clone(g.Repair)
	c.decode(&in)
	next := *g
	next.Scaling, next.Rollout, next.Repair = in.ScalingConfig, cmp.Or(in.UpdateConfig, g.Rollout), in.NodeRepairConfig
	next.Labels = map[string]string{}
	maps.Copy(next.Labels, g.Labels)
	maps.DeleteFunc(next.Labels, func(key, _ string) bool { return slices.Contains(in.Labels.RemoveLabels, key) })
	maps.Copy(next.Labels, in.Labels.AddOrUpdateLabels)
	changed := slices.Concat(in.Taints.RemoveTaints, in.Taints.AddOrUpdateTaints)
	next.Taints = append(slices.DeleteFunc(slices.Clone(g.Taints), func(old taint) bool {
		return slices.ContainsFunc(changed, func(t taint) bool { return t.Key == old.Key && t.Effect == old.Effect })
	}), in.Taints.AddOrUpdateTaints...)
	if err := next.checkConfig(); err != nil {
		return nil, err
	}
	*g = next
	g.touch()
	return c.cluster.updated("ConfigUpdate"), nil
}

func describeNodeGroup(_ *eksCall, g *nodeGroup) (answer, error) { return answer{"nodegroup": g}, nil }

func listNodeGroups(c *eksCall) (answer, error) {
	return answer{"nodegroups": sortedKeys(c.cluster.nodeGroups)}, nil
}

func deleteNodeGroup(c *eksCall, g *nodeGroup) (answer, error) {
	delete(c.cluster.nodeGroups, g.Name)
	c.cluster.dropUnusedEntry(g.Role)
	g.Status = "DELETING"
	return describeNodeGroup(c, g)
}

func (c *cluster) hasNodeGroup(match func(*nodeGroup) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.nodeGroups)), match)
}

func (c *cluster) hasLinuxNodes() bool {
	return c.hasNodeGroup(func(g *nodeGroup) bool { return g.Status == active && g.Scaling.Desired > 0 && !g.image.windows })
}
