package argocd

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// Connection is how Argo CD reaches a cluster. Set one of Kubeconfig, EKS and ARN; with none, it is the cluster
// where Argo CD runs.
type Connection struct {
	// Kubeconfig is the text of one, whose current context has a client certificate, a token or an exec plugin.
	// Argo CD's own pods run the plugin.
	Kubeconfig pulumi.StringInput
	// Server replaces the kubeconfig's, where Argo CD reaches the cluster by another address than its users do.
	Server pulumi.StringInput
	// EKS is reached with the AWS identity of Argo CD's pods.
	EKS *EKS
	// ARN is an EKS cluster's, for the Argo CD that EKS manages as a capability.
	ARN pulumi.StringInput
}

// EKS is an EKS cluster as Argo CD reaches it. All but RoleARN are required.
type EKS struct {
	// Name is the cluster's in EKS.
	Name     pulumi.StringInput
	Endpoint pulumi.StringInput
	// CertificateAuthority is PEM, or PEM in base64.
	CertificateAuthority pulumi.StringInput
	// RoleARN is the role that Argo CD assumes first.
	RoleARN pulumi.StringInput
}

// config is the key of that name in a cluster Secret.
type config struct {
	Username           string      `json:"username,omitempty"`
	Password           string      `json:"password,omitempty"`
	BearerToken        string      `json:"bearerToken,omitempty"`
	TLS                tlsConfig   `json:"tlsClientConfig"`
	AWS                *awsConfig  `json:"awsAuthConfig,omitempty"`
	Exec               *execConfig `json:"execProviderConfig,omitempty"`
	DisableCompression bool        `json:"disableCompression,omitempty"`
	ProxyURL           string      `json:"proxyUrl,omitempty"`
}

type tlsConfig struct {
	Insecure   bool   `json:"insecure"`
	ServerName string `json:"serverName,omitempty"`
	CertData   []byte `json:"certData,omitempty"`
	KeyData    []byte `json:"keyData,omitempty"`
	CAData     []byte `json:"caData,omitempty"`
}

type awsConfig struct {
	ClusterName string `json:"clusterName"`
	RoleARN     string `json:"roleARN,omitempty"`
}

type execConfig struct {
	Command    string            `json:"command"`
	Args       []string          `json:"args,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
	APIVersion string            `json:"apiVersion"`
}

func (c Connection) check(name string) bridge.Problems {
	var ps bridge.Problems
	ways := countTrue(c.Kubeconfig != nil, c.EKS != nil, c.ARN != nil)
	switch {
	case ways > 1:
		ps.Addf("Connection", "has more than one of Kubeconfig, EKS and ARN; keep one")
	case c.Server != nil && c.Kubeconfig == nil:
		ps.Addf("Server", "replaces the server of Kubeconfig, which is not set; set that too")
	case c.EKS != nil && (c.EKS.Name == nil || c.EKS.Endpoint == nil || c.EKS.CertificateAuthority == nil):
		ps.Addf("EKS", "needs Name, Endpoint and CertificateAuthority; pass those of a cluster.Cluster")
	case ways == 1 && c.ARN == nil && name == "in-cluster":
		ps.Addf("Name", "in-cluster is Argo CD's name for the cluster where it runs; choose another")
	}
	return ps
}

// data returns the Secret's data, not yet in base64.
func (c Connection) data(name string, scope Scope) pulumi.StringMapOutput {
	compose := func(server string, how *config) (map[string]string, error) {
		data := scope.keys()
		data["name"], data["server"] = name, server
		if how == nil {
			data["project"] = cmp.Or(scope.Project, "default")
			return data, nil
		}
		if u, err := url.Parse(server); err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil {
			return nil, fmt.Errorf("the server of cluster %s is not an https:// URL without credentials; give its API server's", name)
		}
		encoded, err := json.Marshal(how)
		data["server"], data["config"] = strings.TrimRight(server, "/"), string(encoded)
		return data, err
	}
	var data pulumix.Output[map[string]string]
	switch {
	case c.Kubeconfig != nil:
		data = outputs.Apply2(c.Kubeconfig.ToStringOutput(), orEmpty(c.Server).ToStringOutput(), func(kubeconfig, given string) (map[string]string, error) {
			server, how, err := readKubeconfig(kubeconfig, given)
			if err != nil {
				return nil, fmt.Errorf("the kubeconfig of cluster %s %w", name, err)
			}
			return compose(server, how)
		})
	case c.EKS != nil:
		endpoint, authority, cluster := c.EKS.Endpoint.ToStringOutput(), c.EKS.CertificateAuthority.ToStringOutput(), c.EKS.Name.ToStringOutput()
		data = outputs.Apply4(endpoint, authority, cluster, orEmpty(c.EKS.RoleARN).ToStringOutput(), func(endpoint, authority, cluster, role string) (map[string]string, error) {
			ca, err := certificates(authority)
			if err != nil {
				return nil, fmt.Errorf("the certificate authority of cluster %s %w", name, err)
			}
			return compose(endpoint, &config{TLS: tlsConfig{CAData: ca}, AWS: &awsConfig{cluster, role}})
		})
	case c.ARN != nil:
		data = outputs.Apply(c.ARN.ToStringOutput(), func(arn string) (map[string]string, error) {
			if !strings.HasPrefix(arn, "arn:") || !strings.Contains(arn, ":cluster/") {
				return nil, fmt.Errorf("%q, given for cluster %s, is not the ARN of an EKS cluster", arn, name)
			}
			return compose(arn, nil)
		})
	default:
		inCluster, _ := compose(bridge.InClusterServer, &config{}) // That server is valid.
		data = pulumix.Val(inCluster)
	}
	return pulumi.ToSecret(pulumix.Cast[pulumi.StringMapOutput](data)).(pulumi.StringMapOutput)
}

func countTrue(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

func orEmpty(text pulumi.StringInput) pulumi.StringInput {
	if text == nil {
		return pulumi.String("")
	}
	return text
}

// certificates returns PEM, whether or not it came in base64.
func certificates(text string) ([]byte, error) {
	ca, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil {
		ca = []byte(text)
	}
	if block, _ := pem.Decode(ca); block == nil {
		return nil, errors.New("is neither PEM nor PEM in base64; pass it as EKS reports it")
	}
	return ca, nil
}
