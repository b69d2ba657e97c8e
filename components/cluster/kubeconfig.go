package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
)

// AssumeRole is the role that an AWS provider assumes.
type AssumeRole struct {
	// The role's ARN.
	RoleARN string `json:"roleArn"`
	// The external ID that its trust policy asks for, if any.
	ExternalID string `json:"externalId"`
}

// `aws eks get-token` can assume one role. When the provider assumes another first, this script takes that step.
// All that varies comes in as arguments: region, role, external ID, then those of the second command.
const assumeFirst = `set -e
keys=$(aws sts assume-role --region "$1" --role-arn "$2" ${3:+"--external-id=$3"} --role-session-name gitops-bridge \
  --query 'Credentials.[AccessKeyId,SecretAccessKey,SessionToken]' --output text)
shift 3
printf '%s\n' "$keys" | {
  read -r AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
  export AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
  exec aws "$@"
}`

// credentials are the environment and first role that give the aws command the provider's identity. They hold
// only what the provider was told explicitly: whatever is ambient reaches the command by itself, and stays out of state.
type credentials struct {
	env   map[string]string
	first AssumeRole
}

func (b *builder) credentials() (credentials, error) {
	env, first := map[string]string{}, b.args.ProviderRole
	if p, ok := b.awsProvider().(*aws.Provider); ok {
		for variable, output := range map[string]pulumi.StringPtrOutput{
			"AWS_PROFILE": p.Profile, "AWS_ACCESS_KEY_ID": p.AccessKey, "AWS_SECRET_ACCESS_KEY": p.SecretKey, "AWS_SESSION_TOKEN": p.Token,
		} {
			// A preview calls an unset output unknown. It cannot truly be, since the provider has answered lookups.
			resolved, err := internals.UnsafeAwaitOutput(b.ctx.Context(), output.Elem())
			if err != nil {
				return credentials{}, err
			}
			env[variable], _ = resolved.Value.(string)
		}
		return credentials{env, first}, nil
	}
	for variable, key := range map[string]string{
		"AWS_PROFILE": "profile", "AWS_ACCESS_KEY_ID": "accessKey", "AWS_SECRET_ACCESS_KEY": "secretKey", "AWS_SESSION_TOKEN": "token",
	} {
		env[variable], _ = b.ctx.GetConfig("aws:" + key)
	}
	if text, set := b.ctx.GetConfig("aws:assumeRole"); set && first.RoleARN == "" {
		if err := json.Unmarshal([]byte(text), &first); err != nil {
			return credentials{}, fmt.Errorf("aws:assumeRole: write it as a map whose roleArn and externalId are quoted text: %w", err)
		}
	}
	return credentials{env, first}, nil
}

// Remote is an EKS cluster to reach, in any account and region. All but RoleARN is required.
type Remote struct {
	Name, Region, Endpoint pulumi.StringInput
	// CertificateAuthority is PEM, in base64.
	CertificateAuthority pulumi.StringInput
	// RoleARN is the role to assume. Without one, the cluster sees the AWS provider's own identity.
	RoleARN pulumi.StringInput
}

// KubeconfigFor returns a secret kubeconfig for another cluster, which starts from the same credentials as c's own.
func (c *Cluster) KubeconfigFor(r Remote) pulumi.StringOutput {
	if r.RoleARN == nil {
		r.RoleARN = pulumi.String("")
	}
	remote := pulumi.StringMap{"name": r.Name, "region": r.Region, "endpoint": r.Endpoint, "ca": r.CertificateAuthority, "role": r.RoleARN}
	text := remote.ToStringMapOutput().ApplyT(func(v map[string]string) (string, error) {
		if v["name"] == "" || v["region"] == "" || v["endpoint"] == "" || v["ca"] == "" {
			return "", errors.New("a kubeconfig needs the cluster's Name, Region, Endpoint and CertificateAuthority; give all four")
		}
		return kubeconfigText(v["name"], v["endpoint"], v["ca"], tokenCommand(v["name"], v["region"], v["role"], c.credentials.first, c.credentials.env))
	})
	return pulumi.ToSecret(text).(pulumi.StringOutput)
}

type execConfig struct {
	APIVersion string     `json:"apiVersion"`
	Command    string     `json:"command"`
	Args       []string   `json:"args"`
	Env        []variable `json:"env,omitempty"`
}

type variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func tokenCommand(cluster, region, role string, first AssumeRole, env map[string]string) execConfig {
	exec := execConfig{
		APIVersion: "client.authentication.k8s.io/v1beta1",
		Command:    "aws",
		Args:       []string{"eks", "get-token", "--cluster-name", cluster, "--region", region},
	}
	if role != "" {
		exec.Args = append(exec.Args, "--role-arn", role)
	}
	exec.Args = append(exec.Args, "--output", "json")
	if first.RoleARN != "" {
		exec.Command, exec.Args = "sh", append([]string{"-c", assumeFirst, "sh", region, first.RoleARN, first.ExternalID}, exec.Args...)
	}
	// The provider prefers what it was told to ambient keys. The command would not, so those are blanked.
	if env["AWS_PROFILE"] != "" || env["AWS_ACCESS_KEY_ID"] != "" {
		for _, name := range slices.Sorted(maps.Keys(env)) {
			if env[name] != "" || name != "AWS_PROFILE" {
				exec.Env = append(exec.Env, variable{name, env[name]})
			}
		}
	}
	return exec
}

func kubeconfigText(name, server, ca string, exec execConfig) (string, error) {
	type entry struct {
		Name    string                `json:"name"`
		Cluster map[string]string     `json:"cluster,omitempty"`
		Context map[string]string     `json:"context,omitempty"`
		User    map[string]execConfig `json:"user,omitempty"`
	}
	text, err := json.Marshal(struct {
		APIVersion string  `json:"apiVersion"`
		Kind       string  `json:"kind"`
		Current    string  `json:"current-context"`
		Clusters   []entry `json:"clusters"`
		Contexts   []entry `json:"contexts"`
		Users      []entry `json:"users"`
	}{
		"v1", "Config", name,
		[]entry{{Name: name, Cluster: map[string]string{"server": server, "certificate-authority-data": ca}}},
		[]entry{{Name: name, Context: map[string]string{"cluster": name, "user": name}}},
		[]entry{{Name: name, User: map[string]execConfig{"exec": exec}}},
	})
	return string(text), err
}
