package load

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory/stacks"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// Options say what to load.
type Options struct {
	// Dir is the Pulumi project's folder, if there is one. Repo is the GitOps repository: a folder, a file, or - for
	// Stdin. Its default is Dir.
	Dir, Repo string
	// Stack names the cluster to choose. With OnlyOwnEngine, those that do not share its engine get no units.
	Stack         string
	OnlyOwnEngine bool
	// Kubernetes replaces the version of every cluster. It is one that MinorVersion returned.
	Kubernetes string
	// Secrets are files of cluster Secrets, or - for Stdin. Roots are what was first applied to the clusters. With
	// either, a project in Dir is not read.
	Secrets, Roots []string
	Stdin          io.Reader
	// Store, Lazy and Open are as in render.Options.
	Store *source.Store
	Lazy  bool
	Open  func(name string) (*source.Repository, error)
}

// UsesProject reports whether the clusters are the stacks of a Pulumi project.
func (o Options) UsesProject() bool {
	return len(o.Secrets)+len(o.Roots) == 0 && project.FileIn(o.Dir) != ""
}

// A Result is what some Options name.
type Result struct {
	Fleet *model.Fleet
	// Chosen is the cluster that Options.Stack names, if it does.
	Chosen *model.Cluster
	// Project is nil unless the clusters are its stacks. The policy of any cluster is in its Settings.
	Project *stacks.Project
	// File is where a finding goes that needs a file and has none.
	File string
}

// Names returns those by which Options.Stack can choose a cluster.
func (r *Result) Names() (names []string) {
	for _, c := range r.Fleet.Clusters {
		names = append(names, c.Stack)
	}
	return names
}

// Fleet finds the clusters, and renders what they will run. The error is ErrNoClusters if there is nothing to render.
func Fleet(ctx context.Context, o Options) (r *Result, err error) {
	r = &Result{}
	if o.Repo == "-" {
		// It is opened both to find the clusters and to render them.
		read := sync.OnceValues(func() (*source.Repository, error) { return source.Read(standardInput, o.Stdin) })
		o.Open = func(string) (*source.Repository, error) { return read() }
	} else if o.Open == nil {
		o.Open = source.Open
	}
	var clusters []*inventory.Cluster
	if o.UsesProject() {
		if r.Project, err = stacks.Load(o.Dir); err != nil {
			return nil, err
		}
		clusters, r.File = r.Project.Clusters, r.Project.File
	} else {
		o.Repo = cmp.Or(o.Repo, o.Dir)
		if clusters, err = findClusters(o); err != nil {
			return nil, err
		}
		r.File = cmp.Or(clusters[0].File, filepath.Join(o.Repo, ConfigFile))
	}
	if o.Kubernetes != "" {
		for _, c := range clusters {
			setVersion(c, o.Kubernetes)
		}
	}

	name := o.Stack
	if r.Project != nil {
		name = project.ShortName(name)
	}
	chosen := slices.IndexFunc(clusters, func(c *inventory.Cluster) bool { return c.Stack == name })
	if name != "" && chosen < 0 {
		r.Fleet = model.NewFleet(clusters)
		return nil, fmt.Errorf("there is no stack %s; %s", name, spelling.Advice(name, r.Names(), "check its name"))
	}
	options := render.Options{Repo: o.Repo, Dir: o.Dir, Store: o.Store, Lazy: o.Lazy, Open: o.Open}
	if o.OnlyOwnEngine {
		options.Only = name
	}
	if r.Fleet, err = render.Fleet(clusters, options); err != nil {
		return nil, err
	}
	if name != "" {
		r.Chosen = r.Fleet.Clusters[chosen]
	}
	return r, ctx.Err()
}

var versionPattern = regexp.MustCompile(`^v?(1\.[1-9]\d)(\.\d+([-+].*)?)?$`)

// MinorVersion returns a version of Kubernetes in the form 1.35. It takes what kubectl version prints, too.
func MinorVersion(text string) (string, error) {
	if match := versionPattern.FindStringSubmatch(text); match != nil {
		return match[1], nil
	}
	return "", fmt.Errorf("%q is not a version of Kubernetes; write one such as 1.35", text)
}

// setVersion changes what the cluster publishes too, since a repository may choose its values by that.
func setVersion(c *inventory.Cluster, version string) {
	const key = "kubernetes_version"
	c.Version, c.VersionAssumed = version, false
	for _, published := range []*map[string]string{&c.Labels, &c.Annotations} {
		if _, ok := (*published)[key]; ok {
			*published = maps.Clone(*published)
			(*published)[key] = version
		}
	}
}
