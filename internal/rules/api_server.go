package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kubeapi"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// An apiServer is a cluster or another destination, with all that is deployed to it.
type apiServer struct {
	// cluster is nil for a destination that is none of the fleet's.
	cluster *model.Cluster
	units   []*model.Unit
	// minor is Kubernetes' minor version. Unless it is stated, it is only the newest that is known.
	minor  int
	stated bool
	// crds has more than one for a kind if units disagree.
	crds map[groupKind][]*kubeapi.CRD
}

type groupKind struct{ group, kind string }

func kindOf(o model.Object) groupKind { return groupKind{o.Group(), o.Kind} }

var crdKind = groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}

// serversOf returns a cluster's own API server, and one for each destination of its units that is no cluster at hand.
func (p *pass) serversOf(c *model.Cluster) []*apiServer {
	own := p.newAPIServer(c, slices.Concat(c.Roots, c.Deployed))
	if minor, ok := kubeapi.Minor(c.Version); ok && !c.VersionAssumed {
		own.minor, own.stated = minor, true
	}
	byDestination := map[any][]*model.Unit{}
	for _, u := range c.Units {
		if u.Target != nil {
			continue
		}
		var key any = u
		if spec, _ := readApplication(u); spec.Destination.Name+spec.Destination.Server != "" {
			key = destination{Name: spec.Destination.Name, Server: spec.Destination.Server}
		}
		byDestination[key] = append(byDestination[key], u)
	}
	servers := []*apiServer{own}
	for _, units := range byDestination {
		elsewhere := p.newAPIServer(nil, units)
		if c.FromSecret { // Its version then comes from --kubernetes or the like, which speak for all clusters.
			elsewhere.minor, elsewhere.stated = own.minor, own.stated
		}
		servers = append(servers, elsewhere)
	}
	return servers
}

func (p *pass) newAPIServer(c *model.Cluster, units []*model.Unit) *apiServer {
	s := &apiServer{cluster: c, units: slices.DeleteFunc(units, func(u *model.Unit) bool { return u.Broken }), minor: kubeapi.Newest}
	s.crds = map[groupKind][]*kubeapi.CRD{}
	for _, o := range s.objects {
		if o.Kind == crdKind.kind && kindOf(o) == crdKind {
			crd := memo.Get(p.cache, crdKey(o.JSON), func() *kubeapi.CRD { return kubeapi.ReadCRD(o.JSON.Value()) })
			kind := groupKind{crd.Group, crd.Kind}
			s.crds[kind] = append(s.crds[kind], crd)
		}
	}
	return s
}

func (s *apiServer) objects(yield func(*model.Unit, model.Object) bool) {
	for _, u := range s.units {
		for _, o := range u.Objects {
			if !yield(u, o) {
				return
			}
		}
	}
}

func (s *apiServer) has(matches func(model.Object) bool) bool {
	return slices.ContainsFunc(s.units, func(u *model.Unit) bool { return slices.ContainsFunc(u.Objects, matches) })
}

// infrastructure is nil unless a stack builds the cluster.
func (s *apiServer) infrastructure() *inventory.Infrastructure {
	if s.cluster == nil || s.cluster.Settings == nil {
		return nil
	}
	return s.cluster.Settings.Infrastructure
}

// scope reports whether an object's kind has no namespace, and whether that is known.
func (s *apiServer) scope(o model.Object) (clusterScoped, known bool) {
	kind := kindOf(o)
	if crds := s.crds[kind]; len(crds) > 0 {
		return crds[0].ClusterScoped, true
	}
	// All of Argo CD's kinds, and of Flux's, have a namespace.
	return kubeapi.IsClusterScoped(kind.group, kind.kind), kubeapi.IsBuiltIn(kind.group) || isArgoCDKind(kind) || isFluxKind(kind)
}

// namespace returns the one that an object lands in, taking a kind of unknown scope to have one.
func (s *apiServer) namespace(u *model.Unit, o model.Object) string {
	if clusterScoped, _ := s.scope(o); clusterScoped {
		return ""
	}
	return cmp.Or(o.Namespace, u.Namespace)
}

func isArgoCDKind(k groupKind) bool {
	return k.group == "argoproj.io" && (k.kind == model.Application || k.kind == "ApplicationSet" || k.kind == "AppProject")
}

func isFluxKind(k groupKind) bool {
	return strings.HasSuffix(k.group, ".fluxcd.io") || k.group == "fluxcd.controlplane.io"
}

// unreadUnits returns the units that were not read and may deploy to a cluster: its own, and its hub's, which may make more
// units. more is set if a manifest that may make units was not read either.
func (p *pass) unreadUnits(c *model.Cluster) (units []*model.Unit, more bool) {
	hasGap := func(g model.Gaps) bool { return len(g.Losses()) > 0 }
	all := slices.Concat(c.Roots, c.Deployed)
	more = hasGap(p.fleet.Gaps) || hasGap(c.Gaps) || len(c.Unknown) > 0 || c.VersionAssumed && !c.FromSecret
	if c.Hub != "" {
		hub := p.validClusters[c.Hub]
		if hub == nil {
			return nil, true
		}
		// A destination that is none of the fleet's may be this cluster, by the address that only AWS knows.
		stray := slices.ContainsFunc(hub.Units, func(u *model.Unit) bool { return u.Target == nil })
		all, more = slices.Concat(all, hub.Roots, hub.Deployed), more || hasGap(hub.Gaps) || stray
	}
	return slices.DeleteFunc(all, (*model.Unit).Rendered), more
}

// manyClusters is how many it takes for a shorter report to be worth vaguer names.
const manyClusters = 4

// withoutClusterName takes a cluster's name out of an object's or a unit's, so that one fault on many clusters is one message.
func (p *pass) withoutClusterName(u *model.Unit, name string) string {
	if len(p.fleet.Clusters) < manyClusters || u.Owner.Name == "" {
		return name
	}
	at := strings.Index("-"+strings.ReplaceAll(name, ".", "-")+"-", "-"+strings.ReplaceAll(u.Owner.Name, ".", "-")+"-")
	if at < 0 {
		return name
	}
	return name[:at] + "CLUSTER" + name[at+len(u.Owner.Name):]
}

func (p *pass) describe(u *model.Unit, o model.Object) string {
	return strings.TrimSpace(o.Kind + " " + p.withoutClusterName(u, o.Name))
}

// reportObject records a finding where an object is written, or else at its unit.
func (p *pass) reportObject(u *model.Unit, o model.Object, severity finding.Severity, format string, args ...any) {
	p.reportUnit(u, severity, cmp.Or(o.Origin, u.Place), format, args...)
}
