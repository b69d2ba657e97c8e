package plan

import (
	"fmt"
	"maps"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/fleet"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// hubOf returns the stack that a spoke names as its hub, or nil if that is not one of the project's.
func hubOf(spoke *project.Stack) (*project.Stack, error) {
	name := spoke.HubName()
	if spoke.Project.StackFiles[name] == "" {
		return nil, nil
	}
	hub, err := spoke.Project.Load(name)
	if err != nil {
		return nil, fmt.Errorf("gitops.hub.stack: the settings of %s have problems:\n%w", name, err)
	}
	if mode := hub.Spec.GitOps.Mode; mode != "hub" {
		return nil, fmt.Errorf("gitops.hub.stack: %s has gitops.mode %s; set that to hub, or name another stack", name, mode)
	}
	return hub, nil
}

// hubOutput returns the output that a spoke reads of its hub's stack, and says so if it is made up.
func hubOutput(spoke *project.Stack) (output map[string]any, notChecked []string, err error) {
	hub, err := hubOf(spoke)
	if err != nil {
		return nil, nil, err
	}
	if hub == nil {
		region := regionOf(spoke)
		const name = "stand-in-hub"
		id, role := bridgetest.IdentityOf(standInAccount, region, name), "arn:"+bridge.Partition(region)+":iam::"+standInAccount+":role/"+name
		output, err = fleet.Offer{
			ClusterName: name, Region: region, Server: id.Endpoint, CertificateAuthority: id.CertificateAuthority,
			RoleARN: role, RegistrarRoleARN: role + "-registrar",
		}.Output()
		return output, []string{"the hub " + spoke.Spec.GitOps.Hub.Stack + ", which has no stack file in this project"}, err
	}
	result, err := run(hub, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("gitops.hub.stack: %w", err)
	}
	output = maps.Clone(result.Outputs[fleet.OfferOutput].(map[string]any))
	// Where either side leaves it to its credentials, only stand-ins could disagree.
	named := func(s *project.Stack) bool { return s.Spec.AccountID != "" || len(s.Spec.Cluster.Deployers) > 0 }
	if !named(spoke) || !named(hub) && len(hub.Spec.GitOps.SpokeAccounts) == 0 {
		delete(output, "spokeAccounts")
	}
	if len(spoke.Spec.Cluster.Deployers) == 0 || len(hub.Spec.Cluster.Deployers)+len(hub.Spec.GitOps.SpokeDeployers) == 0 {
		delete(output, "spokeDeployers")
	}
	return output, nil, nil
}
