package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// Resources returns those of Run, and spends no time on the rest.
func Resources(stack *project.Stack) ([]Resource, error) { return resources(stack, nil) }

func resources(stack *project.Stack, deployed pulumi.MockResourceMonitor) ([]Resource, error) {
	result, err := run(stack, deployed)
	if err != nil {
		return nil, err
	}
	return result.resources(), nil
}

// Update is Resources in an account where earlier ones of the stack are deployed. The error is the one with which
// `pulumi up` would refuse the edit, and so comes from the very guards that protect the cluster.
func Update(stack *project.Stack, deployed []Resource) ([]Resource, error) {
	if stack.Spec.Network.Existing == nil {
		return resources(stack, deployedMocks{deployed})
	}
	// The zones of an existing VPC's subnets are made up, so no change among them can be judged.
	planned, err := Resources(stack)
	if err != nil {
		return nil, err
	}
	deployed = slices.DeleteFunc(slices.Clone(deployed), func(r Resource) bool { return r.Type == stashType && strings.Contains(r.Name, "-zone-") })
	if was, is := slices.IndexFunc(deployed, isCluster), slices.IndexFunc(planned, isCluster); was >= 0 && is >= 0 {
		deployed[was].Inputs = maps.Clone(deployed[was].Inputs)
		deployed[was].Inputs["vpcConfig"] = planned[is].Inputs["vpcConfig"]
	}
	_, err = run(stack, deployedMocks{deployed})
	return planned, err
}

func isCluster(r Resource) bool { return r.Type == clusterType }

// deployedMocks answer as the state and EKS would, once a plan has been applied.
type deployedMocks struct{ resources []Resource }

const (
	stashType     = "pulumi:index:Stash"
	clusterType   = "aws:eks/cluster:Cluster"
	nodeGroupType = "aws:eks/nodeGroup:NodeGroup"
)

// NewResource implements pulumi.MockResourceMonitor.
func (d deployedMocks) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	for _, r := range d.resources {
		if r.Type == stashType && args.TypeToken == stashType && r.Name == args.Name {
			return r.Name, resource.NewPropertyMapFromMap(map[string]any{"output": r.Inputs["input"]}), nil
		}
	}
	return "", nil, nil
}

// Call implements pulumi.MockResourceMonitor.
func (d deployedMocks) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
	var cluster map[string]any
	groups, names := map[string]map[string]any{}, []string{}
	for _, r := range d.resources {
		if isCluster(r) {
			cluster = r.Inputs
		} else if prefix, _ := r.Inputs["nodeGroupNamePrefix"].(string); r.Type == nodeGroupType {
			const generatedDigits = 26
			name := prefix + strings.Repeat("0", generatedDigits)
			groups[name], names = r.Inputs, append(names, name)
		}
	}
	var answer map[string]any
	switch {
	case cluster == nil: // The stack bridges one that exists, for which there are stand-ins already.
		return nil, nil
	case args.Token == "aws:eks/getClusters:getClusters":
		answer = map[string]any{"names": []any{cluster["name"]}}
	case args.Token == "aws:eks/getCluster:getCluster":
		answer = asLookup(cluster, "computeConfig", "kubernetesNetworkConfig", "zonalShiftConfig", "storageConfig")
	case args.Token == "aws:eks/getNodeGroups:getNodeGroups":
		answer = map[string]any{"names": names}
	case args.Token == "aws:eks/getNodeGroup:getNodeGroup":
		name := args.Args["nodeGroupName"].StringValue()
		answer = asLookup(groups[name], "scalingConfig", "launchTemplate")
		if answer["nodeGroupName"] = name; answer["amiType"] == nil {
			answer["amiType"] = "CUSTOM"
		}
	default:
		return nil, nil
	}
	answer["status"] = "ACTIVE"
	return resource.NewPropertyMapFromMap(answer), nil
}

// asLookup turns a resource's inputs into the answer of its lookup, which has the named blocks as lists.
func asLookup(inputs map[string]any, blocks ...string) map[string]any {
	answer := maps.Clone(inputs)
	for _, key := range blocks {
		if block, set := answer[key]; set {
			answer[key+"s"] = []any{block}
			delete(answer, key)
		}
	}
	return answer
}
