package project

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// A Warning is a likely mistake that only the project's files show.
type Warning struct {
	origin.Place
	Message string
}

// noteIgnored records a file that looks like a stack's, but lacks the ending of the project's own.
func (p *Project) noteIgnored(path string) {
	name, ending := filepath.Base(path), filepath.Ext(path)
	stack, ok := strings.CutPrefix(strings.TrimSuffix(name, ending), "Pulumi.")
	if ok && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(ending)) {
		p.Ignored[stack] = Warning{origin.Place{File: path}, fmt.Sprintf("Pulumi ignores %s, since a stack's file must end as %s does; rename it to Pulumi.%s%s",
			name, filepath.Base(p.File), stack, filepath.Ext(p.File))}
	}
}

// warnings returns those of a stack whose settings were read.
func (p *Project) warnings(s *Stack) (warnings []Warning) {
	for _, stack := range slices.Sorted(maps.Keys(p.Ignored)) {
		warnings = append(warnings, p.Ignored[stack])
	}
	// Pulumi marks the whole key once one value in it is encrypted, so a running program cannot tell this.
	check := func(path, value string) {
		if value != "" && value != credentialPlaceholders[path[strings.LastIndex(path, ".")+1:]] {
			warnings = append(warnings, Warning{p.Locate(s.Config.Stack, s.Origins["credentials."+path], "credentials."+path), fmt.Sprintf(
				"credentials: is not encrypted at %s; replace that credential, and set the new one with `pulumi config set --secret --path`", path)})
		}
	}
	credentials := s.Spec.Credentials
	check("argocd.adminPasswordHash", credentials.ArgoCD.AdminPasswordHash)
	for _, name := range slices.Sorted(maps.Keys(credentials.Repos)) {
		repo := credentials.Repos[name]
		check("repos."+name+".token", repo.Token)
		check("repos."+name+".sshPrivateKey", repo.SSHPrivateKey)
		if repo.GitHubApp != nil {
			check("repos."+name+".githubApp.privateKey", repo.GitHubApp.PrivateKey)
		}
	}
	return warnings
}

// HideCredentials returns a copy of some Helm values without what looks like a credential: a text whose key, or a key
// above it, says so, and the value beside such a name in a list of environment variables.
func HideCredentials(values any) any { return hide(values, false) }

func hide(value any, secret bool) any {
	switch value := value.(type) {
	case map[string]any:
		name, _ := value["name"].(string)
		entries := make(map[string]any, len(value))
		for key, entry := range value {
			entries[key] = hide(entry, secret || redact.Names(key) || key == "value" && redact.Names(name))
		}
		return entries
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = hide(item, secret)
		}
		return items
	case nil, bool:
		return value
	case string:
		if !secret {
			return redact.Text(value)
		}
	}
	if secret {
		return redact.Hidden
	}
	return value
}
