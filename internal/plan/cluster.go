package plan

import (
	"cmp"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

const standInAccount = "123456789012"

// Cluster is what a stack publishes.
type Cluster struct {
	// Metadata is the cluster Secret's.
	bridge.Metadata
	// ConfigMap is the data of the cluster-metadata ConfigMap.
	ConfigMap map[string]string `json:"configMap"`
	// Name, Server and Project are the Secret's keys of those names.
	Name    string `json:"name"`
	Server  string `json:"server"`
	Project string `json:"project,omitempty"`
}

func regionOf(stack *project.Stack) string { return stack.Config.Values["aws:region"] }

// Describe returns what Run would publish, in a fraction of the time.
func Describe(stack *project.Stack) (*Cluster, error) {
	s := stack.Spec
	account, region := stack.Account(), regionOf(stack)
	id := bridgetest.IdentityOf(account, region, s.Cluster.Name)
	cloud := platform.Cloud{
		AccountID: account, Region: region, OIDCProviderARN: id.OIDCProviderARN,
		VPCID: cmp.Or(givenVPC(s), id.VPCID), VPCCIDR: id.VPCCIDR, SecurityGroupID: id.SecurityGroupID,
	}
	private, public := subnetIDs(stack)
	cloud.PrivateSubnetIDs, cloud.PublicSubnetIDs = strings.Join(private, ","), strings.Join(public, ",")
	if buildsVPC(s) {
		cloud.VPCCIDR = s.Network.CIDR
	}
	if s.Cluster.Existing {
		cloud.Version = cmp.Or(s.Cluster.Version, bridgetest.DefaultVersion)
	}
	m, err := platform.Describe(s, cloud, stack.Catalog)
	if err != nil {
		return nil, err
	}
	c := &Cluster{Metadata: m, ConfigMap: m.ConfigMapData(), Name: s.GitOps.Name, Server: bridge.InClusterServer, Project: s.GitOps.Secret.Project}
	managed := s.GitOps.ArgoCD.CapabilityRoleARN != ""
	if s.GitOps.Mode == "spoke" {
		hub, _ := hubOf(stack) // A hub with bad settings is reported as its own stack.
		c.Server, managed = id.Endpoint, s.GitOps.Hub.Capability || hub != nil && hub.Spec.GitOps.ArgoCD.CapabilityRoleARN != ""
	}
	if managed {
		c.Server, c.Project = id.ARN, cmp.Or(c.Project, "default")
	}
	return c, nil
}
