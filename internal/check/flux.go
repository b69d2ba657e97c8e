package check

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fluxbuild"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// flux is one Flux. Unlike Argo CD, it has a root for each of its clusters.
type flux []*fluxRoot

// A fluxRoot is a cluster's root Kustomization, and all that is under it.
type fluxRoot struct {
	*member
	layout
	cluster  fluxroot.Cluster
	built    *fluxbuild.Result
	findings []Finding
	// read are the files that the builds read, from the top of the Git repository.
	read []string
}

func newFlux(group *Group, repo *Repository) (f flux) {
	for _, c := range group.Clusters {
		r := &fluxRoot{member: newMember(c), cluster: fluxroot.Cluster{
			Metadata: bridge.Metadata{Labels: c.Labels, Annotations: c.withStandInRepo()},
			Name:     c.Name, Namespace: group.Clusters[0].Annotations["argocd_namespace"], Spoke: c.Hub != "",
		}}
		r.layout, r.findings = repo.layoutOf(&Group{Hub: c, Clusters: []*Cluster{c}})
		f = append(f, r)
	}
	return f
}

func (f flux) parts() int { return len(f) }

// Open notes what Kustomize reads.
func (r *fluxRoot) Open(name string) (fs.File, error) {
	file, err := r.top().Open(name)
	if err == nil && isManifest(name) {
		r.read = append(r.read, name)
	}
	return file, err
}

func (r *fluxRoot) at(name string, line int) Place {
	local, _ := r.local(name)
	return r.repo.place(local, line)
}

func (f flux) render(i int) {
	r := f[i]
	report := func(rule string, severity Severity, place Place, message string) {
		r.findings = append(r.findings, Finding{Rule: rule, Severity: severity, Stack: r.Stack, Place: place, Message: message})
	}
	if r.bare {
		report(RuleRoot, NotChecked, Place{File: r.File}, "what Flux applies, which is built from the root's folder")
		return
	}
	r.built = fluxbuild.Render(r, r.cluster)
	slices.Sort(r.read)
	r.read = slices.Compact(r.read)
	for _, err := range r.built.Errors {
		report(RuleKustomize, Error, r.repo.place(r.root, 0), redact.Text(err.Error()))
	}
	for _, message := range r.built.NotChecked {
		report(RuleKustomize, NotChecked, r.repo.place(r.root, 0), message)
	}
	for _, use := range r.built.Undefined {
		report(RuleFluxVariable, Error, r.find(use), "the variable "+use.Variable+" is not defined, so Flux applies nothing of its Kustomization; "+
			r.supply("annotation", use.Variable)+"; if it is not for Flux, write $${"+use.Variable+"}")
	}
	for _, use := range r.built.Retyped {
		read, _ := yaml.YAMLToJSON([]byte(use.Value)) // It is retyped because it parses.
		kind, severity := cmp.Or(map[string]string{"true": "boolean", "false": "boolean", "null": "null"}[string(read)], "number"), Warning
		if textKey.MatchString(use.Variable) || string(read) != use.Value {
			severity = Error
		}
		report(RuleTypeChange, severity, r.find(use), r.retyped(use.Variable, use.Value, kind, string(read))+
			"; write ${quote}${"+use.Variable+"}${quote}, since Kustomize drops plain quotes")
	}
	r.inspect()
}

// find returns where a variable is written: in the object's file, or else in a patch or a file of values.
func (r *fluxRoot) find(use fluxbuild.Use) Place {
	written := regexp.MustCompile(`(^|[^$])\$\{` + regexp.QuoteMeta(use.Variable) + `\b`)
	for _, name := range append([]string{use.File}, r.read...) {
		content, _ := fs.ReadFile(r.top(), name) // It may be a folder.
		for i, line := range strings.Split(string(content), "\n") {
			if written.MatchString(line) && !commentLine.MatchString(line) && (use.Value == "" || !strings.Contains(line, "${quote}")) {
				return r.at(name, i+1)
			}
		}
	}
	return r.at(use.File, 0)
}

func (f flux) conclude(read *reading) (findings []Finding) {
	var all []*deployment
	for _, r := range f {
		findings, all = append(findings, r.findings...), append(all, r.deployments...)
		read.note(r.layout, r.cluster.Annotations["addons_repo_basepath"], r.deployments)
		if r.built == nil {
			continue
		}
		for _, d := range r.deployments {
			r.Applications = append(r.Applications, d.Application)
		}
		r.noteComponents(read)
		// An object that fails is left out, and so may be all that it would have led to.
		whole := len(r.built.Errors)+len(r.built.Undefined) == 0
		if read.unsure = read.unsure || !whole; whole {
			severity := Error
			if len(r.built.NotChecked) > 0 {
				severity = NotChecked
			}
			findings = slices.Concat(findings, r.unselected(func(string) Severity { return severity }), r.unusedRoles())
		}
	}
	return append(findings, duplicates(all)...)
}

// noteComponents notes which components are on and which off, and the value files that any of them would read.
func (r *fluxRoot) noteComponents(read *reading) {
	var releases []string
	entries, _ := fs.ReadDir(r.repo.files, path.Join(r.root, "catalog")) // A repository need not have one.
	for _, entry := range entries {
		addon, _ := catalog.Builtin().Lookup(entry.Name())
		releases = append(releases, regexp.QuoteMeta(cmp.Or(addon.Chart.Release, entry.Name())))
		label := "enable_" + strings.ReplaceAll(entry.Name(), "-", "_")
		if r.selected[label] = r.Labels[label] == "true"; entry.IsDir() && !r.selected[label] {
			r.Unmatched = append(r.Unmatched, Unmatched{"catalog/" + entry.Name(),
				r.repo.place(path.Join(r.root, "catalog", entry.Name()), 0), "the label " + label + "=true is missing"})
		}
	}
	for _, name := range r.read {
		read.asked[name] = true
	}
	pattern := "^" + regexp.QuoteMeta(r.cluster.Annotations["addons_repo_basepath"]) + "(environments/(default|" +
		read.published("metadata.labels.environment") + ")|clusters/" + read.published("name") + ")/addons/(" + strings.Join(releases, "|") + ")/"
	if read.flux = true; !slices.ContainsFunc(read.patterns, func(p *regexp.Regexp) bool { return p.String() == pattern }) {
		read.patterns = append(read.patterns, regexp.MustCompile(pattern))
	}
}
