package kubeapi

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes/scheme"
)

// Newest is the minor version of Kubernetes whose types are compiled in.
const Newest = 37

// Minor returns the 35 of 1.35 or v1.35.2.
func Minor(kubernetes string) (int, bool) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(kubernetes, "v"), "1.")
	rest, _, _ = strings.Cut(rest, ".")
	minor, err := strconv.Atoi(rest)
	return minor, ok && err == nil
}

// A Kind is one of Kubernetes' own, in one version of its group.
type Kind struct {
	// Introduced is the first minor version that serves it, and Removed the first that does not, or 0.
	Introduced, Removed int
	// goType is nil for one that the libraries do not have.
	goType reflect.Type
}

// ServedBy reports whether a minor version of Kubernetes has the kind.
func (k Kind) ServedBy(minor int) bool {
	return k.Introduced <= minor && (k.Removed == 0 || minor < k.Removed)
}

type kindName struct{ apiVersion, kind string }

var kinds = sync.OnceValue(func() map[kindName]Kind {
	all := map[kindName]Kind{}
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		object := reflect.New(goType).Interface()
		if _, ok := object.(metav1.Object); !ok {
			continue // A list, or a request's options.
		}
		k := Kind{goType: goType}
		if l, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, k.Introduced = l.APILifecycleIntroduced()
		}
		if l, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
			_, k.Removed = l.APILifecycleRemoved()
		}
		all[kindName{gvk.GroupVersion().String(), gvk.Kind}] = k
	}
	// client-go lacks these, or their dates. They are from Kubernetes' migration guide and its changelog.
	maps.Copy(all, map[kindName]Kind{
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition"}:      {Introduced: 16, goType: reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()},
		{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"}: {Removed: 22},
		{"apiregistration.k8s.io/v1", "APIService"}:                  {Introduced: 10},
		{"apiregistration.k8s.io/v1beta1", "APIService"}:             {Removed: 22},
		{"autoscaling/v2beta1", "HorizontalPodAutoscaler"}:           {Removed: 25},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler"}:           {Removed: 26},
		{"batch/v2alpha1", "CronJob"}:                                {Removed: 21},
		{"extensions/v1beta1", "PodSecurityPolicy"}:                  {Removed: 16},
		{"policy/v1beta1", "PodSecurityPolicy"}:                      {Removed: 25},
		{"node.k8s.io/v1alpha1", "RuntimeClass"}:                     {Removed: 24},
		{"scheduling.k8s.io/v1alpha1", "PriorityClass"}:              {Removed: 23},
	})
	for _, kind := range []string{"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"} {
		all[kindName{"rbac.authorization.k8s.io/v1alpha1", kind}] = Kind{Removed: 23}
	}
	return all
})

// Lookup returns one of Kubernetes' own kinds, whether or not it is still served.
func Lookup(apiVersion, kind string) (Kind, bool) {
	k, ok := kinds()[kindName{apiVersion, kind}]
	return k, ok
}

func groupOf(apiVersion string) string {
	return schema.FromAPIVersionAndKind(apiVersion, "").Group
}

var kindsByGroup = sync.OnceValue(func() map[string][]string {
	groups := map[string][]string{}
	for name := range kinds() {
		if group := groupOf(name.apiVersion); !slices.Contains(groups[group], name.kind) {
			groups[group] = append(groups[group], name.kind)
		}
	}
	return groups
})

// KindsOf returns those that Kubernetes has, or had, in a group. Do not change the result.
func KindsOf(group string) []string { return kindsByGroup()[group] }

// IsBuiltIn reports whether a group is Kubernetes' own. One with no dot can be nobody else's.
func IsBuiltIn(group string) bool { return !strings.Contains(group, ".") || KindsOf(group) != nil }

// Preferred returns the apiVersion in which a minor version best serves a kind: in the given group if it can. It is
// empty if there is none.
func Preferred(group, kind string, minor int) (best string) {
	better := func(a, b string) bool {
		if inGroup := groupOf(a) == group; inGroup != (groupOf(b) == group) {
			return inGroup
		}
		order := version.CompareKubeAwareVersionStrings(a[strings.Index(a, "/")+1:], b[strings.Index(b, "/")+1:])
		return order > 0 || order == 0 && a > b
	}
	for name, k := range kinds() {
		if name.kind == kind && k.ServedBy(minor) && (best == "" || better(name.apiVersion, best)) {
			best = name.apiVersion
		}
	}
	return best
}

// IsClusterScoped reports whether one of Kubernetes' own kinds has no namespace.
func IsClusterScoped(group, kind string) bool {
	switch kind {
	case "APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding", "ClusterTrustBundle",
		"ComponentStatus", "CustomResourceDefinition", "DeviceClass", "DeviceTaintRule", "FlowSchema", "IPAddress", "IngressClass",
		"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Namespace", "Node",
		"PersistentVolume", "PodSecurityPolicy", "PriorityClass", "PriorityLevelConfiguration", "ResourcePoolStatusRequest",
		"ResourceSlice", "RuntimeClass", "SelfSubjectAccessReview", "SelfSubjectReview", "SelfSubjectRulesReview", "ServiceCIDR",
		"StorageClass", "StorageVersion", "StorageVersionMigration", "SubjectAccessReview", "TokenReview", "ValidatingAdmissionPolicy",
		"ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration", "VolumeAttachment", "VolumeAttributesClass":
		return IsBuiltIn(group)
	}
	return false
}
