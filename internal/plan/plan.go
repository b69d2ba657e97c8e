// Package plan runs the platform program against stand-in cloud answers.
package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/fleet"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/warning"
)

// Plan is what a stack would create and publish in an empty account.
type Plan struct {
	Resources []Resource `json:"resources"`
	Cluster
	Warnings   []string `json:"warnings"`
	NotChecked []string `json:"notChecked"`
	// WarningRules has, for a warning, the rule of check that finds the same.
	WarningRules map[string]string `json:"-"`
	// SecretPlace and ConfigMapPlace say in words where the two are. With Flux there is no Secret.
	SecretPlace, ConfigMapPlace string `json:"-"`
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
	result, err := run(stack, nil)
	if err != nil {
		return nil, err
	}
	described, err := Describe(stack)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Resources: result.resources(), Cluster: *described, NotChecked: append(result.notChecked, stack.NotChecked...),
		Warnings: append([]string{}, result.Warnings...), WarningRules: result.warningRules,
	}
	for name, into := range map[string]*map[string]string{"labels": &p.Labels, "annotations": &p.Annotations, "metadata": &p.ConfigMap} {
		// One that holds a placeholder is unknown to the program.
		if published, known := result.Outputs[name].(map[string]string); known {
			*into = published
		}
	}
	for _, r := range result.Resources {
		switch metadata, _ := r.Inputs["metadata"].(map[string]any); {
		case isChildOf(r, "ClusterSecret"):
			p.SecretPlace = fmt.Sprintf("%s/%s", metadata["namespace"], metadata["name"])
			if stack.Spec.GitOps.Mode == "spoke" {
				p.SecretPlace += " on the hub"
			}
		case isChildOf(r, "Metadata"):
			p.ConfigMapPlace = fmt.Sprintf("%s/%s", metadata["namespace"], metadata["name"])
		}
	}
	return p, nil
}

// Program is the built-in program, but stands in for a project's own code too: it publishes the keys under fromCode.
func Program(ctx *pulumi.Context) error {
	spec, err := platform.Settings(ctx, nil)
	if err != nil {
		return err
	}
	p, err := platform.New(ctx, "platform", &platform.Args{
		Spec: spec, MoreLabels: pulumi.ToStringMap(spec.FromCode.Labels), MoreAnnotations: pulumi.ToStringMap(spec.FromCode.Annotations),
	})
	if err == nil {
		p.Export(ctx)
	}
	return err
}

// A runResult is what the program did, and what had to be made up for it.
type runResult struct {
	*bridgetest.Result
	notChecked   []string
	warningRules map[string]string
}

func run(stack *project.Stack, deployed pulumi.MockResourceMonitor) (runResult, error) {
	s, notChecked := stack.Spec, []string{}
	cloud := bridgetest.Cloud{Config: stack.Config, AccountID: stack.Account(), Mocks: deployed, VPCID: givenVPC(s), Subnets: existingSubnets(stack)}
	// The stack's own Warnings say more exactly which credential is in the open.
	cloud.Secret = append(slices.Clip(cloud.Secret), cloud.Project+":credentials")
	if len(s.Cluster.Deployers) > 0 {
		cloud.Caller = s.Cluster.Deployers[0]
	}
	if s.Cluster.Existing {
		cloud.Clusters = map[string]bridgetest.Cluster{s.Cluster.Name: {Version: s.Cluster.Version, OIDCProvider: s.Cluster.ReusesOIDCProvider()}}
		madeUp := "VPC and authentication mode"
		if s.Cluster.Version == "" {
			madeUp = "version, " + madeUp
		}
		notChecked = append(notChecked, "the existing cluster; its "+madeUp+" are stand-ins")
	}
	if s.Network.Existing != nil {
		notChecked = append(notChecked, "the existing VPC; its range, and its subnets' zones and addresses, are stand-ins")
	}
	if len(s.Network.Endpoints) > 0 {
		notChecked = append(notChecked, "whether the region offers each of network.endpoints")
	}
	if name := s.GitOps.Hub.Stack; s.GitOps.Mode == "spoke" && name != "" {
		output, madeUp, err := hubOutput(stack)
		if err != nil {
			return runResult{}, err
		}
		cloud.Stacks, notChecked = map[string]map[string]any{name: {fleet.OfferOutput: output}}, append(notChecked, madeUp...)
	}
	rules := map[string]string{}
	result, err := cloud.Run(func(ctx *pulumi.Context) error { return Program(warning.WithRules(ctx, rules)) })
	return runResult{result, notChecked, rules}, err
}

func (result runResult) resources() []Resource {
	all := make([]Resource, len(result.Resources))
	for i, r := range result.Resources {
		all[i] = Resource{r.URN, r.Type, r.Name, r.Parent, r.Custom, hideSecrets(r), r.DependsOn, r.Protect}
	}
	return all
}

func isChildOf(r bridgetest.Resource, component string) bool {
	return r.Parent != "" && string(resource.URN(r.Parent).Type()) == "gitops-bridge:index:"+component
}

func hideSecrets(r bridgetest.Resource) map[string]any {
	inputs := maps.Clone(r.Inputs)
	for _, key := range r.SecretInputs {
		// Pulumi marks the data of every Secret, but the platform's cluster Secret holds no credential.
		if !isChildOf(r, "ClusterSecret") {
			inputs[key] = redact.Hidden
		}
	}
	// A secret among Helm values is under a key that says so, and the policy has rules about the rest.
	if values := r.Inputs["values"]; values != nil && r.Type == "kubernetes:helm.sh/v3:Release" {
		inputs["values"] = project.HideCredentials(values)
	}
	return inputs
}
