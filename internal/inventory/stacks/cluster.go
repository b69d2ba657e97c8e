package stacks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/plan"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// The keys whose values come from the cloud, unless a setting gives them.
var cloudKey = regexp.MustCompile(`^(aws_account_id|aws_vpc_id|oidc_provider)$|_(arn|sqs_queue_name|sqs_queue_url|iam_role_name|instance_profile_name)$|` +
	`^aws_(private|public)_subnet_ids$|^aws_(cluster|node)_security_group_id$`)

// describe fills in the cluster of a stack that loaded.
func (p *Project) describe(c *inventory.Cluster, stack *project.Stack) {
	published, err := plan.Describe(p.withHub(stack))
	if err != nil {
		p.invalidate(c, err)
		return
	}
	c.Settings = p.settings(c.Stack, stack)
	c.Name, c.Server, c.Project, c.Metadata = published.Name, published.Server, published.Project, published.Metadata
	c.OwnCatalog = stack.Catalog
	c.Engine, c.Mode, c.Addons = stack.Spec.GitOps.Engine, stack.Spec.GitOps.Mode, c.EnabledAddons()
	c.Version, c.VersionAssumed, c.Unknown = c.Labels["kubernetes_version"], stack.Spec.Cluster.Version == "", stack.NotChecked

	encoded, _ := json.Marshal(stack.Settings) // They were decoded from JSON.
	settings := string(encoded)
	for key, value := range c.Annotations {
		if value != "" && cloudKey.MatchString(key) && !strings.Contains(settings, `"`+value+`"`) {
			c.Placeholders = append(c.Placeholders, value)
		}
	}
	if c.Server != bridge.InClusterServer {
		c.Placeholders = append(c.Placeholders, c.Server)
	}

	if c.Placeholders = append(c.Placeholders, stack.Placeholders...); stack.AccountAssumed {
		c.Placeholders = append(c.Placeholders, stack.Account())
	}

	for _, warning := range stack.Warnings {
		c.Warnings = append(c.Warnings, inventory.Problem(warning))
	}
}

// withHub gives a spoke what it needs of its hub, so that the hub's settings are not read again for each spoke.
func (p *Project) withHub(stack *project.Stack) *project.Stack {
	hub := p.Stacks[stack.HubName()]
	if hub == nil {
		return stack
	}
	spoke := *stack
	spoke.Spec.GitOps.Hub.Stack, spoke.Spec.GitOps.Hub.Capability = "", hub.Spec.GitOps.ArgoCD.CapabilityRoleARN != ""
	return &spoke
}

// joinHubs gives each spoke its hub, and invalidates those that could not register there.
func (p *Project) joinHubs() {
	// A spoke that is given its hub's details in place of its stack still shares that hub with the others.
	hubs := map[string]string{}
	for _, c := range p.Clusters {
		if c.Mode == "hub" {
			hubs[c.Annotations["aws_cluster_name"]+" in "+c.Annotations["aws_region"]] = c.Stack
		}
	}
	for _, c := range p.Clusters {
		if c.Mode != "spoke" {
			continue
		}
		stack := p.Stacks[c.Stack]
		named := stack.Spec.GitOps.Hub
		if c.Hub = stack.HubName(); c.Hub == "" {
			given := named.ClusterName + " in " + named.Region
			c.Hub = cmp.Or(hubs[given], given)
		}
		hub, fault := p.Stacks[c.Hub], ""
		switch {
		case hub == nil:
		case hub.Spec.GitOps.Mode != "hub":
			fault = fmt.Sprintf("%s has gitops.mode %s; set that to hub, or name another stack", c.Hub, hub.Spec.GitOps.Mode)
		case hub.Spec.GitOps.Engine != c.Engine:
			fault = fmt.Sprintf("%s runs %s; set gitops.engine to that", c.Hub, hub.Spec.GitOps.Engine)
		}
		if fault != "" {
			p.invalidate(c, bridge.Problems{{Path: "gitops.hub", Layer: stack.LayerOf("gitops.hub"), Message: fault}})
		}
	}
	for _, c := range p.Clusters {
		if c.Invalid {
			delete(p.Stacks, c.Stack)
		}
	}
}
