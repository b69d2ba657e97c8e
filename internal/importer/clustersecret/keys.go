package clustersecret

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// differing returns a key that the Secret has with another value than published, or nothing.
func (c *converter) differing(published map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(published)) {
		if f := c.annotations.Get(key); f.Written() && f.Raw() != published[key] {
			return key
		}
	}
	return ""
}

// take records that s stands for the annotation of that key, if the Secret has it.
func (c *converter) take(s *setting, key string) {
	if f := c.annotations.Get(key); f.Written() {
		c.taken[f] = true
		s.From(f)
	}
}

// The names of repositories and roles that come back from their keys as they went in.
var prefixPattern = regexp.MustCompile(`^[A-Za-z]\w{0,46}$`)

// prefixes returns what comes before an ending in the annotations' keys.
func (c *converter) prefixes(ending string) (prefixes []string) {
	for _, f := range c.annotations.Entries() {
		if prefix, ok := strings.CutSuffix(f.Key(), ending); ok && prefixPattern.MatchString(prefix) && !c.taken[f] {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

func (c *converter) repos() {
	for _, name := range c.prefixes("_repo_url") {
		part := func(key string) string { return c.annotations.Get(name + "_repo_" + key).Raw() }
		repo := bridge.Repo{URL: part("url"), Revision: part("revision"), Basepath: part("basepath"), Path: part("path")}
		if len(repo.Validate()) > 0 || c.differing(bridge.Cluster{Repos: map[string]bridge.Repo{name: repo}}.Metadata().Annotations) != "" {
			continue
		}
		s := c.gitOps.At("repos", name)
		for _, key := range []string{"url", "revision", "basepath", "path"} {
			if c.take(s, name+"_repo_"+key); part(key) != "" {
				s.At(key).Set(literal(part(key)))
			}
		}
	}
}

// roles takes those of workloads. An add-on's stays with the add-on's other keys, even if that is off.
func (c *converter) roles() {
	for _, name := range c.prefixes("_iam_role_arn") {
		part := func(key string) string { return c.annotations.Get(name + key).Raw() }
		spec := iam.Spec{RoleARN: part("_iam_role_arn"), Namespace: part("_namespace"), ServiceAccount: part("_service_account")}
		role := bridge.Role{ARN: spec.RoleARN, Namespace: spec.Namespace, ServiceAccount: spec.ServiceAccount}
		published := bridge.Cluster{Roles: map[string]bridge.Role{name: role}}.Metadata().Annotations
		ofAddon := slices.ContainsFunc(catalog.Builtin().Addons(), func(a catalog.Addon) bool { return a.Prefix == name })
		if ofAddon || spec.RoleARN == "" || len(spec.Validate(c.cluster.EKS.Region)) > 0 || c.differing(published) != "" {
			continue
		}
		s := c.settings.At("roles", name)
		s.At("namespace").Set(spec.Namespace)
		s.At("serviceAccount").Set(spec.ServiceAccount)
		s.At("roleArn").Set(spec.RoleARN)
		for key := range published {
			c.take(s, key)
		}
	}
}

var variable = regexp.MustCompile(`\$\{\s*(?i:stack)\.`)

// literal returns text as a setting has it, so that nothing in it is filled in.
func literal(text string) string { return variable.ReplaceAllString(text, "$$$0") }

// keepTheRest puts each key that no setting stands for under labels or annotations. It returns all the Secret's keys.
func (c *converter) keepTheRest() bridge.Metadata {
	own, _ := c.cluster.Metadata().Add(bridge.SecretMetadata())
	had := bridge.Metadata{Labels: map[string]string{}, Annotations: map[string]string{}}
	var suspects []string
	keep := func(section string, entries *field, own, had map[string]string) {
		for _, f := range entries.Entries() {
			key, value := f.Key(), f.Raw()
			switch had[key] = value; {
			case c.taken[f]:
			case value != "" && own[key] == value:
				f.Holds()
			case strings.HasPrefix(key, "kubectl.kubernetes.io/") || key == "argocd.argoproj.io/refresh":
				f.Dropf("is another tool's own note, which stays on the Secret")
			case key == "kapp.k14s.io/original":
				f.Dropf("is a copy of the Secret, credentials included; list it in gitops.adopt.accept to let it go")
			case value == "" && !strings.HasSuffix(key, "_basepath"):
				f.Changef("is empty, so the stack does not publish it; it stays on the Secret")
			default:
				c.settings.At(section, key).Set(literal(value), f).Optional()
				if redact.Value(key, value) != value {
					suspects = append(suspects, section+"."+key)
				}
			}
		}
	}
	keep("labels", c.labels, own.Labels, had.Labels)
	keep("annotations", c.annotations, own.Annotations, had.Annotations)
	if len(suspects) > 0 {
		c.remarks = append(c.remarks, "Before you commit this stack, make sure that these are no credentials: "+strings.Join(suspects, ", ")+".")
	}
	return had
}
