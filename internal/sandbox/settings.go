package sandbox

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
)

// settings is what the sandbox must know of a stack's.
type settings struct {
	cluster emulator.ClusterRef
	// These are the ARNs of users and roles that are taken to exist. ownRoles are those that nodes and add-ons act as.
	deployers, principals, ownRoles []string
	provided                        emulator.Provided
	// namespace is the GitOps engine's.
	namespace                   string
	installsArgoCD, flux, spoke bool
	// nameInFleet tells the Secret of a hub or a spoke from the others on the hub.
	nameInFleet string
}

// fluxRepository is for the Flux stacks that name none. Flux refuses a local one, and nothing reads this.
const fluxRepository = "https://example.com/platform.git"

// adapt points a stack's settings at the sandbox's chart, repository and hub, and writes them to dir.
// Settings that the platform would refuse are left as they are: they may be another program's.
func (s *Sandbox) adapt(ctx context.Context, files *workCopy, dir string, o StackOptions) (settings, error) {
	if err := files.write(ctx, dir, nil); err != nil {
		return settings{}, err
	}
	region, _ := files.value("aws:region").(string)
	var stack *project.Stack
	opened, problems := project.Open(dir)
	if problems == nil {
		opened.CatalogsFrom = o.Dir
		stack, problems = opened.Load(o.Name)
	}
	if problems != nil {
		return settings{cluster: emulator.ClusterRef{Account: emulator.DefaultAccount, Region: region, Name: o.Name}}, nil //nolint:nilerr // The program reports them.
	}

	found, gitOps := readSettings(stack, region), stack.Spec.GitOps
	var err error
	switch {
	case found.spoke:
		var registrants []string
		registrants, err = adaptHub(files, o.Dir, stack)
		found.deployers = preferring(registrants, found.deployers)
	case found.installsArgoCD:
		var chart string
		chart, err = s.argoCDChart(ctx, gitOps.ArgoCD)
		err = errors.Join(err, files.setChart("gitops.argocd", chart))
	case found.flux && *gitOps.Flux.Install:
		err = files.setChart("gitops.flux", s.fluxChart())
	}
	switch _, named := gitOps.Repos[bridge.AddonsRepo]; {
	case named || o.NoRepository:
	case found.flux:
		err = errors.Join(err, files.set("gitops.repos.addons.url", fluxRepository))
	case found.installsArgoCD || found.spoke:
		err = errors.Join(err, s.nameOwnRepository(ctx, files, stack))
	}
	return found, errors.Join(err, files.write(ctx, dir, stack.Config.Values))
}

func readSettings(stack *project.Stack, region string) settings {
	spec, gitOps := stack.Spec, stack.Spec.GitOps
	found := settings{
		cluster:    emulator.ClusterRef{Account: spec.AccountID, Region: region, Name: spec.Cluster.Name},
		deployers:  spec.Cluster.Deployers,
		principals: slices.Concat(spec.Cluster.Admins, gitOps.SpokeDeployers, []string{gitOps.RoleARN, gitOps.ArgoCD.CapabilityRoleARN}),
		namespace:  gitOps.Namespace,
		flux:       gitOps.Engine == "flux",
		spoke:      isSpoke(stack),
	}
	found.installsArgoCD = !found.flux && !found.spoke && *gitOps.ArgoCD.Install && gitOps.Adopt == nil && gitOps.ArgoCD.CapabilityRoleARN == ""
	if found.spoke || isHub(stack) {
		found.nameInFleet = gitOps.Name
	}
	found.provided.Policies = []string{spec.PermissionsBoundary}
	for _, role := range spec.Roles {
		found.provided.Policies = append(found.provided.Policies, role.PolicyARNs...)
	}
	found.addOwn(spec.Cluster)
	found.cluster.Account = cmp.Or(found.cluster.Account, found.account())
	return found
}

// setChart makes a GitOps engine's section name a local chart.
func (w *workCopy) setChart(section, chart string) error {
	return errors.Join(w.set(section+".chart", chart), w.set(section+".repository", nil), w.set(section+".version", nil))
}

func (s *Sandbox) nameOwnRepository(ctx context.Context, files *workCopy, stack *project.Stack) error {
	repository, err := s.Repository(ctx)
	if err == nil && len(stack.Spec.Catalogs) > 0 {
		err = repository.addAll(ctx, stack.Catalog)
	}
	for _, name := range []string{bridge.AddonsRepo, "workload"} {
		if _, ok := stack.Spec.GitOps.Repos[name]; !ok {
			err = errors.Join(err, files.set("gitops.repos."+name+".url", repository.URL()))
		}
	}
	return err
}
