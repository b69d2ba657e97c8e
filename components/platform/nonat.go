package platform

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// networkWarnings say what a cluster without NAT cannot reach.
func (s Spec) networkWarnings(selection catalog.Selection) []string {
	if !s.lacksNAT() || !s.hasPrivateNodes(selection) {
		return nil
	}
	cause := "network.natGateways: is none, so "
	if s.usesIPv6() {
		cause += "where a host has no IPv6 address, "
	}
	var warnings []string
	if images := s.publicImages(selection); len(images) > 0 {
		warnings = append(warnings, cause+"private nodes cannot pull the public images of "+strings.Join(images, ", ")+
			"; copy them to private ECR or cache them there with a pull-through rule, and name that registry in each chart's values")
	}
	if hosts := s.engineHosts(selection); len(hosts) > 0 {
		warnings = append(warnings, cause+"the GitOps engine cannot fetch from "+strings.Join(hosts, ", ")+
			" over the internet; serve those repositories from inside the VPC, or make this cluster the spoke of a hub that has NAT")
	}
	if s.GitOps.Mode == hub && s.GitOps.capability() == "" {
		warnings = append(warnings, cause+"this hub cannot reach its spokes' public endpoints; bring routes to their private ones")
	}
	return append(warnings, s.missingEndpoints(selection)...)
}

func (s Spec) hasPrivateNodes(selection catalog.Selection) bool {
	return s.Cluster.AutoMode.Enabled || len(s.Cluster.Fargate) > 0 ||
		slices.ContainsFunc(slices.Collect(maps.Values(s.Cluster.NodeGroups)), func(g cluster.NodeGroup) bool { return !g.Public }) ||
		slices.ContainsFunc(selection.Enabled, startsNodes)
}

func (g GitOps) runsInCluster() bool { return g.Mode != spoke && g.capability() == "" }

// publicImages names what runs from registries other than private ECR, where EKS keeps its own add-ons.
func (s Spec) publicImages(selection catalog.Selection) []string {
	var owners []string
	switch {
	case !s.installsEngine():
	case s.GitOps.Engine == engineFlux:
		owners = append(owners, "Flux (ghcr.io/fluxcd)")
	default:
		owners = append(owners, "Argo CD (quay.io/argoproj/argocd, with Dex and Redis)")
	}
	for _, e := range selection.Enabled {
		if e.Addon.Chart.Repository != "" {
			owners = append(owners, "addons."+e.Addon.Name)
		}
	}
	return owners
}

// engineHosts returns the hosts of the Git and chart repositories that the engine reads from inside the VPC, and
// that no endpoint serves. The engine's own chart is not among them: Pulumi downloads it.
func (s Spec) engineHosts(selection catalog.Selection) []string {
	if !s.GitOps.runsInCluster() {
		return nil
	}
	var addresses []string
	for _, repo := range s.GitOps.Repos {
		addresses = append(addresses, repo.URL)
	}
	for _, e := range selection.Enabled {
		addresses = append(addresses, e.Addon.Chart.Repository, e.Addon.Chart.CRDs.URL)
	}
	codeCommit := slices.Contains(aws.Endpoints(s.Network.Endpoints, true), "git-codecommit")
	hosts := map[string]bool{}
	for _, address := range addresses {
		switch host := hostOf(address); {
		case host == "", outputs.IsUnknown(address), strings.Contains(host, ".dkr.ecr."), codeCommit && strings.HasPrefix(host, "git-codecommit."):
		default:
			hosts[host] = true
		}
	}
	return slices.Sorted(maps.Keys(hosts))
}

func hostOf(address string) string {
	if !strings.Contains(address, "://") { // git@host:path
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

// The endpoint of each IAM service that a controller calls itself. Others, such as kms and iam, are in policies
// mostly for what AWS does on the controller's behalf.
var endpointOfService = map[string]string{
	"acm-pca": "acm-pca", "aps": "aps", "autoscaling": "autoscaling", "cloudwatch": "monitoring", "eks": "eks",
	"elasticfilesystem": "elasticfilesystem", "elasticloadbalancing": "elasticloadbalancing", "emr-containers": "emr-containers",
	"fsx": "fsx", "logs": "logs", "secretsmanager": "secretsmanager", "sqs": "sqs", "ssm": "ssm", "vpc-lattice": "vpc-lattice",
}

var endpointsOfManagedAddon = map[string][]string{
	"amazon-cloudwatch-observability": {"logs", "monitoring"},
	"aws-efs-csi-driver":              {"elasticfilesystem"},
	"aws-fsx-csi-driver":              {"fsx"},
}

// servicesOf returns the IAM services that an add-on's policy names with its options applied, in order.
func servicesOf(e catalog.Enabled) []string {
	const name = "any"
	// Select has rendered the same policy, and reported any fault. An add-on with no policy gives no JSON.
	text, _ := e.PolicyDocument(catalog.Facts{
		Partition: name, Region: name, AccountID: name, ClusterName: name,
		Created: map[string]catalog.Created{e.Addon.Name: {QueueName: name, LogGroupName: name, NodeRoleName: name}},
	})
	var document struct{ Statement []struct{ Action any } }
	_ = json.Unmarshal([]byte(text), &document)
	services := map[string]bool{}
	for _, statement := range document.Statement {
		actions, many := statement.Action.([]any)
		if !many {
			actions = []any{statement.Action}
		}
		for _, action := range actions {
			service, _, _ := strings.Cut(fmt.Sprint(action), ":")
			services[service] = true
		}
	}
	return slices.Sorted(maps.Keys(services))
}

func (s Spec) missingEndpoints(selection catalog.Selection) []string {
	var warnings []string
	have := aws.Endpoints(s.listedEndpoints(), true)
	need := func(setting string, wanted ...string) {
		lacking := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return name == "" || slices.Contains(have, name) })
		if len(lacking) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: calls AWS, and there is no NAT; add %s to network.endpoints", setting, strings.Join(lacking, ", ")))
		}
	}
	for _, e := range selection.Enabled {
		var wanted []string
		for _, service := range servicesOf(e) {
			if wanted = append(wanted, endpointOfService[service]); service == "route53" {
				warnings = append(warnings, "addons."+e.Addon.Name+": calls Route 53, whose API is global, and there is no NAT; give it a proxy, or use a NAT gateway")
			}
		}
		need("addons."+e.Addon.Name, wanted...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Cluster.ManagedAddons)) {
		need("cluster.managedAddons."+name, endpointsOfManagedAddon[name]...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Cluster.NodeGroups)) {
		if group := s.Cluster.NodeGroups[name]; group.SSM && !group.Public {
			need("cluster.nodeGroups."+name+".ssm", "ssm", "ssmmessages")
		}
	}
	return warnings
}
