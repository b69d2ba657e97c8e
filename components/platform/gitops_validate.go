package platform

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/fleet"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

func isSet(setting any) bool { return !reflect.ValueOf(setting).IsZero() }

func (s Spec) checkGitOps(ps *bridge.Problems, region string) {
	g := s.GitOps
	if len(validation.IsDNS1123Label(g.Name)) > 0 {
		ps.Addf("gitops.name", "%q cannot go into the names of Argo CD's Applications; set gitops.name to up to 63 lower-case "+
			"letters, digits and dashes (the default is cluster.name, which may differ)", g.Name)
	}
	kube.CheckLabel(ps, "gitops.namespace", g.Namespace)
	for _, name := range slices.Sorted(maps.Keys(g.Repos)) {
		ps.Nest("gitops.repos."+name, g.Repos[name].Validate())
	}
	for _, name := range slices.Sorted(maps.Keys(s.Credentials.Repos)) {
		switch repo, ok := g.Repos[name]; {
		case g.Mode == spoke && g.Engine != engineFlux: // A Flux spoke has sources of its own on the hub.
			ps.Addf("credentials.repos."+name, "is of no use on a spoke, since the hub reads the repository; set it on the hub's stack")
		case ok:
			ps.Nest("credentials.repos."+name, s.Credentials.Repos[name].Validate(repo.URL))
		default:
			ps.Addf("credentials.repos."+name, "is for none of gitops.repos; %s", bridge.Suggest(name, slices.Sorted(maps.Keys(g.Repos))))
		}
	}
	if g.Engine == engineFlux {
		s.checkFlux(ps)
	} else {
		s.checkArgoCD(ps, region)
	}
	g.checkMode(ps, region)
	s.checkAdminPassword(ps)
}

var bcryptHash = regexp.MustCompile(`^\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}$`)

const (
	adminPasswordSetting = "credentials.argocd.adminPasswordHash"
	adminPasswordValue   = "gitops.argocd.values.configs.secret.argocdServerAdminPassword"
)

func (s Spec) hasAdminPasswordInValues() bool {
	value, _, _ := unstructured.NestedFieldNoCopy(s.GitOps.ArgoCD.Values, "configs", "secret", "argocdServerAdminPassword")
	return value != nil && value != ""
}

func (s Spec) checkAdminPassword(ps *bridge.Problems) {
	switch hash := strings.TrimSpace(s.Credentials.ArgoCD.AdminPasswordHash); {
	case hash == "":
	case s.GitOps.Engine == engineFlux || !s.installsEngine():
		ps.Addf(adminPasswordSetting, "is of no use, since this stack installs no Argo CD; remove it")
	case s.hasAdminPasswordInValues():
		ps.Addf(adminPasswordValue, "is set by %s too; remove it here", adminPasswordSetting)
	case !bcryptHash.MatchString(hash) && !outputs.IsUnknown(hash):
		ps.Addf(adminPasswordSetting, "is not a bcrypt hash; pipe `argocd account bcrypt --password PASSWORD` into `pulumi config set --secret --path`")
	}
}

func (s Spec) checkFlux(ps *bridge.Problems) {
	g := s.GitOps
	ps.Nest("gitops.flux", g.Flux.Validate())
	ps.Nest("gitops.repos", g.Flux.ValidateRepos(g.Repos, slices.Sorted(maps.Keys(s.Credentials.Repos))))
	for _, key := range []struct {
		path string
		set  bool
	}{{"secret", isSet(g.Secret)}, {"adopt", g.Adopt != nil}, {"argocd.capabilityRoleArn", g.ArgoCD.CapabilityRoleARN != ""}} {
		if key.set {
			ps.Addf("gitops."+key.path, "is for Argo CD, and gitops.engine is flux; set it to null")
		}
	}
}

func (s Spec) checkArgoCD(ps *bridge.Problems, region string) {
	g := s.GitOps
	ps.Nest("gitops.argocd", g.ArgoCD.Validate())
	ps.Nest("gitops.secret", g.Secret.Validate())
	if role := g.capability(); role != "" {
		account.CheckARN(ps, "gitops.argocd.capabilityRoleArn", role, region, "iam", "role")
	}
	if g.Adopt == nil {
		return
	}
	ps.Nest("gitops.adopt", g.Adopt.Validate())
	if !s.Cluster.Existing {
		ps.Addf("gitops.adopt", "is for a cluster that runs already; set cluster.existing to true, or remove it")
	}
	if g.makesRole() {
		ps.Addf("gitops.roleArn", "is required on an adopted hub, whose Argo CD is left alone; name the role that it runs as")
	}
}

// checkMode lets a hub and its spokes share a layer: each ignores the other's keys. On a standalone cluster those
// keys mean that the mode was forgotten.
func (g GitOps) checkMode(ps *bridge.Problems, region string) {
	switch g.Mode {
	case hub:
		ps.Nest("gitops", g.Validate(region))
		if g.RoleARN != "" {
			account.CheckARN(ps, "gitops.roleArn", g.RoleARN, region, "iam", "role")
		}
	case spoke:
		ps.Nest("gitops.hub", g.Hub.validate(region))
		if g.Name == "in-cluster" {
			ps.Addf("gitops.name", "in-cluster is Argo CD's name for the cluster where it runs, which is the hub; choose another")
		}
	default:
		if isSet(g.Hub) {
			ps.Addf("gitops.hub", "is for a spoke; set gitops.mode to spoke, or this to null")
		}
		if isSet(g.HubSpec) || g.RoleARN != "" {
			ps.Addf("gitops.mode", "is standalone, but spokeAccounts, spokeDeployers and roleArn are for a hub; set it to hub, or those to null")
		}
	}
}

func (h Hub) validate(region string) bridge.Problems {
	var ps bridge.Problems
	explicit := h.Offer
	explicit.CIDRs = nil
	switch given := !reflect.DeepEqual(explicit, fleet.Offer{}); {
	case h.Stack == "" && !given:
		ps.Addf("", "is required for a spoke; set gitops.hub.stack to the hub's organization/project/stack")
	case h.Stack == "":
		return h.Validate(region)
	case given:
		ps.Addf("stack", "cannot be set together with what it would tell; keep it and cidrs alone, or set it to null")
	case strings.Count(h.Stack, "/") > 2 || strings.ContainsAny(h.Stack, " :"):
		ps.Addf("stack", "%q is not a stack's name; write organization/project/stack", h.Stack)
	}
	for i, text := range h.CIDRs {
		aws.ParseRange(&ps, fmt.Sprintf("cidrs[%d]", i), text)
	}
	return ps
}
