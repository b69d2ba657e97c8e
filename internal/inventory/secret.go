package inventory

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// HiddenCredential stands in a cluster's metadata for what looks like a credential. Unlike redact.Hidden it is a plain
// word, which stays text wherever a template pastes it.
const HiddenCredential = "hidden-credential"

func asWord(redacted string) string {
	return strings.ReplaceAll(redacted, redact.Hidden, HiddenCredential)
}

// secretList is a Secret, or the List that kubectl prints.
type secretList struct {
	Kind     string
	Items    []secretList
	Metadata struct {
		Name                string
		Labels, Annotations map[string]string
	}
	// The credentials, under config, are never decoded.
	Data       secretData
	StringData secretData `yaml:"stringData"`
}

type secretData struct{ Name, Server, Project string }

// ReadSecrets returns the clusters of the Argo CD cluster Secrets in some YAML or JSON.
func ReadSecrets(name string, r io.Reader) ([]*Cluster, error) {
	content, err := yamldoc.ReadAll(name, r)
	if err != nil {
		return nil, err
	}
	const advice = "make it with `kubectl get secrets -n argocd -l " + bridge.SecretTypeLabel + "=cluster -o yaml`"
	var secrets []secretList
	// Not yamldoc.Each, which lets a key repeat: of two Secrets with no --- between them, it would lose one.
	for document, err := range yamldoc.Documents[secretList](content) {
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read as Secrets (%s); %s", name, yamldoc.Fault(err), advice)
		}
		secrets = append(append(secrets, document.Items...), document)
	}
	var clusters []*Cluster
	for _, secret := range secrets {
		if secret.Kind != "Secret" || secret.Metadata.Labels[bridge.SecretTypeLabel] != "cluster" {
			continue
		}
		cluster, err := secret.cluster(name)
		if err != nil {
			return nil, fmt.Errorf("%s: Secret %s %w", name, secret.Metadata.Name, err)
		}
		clusters = append(clusters, cluster)
	}
	if len(clusters) == 0 {
		return nil, fmt.Errorf("%s has no Secret with the label %s: cluster; %s", name, bridge.SecretTypeLabel, advice)
	}
	return clusters, nil
}

func (s secretList) cluster(file string) (*Cluster, error) {
	var malformed error
	field := func(plain, encoded string) string {
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			malformed = errors.New("has data that is not base64; put plain text under stringData")
		}
		return asWord(redact.URLs(cmp.Or(plain, string(decoded))))
	}
	c := &Cluster{
		Stack: s.Metadata.Name, File: file, Engine: ArgoCD, Mode: "standalone", FromSecret: true, Placeholders: []string{HiddenCredential},
		Name: field(s.StringData.Name, s.Data.Name), Server: field(s.StringData.Server, s.Data.Server),
		Project:  field(s.StringData.Project, s.Data.Project),
		Metadata: bridge.Metadata{Labels: s.Metadata.Labels, Annotations: map[string]string{}},
	}
	for key, value := range s.Metadata.Annotations {
		// kubectl keeps a copy of the whole Secret in one, and so does kapp.
		if !strings.HasSuffix(key, "/last-applied-configuration") && key != "kapp.k14s.io/original" {
			c.Annotations[key] = asWord(redact.Value(key, value))
		}
	}
	if malformed == nil && (c.Stack == "" || c.Name == "" || c.Server == "") {
		malformed = errors.New("needs metadata.name, and name and server in its data")
	}
	c.Addons, c.Version = c.EnabledAddons(), c.Labels["kubernetes_version"]
	return c, malformed
}

// JoinSecrets takes clusters for those of one Argo CD, and makes the one where that runs the hub of the others.
func JoinSecrets(clusters []*Cluster) {
	if len(clusters) == 1 {
		return
	}
	hub := &Cluster{Stack: AbsentHub}
	if i := slices.IndexFunc(clusters, func(c *Cluster) bool { return c.Server == bridge.InClusterServer }); i >= 0 {
		hub = clusters[i]
	}
	for _, c := range clusters {
		if c.Mode = "hub"; c != hub {
			c.Mode, c.Hub = "spoke", hub.Stack
		}
	}
}
