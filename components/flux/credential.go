package flux

import (
	"cmp"
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
)

// Credential lets Flux read a private repository. Both engines take the same ones.
type Credential = argocd.Credential

// secretData returns the data of a GitRepository's Secret, in base64. A key dropped from stringData would stay in the
// Secret, since server-side apply does not track it there.
func secretData(c Credential, knownHosts string) map[string]string {
	lines := func(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n") + "\n" }
	var plain map[string]string
	switch app := c.GitHubApp; {
	case app != nil:
		plain = map[string]string{
			"githubAppID": strconv.Itoa(app.ID), "githubAppInstallationID": strconv.Itoa(app.InstallationID),
			"githubAppPrivateKey": lines(app.PrivateKey), "githubAppBaseURL": app.EnterpriseBaseURL,
		}
	case c.SSHPrivateKey != "":
		plain = map[string]string{"identity": lines(c.SSHPrivateKey), "known_hosts": lines(knownHosts)}
	default:
		plain = map[string]string{"username": cmp.Or(c.Username, "git"), "password": strings.TrimSpace(c.Token)}
	}
	data := map[string]string{}
	for key, value := range plain {
		if value != "" {
			data[key] = base64.StdEncoding.EncodeToString([]byte(value))
		}
	}
	return data
}

func provider(c Credential) string {
	if c.GitHubApp != nil {
		return "github"
	}
	return "generic"
}
