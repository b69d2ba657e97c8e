package rules

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unique"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kubeapi"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func invalidObjects(p *pass, s *apiServer) {
	for u, o := range s.objects {
		// With no version stated, a field that any version has will do.
		faults := slices.DeleteFunc(slices.Clone(p.faultsOf(s, o)), func(f kubeapi.Fault) bool { return !f.AppliesTo(s.minor) || !s.stated && f.Since+f.Until > 0 })
		for _, fault := range foldUnknown(faults) {
			severity, remark := severityOfFault(s, u, o, fault)
			p.reportObject(u, o, severity, "%s: %s%s", p.describe(u, o), fault.Message, remark)
		}
		if clusterScoped, known := s.scope(o); u.Kind == model.Kustomization && o.Namespace == "" && known && !clusterScoped {
			p.reportObject(u, o, finding.Error, "%s has no namespace, and Flux has no default, so it applies nothing of its Kustomization; "+
				"set metadata.namespace, or that Kustomization's targetNamespace", p.describe(u, o))
		}
		if len(o.JSON.Value()) > apivalidation.TotalAnnotationSizeLimitB && u.Kind == model.Application &&
			!hasSyncOption(u, o, serverSideApply) && !hasSyncOption(u, o, "Replace=true") {
			p.reportObject(u, o, finding.Error, "%s is over 256 KiB, too large for the annotation in which a client-side apply keeps it; add the sync option %s",
				p.describe(u, o), serverSideApply)
		}
	}
}

// foldUnknown makes one fault of many unknown fields side by side, as when a whole block is in the wrong place.
func foldUnknown(faults []kubeapi.Fault) (folded []kubeapi.Fault) {
	const many = 3
	for len(faults) > 0 {
		first, n := faults[0], 0
		for n < len(faults) && faults[n].Class == kubeapi.Unknown && faults[n].Parent == first.Parent {
			n++
		}
		if n < many {
			n = 1
		} else {
			first.Message += fmt.Sprintf(", like %d more beside it", n-1)
		}
		folded, faults = append(folded, first), faults[n:]
	}
	return folded
}

func (p *pass) faultsOf(s *apiServer, o model.Object) []kubeapi.Fault {
	if kind, ok := kubeapi.Lookup(o.APIVersion, o.Kind); ok {
		if s.stated && !kind.ServedBy(s.minor) || !s.stated && kind.Removed > 0 && kind.Removed <= kubeapi.Newest {
			return nil // That is another rule's.
		}
		return memo.Get(p.cache, faultsKey{object: o.JSON}, func() []kubeapi.Fault { return kind.Validate(o.JSON.Value()) })
	}
	if unit, ok := fluxUnits[kindOf(o)]; ok && s.crds[kindOf(o)] == nil {
		return memo.Get(p.cache, faultsKey{object: o.JSON}, func() []kubeapi.Fault { return misspeltFluxFields(o, unit.fields) })
	}
	var written unique.Handle[string]
	for i, crd := range s.crds[kindOf(o)] {
		served, ok := crd.Served[versionOf(o)]
		if !ok || i > 0 && served != written {
			return nil // Which of two CRDs wins is not known.
		}
		written = served
	}
	if written == (unique.Handle[string]{}) {
		return nil
	}
	return memo.Get(p.cache, faultsKey{o.JSON, written}, func() []kubeapi.Fault {
		if schema := memo.Get(p.cache, schemaKey(written), func() *kubeapi.Schema { return kubeapi.ParseSchema(written.Value()) }); schema != nil {
			return schema.Validate(o.JSON.Value())
		}
		return nil
	})
}

func versionOf(o model.Object) string { return o.APIVersion[strings.Index(o.APIVersion, "/")+1:] }

const serverSideApply = "ServerSideApply=true"

func hasSyncOption(u *model.Unit, o model.Object, option string) bool {
	return bytes.Contains(u.Manifest, []byte(strconv.Quote(option))) || strings.Contains(o.JSON.Value(), option)
}

// severityOfFault returns a fault's severity, and why that is less than an error.
func severityOfFault(s *apiServer, u *model.Unit, o model.Object, fault kubeapi.Fault) (finding.Severity, string) {
	serverSide := u.Kind == model.Kustomization || hasSyncOption(u, o, serverSideApply)
	builtIn := kubeapi.IsBuiltIn(o.Group())
	mutates := func(other model.Object) bool {
		return other.Kind == "MutatingWebhookConfiguration" && strings.Contains(other.JSON.Value(), strconv.Quote(o.Group()))
	}
	switch {
	case u.Owner.HoldsPlaceholder(fault.Value):
		return finding.NotChecked, "; but the real value is known only in the cluster"
	case fault.Class == kubeapi.Unknown && !serverSide && (u.Main().Chart != "" || strings.Contains(o.Template, "/charts/")):
		// It stops nothing, and the published chart, or the dependency, may be to blame.
		return finding.Warning, ", so it has no effect"
	case fault.Class == kubeapi.Missing && builtIn && serverSide:
		return finding.Warning, ", unless this only patches an object that is there"
	case fault.Class == kubeapi.Missing && !builtIn && s.has(mutates):
		return finding.Warning, ", unless the operator's webhook fills it in"
	}
	return finding.Error, ""
}
