package argocd

import (
	"cmp"
	"encoding/base64"
	"maps"
	"strconv"
	"strings"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// Credential lets Argo CD read a private repository. It holds one of a token, an SSH key and a GitHub App.
type Credential struct {
	// The user name that goes with token. The default is git.
	Username string `json:"username,omitempty"`
	// An access token or password, for an https:// URL.
	Token string `json:"token,omitempty"`
	// A private key without a passphrase, for an SSH URL.
	SSHPrivateKey string `json:"sshPrivateKey,omitempty"`
	// A GitHub App, for an https:// URL.
	GitHubApp *GitHubApp `json:"githubApp,omitempty"`
}

// GitHubApp is an installed GitHub App.
type GitHubApp struct {
	// The app's ID.
	ID int `json:"id,omitempty" required:"true"`
	// The installation's ID.
	InstallationID int `json:"installationId,omitempty" required:"true"`
	// The app's private key, in PEM.
	PrivateKey string `json:"privateKey,omitempty" required:"true"`
	// The API of a GitHub Enterprise Server, such as https://github.example.com/api/v3.
	EnterpriseBaseURL string `json:"enterpriseBaseUrl,omitempty"`
}

// Validate reports what is wrong with c for the repository at url. No message repeats a value.
func (c Credential) Validate(url string) bridge.Problems {
	var ps bridge.Problems
	checkKey := func(path, key string) {
		if outputs.IsUnknown(key) {
			return
		}
		if !strings.Contains(key, "PRIVATE KEY-----") || !strings.Contains(strings.TrimSpace(key), "\n") {
			ps.Addf(path, "is not a private key with its line breaks; pipe the key's file into `pulumi config set --secret --path`")
		}
	}
	switch web := strings.HasPrefix(url, "http"); {
	case countTrue(c.Token != "", c.SSHPrivateKey != "", c.GitHubApp != nil) != 1:
		ps.Addf("", "give exactly one of token, sshPrivateKey and githubApp")
	case c.SSHPrivateKey != "" && web && !outputs.IsUnknown(url):
		ps.Addf("sshPrivateKey", "does not work with an HTTP URL; use the repository's SSH URL, or a token")
	case c.SSHPrivateKey != "":
		checkKey("sshPrivateKey", c.SSHPrivateKey)
	case !web && !strings.HasPrefix(url, "file:"):
		ps.Addf("", "a token or GitHub App needs an https:// URL; use that URL of the repository, or sshPrivateKey")
	case c.GitHubApp != nil:
		if c.GitHubApp.ID <= 0 || c.GitHubApp.InstallationID <= 0 {
			ps.Addf("githubApp", "needs id and installationId; take them from the app's settings")
		}
		checkKey("githubApp.privateKey", c.GitHubApp.PrivateKey)
	}
	return ps
}

// data returns the data of Argo CD's repository Secret.
func (c Credential) data(url string) map[string]string {
	// OpenSSH refuses a key with carriage returns, or without its last line break, which `pulumi config set` drops.
	pem := func(key string) string { return strings.ReplaceAll(strings.TrimSpace(key), "\r\n", "\n") + "\n" }
	data := map[string]string{"type": "git", "url": url}
	switch app := c.GitHubApp; {
	case app != nil:
		data["githubAppID"], data["githubAppInstallationID"] = strconv.Itoa(app.ID), strconv.Itoa(app.InstallationID)
		data["githubAppPrivateKey"], data["githubAppEnterpriseBaseUrl"] = pem(app.PrivateKey), app.EnterpriseBaseURL
	case c.SSHPrivateKey != "":
		data["sshPrivateKey"] = pem(c.SSHPrivateKey)
	default:
		data["username"], data["password"] = cmp.Or(c.Username, "git"), strings.TrimSpace(c.Token)
	}
	maps.DeleteFunc(data, func(_, value string) bool { return value == "" })
	return data
}

func repository(ctx *pulumi.Context, name, namespace, key, url string, credential pulumix.Input[Credential], opts ...pulumi.ResourceOption) (pulumi.Resource, error) {
	data := pulumix.ApplyErr(credential, func(c Credential) (map[string]string, error) {
		var ps bridge.Problems
		ps.Nest("credentials.repos."+key, c.Validate(url))
		return c.data(url), ps.Err()
	})
	// The SDK makes the data a Pulumi secret.
	return corev1.NewSecret(ctx, name+"-repo-"+key, &corev1.SecretArgs{
		Metadata: metav1.ObjectMetaArgs{
			Name:      pulumi.String("repo-" + aws.ShortHash(key)),
			Namespace: pulumi.String(namespace),
			Labels:    pulumi.StringMap{bridge.SecretTypeLabel: pulumi.String("repository")},
		},
		Data: encoded(outputs.MarkUnknown[map[string]string](pulumix.Cast[pulumi.StringMapOutput](data))),
	}, opts...)
}

// encoded returns entries in base64, for a Secret's data. A key dropped from stringData would stay in the Secret,
// since server-side apply does not track it there.
func encoded(entries pulumi.StringMapOutput) pulumi.StringMapOutput {
	return entries.ApplyT(func(plain map[string]string) map[string]string {
		data := make(map[string]string, len(plain))
		for key, value := range plain {
			data[key] = base64.StdEncoding.EncodeToString([]byte(value))
		}
		return data
	}).(pulumi.StringMapOutput)
}
