package bridge

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// DefaultRole is the workload role that is also published as iam_role_arn.
const DefaultRole = "default"

// Cluster is what is known of a cluster, from settings and from the cloud.
type Cluster struct {
	// Name is the cluster's name in Argo CD.
	Name              string
	Environment       string
	KubernetesVersion string
	// Namespace is Argo CD's.
	Namespace  string
	BaseDomain string
	EKS        EKS
	Roles      map[string]Role
	Repos      map[string]Repo
}

// EKS is the AWS side of a Cluster.
type EKS struct {
	Name, Region, AccountID, VPCID, OIDCProviderARN string
	// Identity says how pods get roles: irsa or pod-identity.
	Identity string
}

// Role is a workload's IAM role and the service account that it trusts.
type Role struct {
	ARN, Namespace, ServiceAccount string
}

// Metadata returns the bridge's own keys for the cluster. A fact that is not known is left out.
func (c Cluster) Metadata() Metadata {
	_, issuer, _ := strings.Cut(c.EKS.OIDCProviderARN, ":oidc-provider/")
	m := Metadata{
		Labels: map[string]string{
			"cluster_name":       c.Name,
			"environment":        c.Environment,
			"kubernetes_version": c.KubernetesVersion,
			"aws_cluster_name":   c.EKS.Name,
		},
		Annotations: map[string]string{
			"cluster_name":      c.Name,
			"environment":       c.Environment,
			"argocd_namespace":  c.Namespace,
			"base_domain":       c.BaseDomain,
			"aws_cluster_name":  c.EKS.Name,
			"aws_region":        c.EKS.Region,
			"aws_account_id":    c.EKS.AccountID,
			"aws_vpc_id":        c.EKS.VPCID,
			"aws_identity":      c.EKS.Identity,
			"oidc_provider":     issuer,
			"oidc_provider_arn": c.EKS.OIDCProviderARN,
			"iam_role_arn":      c.Roles[DefaultRole].ARN,
		},
	}
	if c.EKS.Region != "" {
		m.Annotations["aws_partition"] = Partition(c.EKS.Region)
	}
	// EKS allows names that a label cannot hold. ApplicationSets test that this label exists, and read the annotation.
	if len(validation.IsValidLabelValue(c.EKS.Name)) > 0 {
		m.Labels["aws_cluster_name"] = c.Name
	}
	for name, role := range c.Roles {
		prefix := variableName(name)
		m.Annotations[prefix+"_iam_role_arn"] = role.ARN
		m.Annotations[prefix+"_namespace"] = role.Namespace
		m.Annotations[prefix+"_service_account"] = role.ServiceAccount
	}
	for _, entries := range []map[string]string{m.Labels, m.Annotations} {
		maps.DeleteFunc(entries, func(_, value string) bool { return value == "" })
	}
	for name, repo := range c.Repos {
		repo.publish(name, m.Annotations)
	}
	return m
}
