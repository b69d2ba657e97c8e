// Package plan runs the platform program against stand-in cloud answers.
package plan

import (
	"maps"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// Plan is what a stack would create and publish in an empty account.
type Plan struct {
	Resources []Resource `json:"resources"`
	// Metadata is the cluster Secret's.
	bridge.Metadata
	// ConfigMap is the data of the cluster-metadata ConfigMap.
	ConfigMap  map[string]string `json:"configMap"`
	Warnings   []string          `json:"warnings"`
	NotChecked []string          `json:"notChecked"`
}

// Resource is one resource of a Plan. Its secrets are hidden.
type Resource struct {
	URN       string         `json:"urn"`
	Type      string         `json:"type"`
	Name      string         `json:"name"`
	Parent    string         `json:"parent,omitempty"`
	Custom    bool           `json:"custom"`
	Inputs    map[string]any `json:"inputs"`
	DependsOn []string       `json:"dependsOn"`
	Protect   bool           `json:"protect,omitempty"`
}

// Run plans a stack.
func Run(stack *project.Stack) (*Plan, error) {
	cloud := bridgetest.Cloud{Config: stack.Config, AccountID: stack.Spec.AccountID}
	if deployers := stack.Spec.Cluster.Deployers; len(deployers) > 0 {
		cloud.Caller = deployers[0]
	}
	if existing := stack.Spec.Network.Existing; existing != nil {
		cloud.VPCID = existing.VPCID
	}
	result, err := cloud.Run(platform.Program)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Metadata:   bridge.Metadata{Labels: result.Outputs["labels"].(map[string]string), Annotations: result.Outputs["annotations"].(map[string]string)},
		ConfigMap:  result.Outputs["metadata"].(map[string]string),
		Warnings:   append([]string{}, result.Warnings...),
		NotChecked: append([]string{}, stack.NotChecked...),
	}
	for _, r := range result.Resources {
		p.Resources = append(p.Resources, Resource{r.URN, r.Type, r.Name, r.Parent, r.Custom, hideSecrets(r), r.DependsOn, r.Protect})
	}
	return p, nil
}

func hideSecrets(r bridgetest.Resource) map[string]any {
	inputs := maps.Clone(r.Inputs)
	for _, key := range r.SecretInputs {
		if !isInClusterData(inputs[key]) {
			inputs[key] = project.Hidden
		}
	}
	return inputs
}

// isInClusterData recognises the data of a cluster Secret that holds no credential. Pulumi marks the data of every Secret.
func isInClusterData(input any) bool {
	entries, _ := input.(map[string]any)
	texts := map[string]string{}
	for key, value := range entries {
		texts[key], _ = value.(string)
	}
	return maps.Equal(texts, bridge.InClusterData(texts["name"]))
}
