package bridge

import "errors"

// Facts is the cluster-metadata ConfigMap as an application reads it. A fact that is not published is empty.
type Facts struct {
	// ClusterName is the cluster's name in the GitOps engine, and EKSName its name in AWS.
	ClusterName, EKSName     string
	Environment              string
	AccountID, Region, VPCID string
	// OIDCProvider is the issuer, without its scheme.
	OIDCProvider string
	// Data is every key, including those of add-ons and the platform team's own.
	Data map[string]string
}

// ParseFacts reads the data of a cluster-metadata ConfigMap.
func ParseFacts(data map[string]string) (Facts, error) {
	if data["cluster_name"] == "" {
		return Facts{}, errors.New("it has no key cluster_name; run `pulumi up --refresh` on the platform's stack to restore it")
	}
	return Facts{
		ClusterName: data["cluster_name"], EKSName: data["aws_cluster_name"], Environment: data["environment"],
		AccountID: data["aws_account_id"], Region: data["aws_region"], VPCID: data["aws_vpc_id"],
		OIDCProvider: data["oidc_provider"], Data: data,
	}, nil
}

// Role returns the workload role that the platform's settings call name, such as DefaultRole, and whether there is one.
func (f Facts) Role(name string) (Role, bool) {
	prefix := variableName(name)
	role := Role{ARN: f.Data[prefix+"_iam_role_arn"], Namespace: f.Data[prefix+"_namespace"], ServiceAccount: f.Data[prefix+"_service_account"]}
	return role, role.ARN != ""
}
