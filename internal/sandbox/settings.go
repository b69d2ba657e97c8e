package sandbox

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/front"
)

// settings is what the sandbox must know of a stack's.
type settings struct {
	cluster front.ClusterRef
	// deployers and principals are the ARNs of users and roles that are taken to exist.
	deployers, principals []string
	// namespace is the GitOps engine's.
	namespace      string
	installsArgoCD bool
}

// adapt points a stack's settings at the sandbox's chart and repository, and writes them to dir.
// Settings that the platform would refuse are left as they are: they may be another program's.
func (s *Sandbox) adapt(ctx context.Context, files *workCopy, dir string, o StackOptions) (settings, error) {
	if err := files.write(ctx, dir, nil); err != nil {
		return settings{}, err
	}
	region, _ := files.value("aws:region").(string)
	stack, problems := project.Load(dir, o.Name)
	if problems != nil {
		return settings{cluster: front.ClusterRef{Account: front.DefaultAccount, Region: region, Name: o.Name}}, nil //nolint:nilerr // The program reports them.
	}

	spec := stack.Spec
	found := settings{
		cluster:        front.ClusterRef{Account: spec.AccountID, Region: region, Name: spec.Cluster.Name},
		deployers:      spec.Cluster.Deployers,
		principals:     slices.Clone(spec.Cluster.Admins),
		namespace:      spec.GitOps.Namespace,
		installsArgoCD: *spec.GitOps.ArgoCD.Install,
	}
	for _, access := range spec.Cluster.Access {
		found.principals = append(found.principals, access.Principal)
	}
	if len(found.deployers) > 0 {
		first, _ := identitySpec(found.deployers[0], region)
		found.cluster.Account = cmp.Or(found.cluster.Account, first.Account)
	}
	found.cluster.Account = cmp.Or(found.cluster.Account, front.DefaultAccount)

	var err error
	if found.installsArgoCD {
		err = errors.Join(
			files.set("gitops.argocd.chart", s.tools.ArgoCDChart),
			files.set("gitops.argocd.repository", nil),
			files.set("gitops.argocd.version", nil))
	}
	if _, named := spec.GitOps.Repos[bridge.AddonsRepo]; !named && !o.NoRepository && found.installsArgoCD {
		err = errors.Join(err, s.nameOwnRepository(ctx, files, spec.GitOps.Repos))
	}
	return found, errors.Join(err, files.write(ctx, dir, stack.Config.Values))
}

func (s *Sandbox) nameOwnRepository(ctx context.Context, files *workCopy, named map[string]bridge.Repo) error {
	repository, err := s.Repository(ctx)
	for _, name := range []string{bridge.AddonsRepo, "workload"} {
		if _, ok := named[name]; !ok {
			err = errors.Join(err, files.set("gitops.repos."+name+".url", repository.URL()))
		}
	}
	return err
}
