package helm

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
)

var builtIn memo.Cache

// capabilities returns the cluster's, or for no version those of the Kubernetes that Helm was built with.
func (r Release) capabilities() (*common.Capabilities, error) {
	capabilities, version, more := common.DefaultCapabilities.Copy(), r.KubeVersion, r.APIVersions
	if r.HelmTemplate {
		more = slices.Concat(more, capabilities.APIVersions)
	}
	if version != "" {
		if strings.Count(version, ".") == 1 {
			version += ".0"
		}
		parsed, err := common.ParseKubeVersion(version)
		if err != nil {
			return nil, err
		}
		capabilities.KubeVersion = *parsed
	}
	minor := capabilities.KubeVersion.Minor
	capabilities.APIVersions = memo.Get(&builtIn, minor, func() []string { return served(minor) })
	if len(more) > 0 {
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, more)
	}
	return capabilities, nil
}

// served returns the APIs that a minor version has on by default, as group/version and group/version/Kind.
func served(minorText string) []string {
	const betasOffFrom = 24
	minor, _ := strconv.Atoi(minorText) // Helm wrote it.
	apis := []string{"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		object := reflect.New(goType).Interface()
		introduced, ok := object.(interface{ APILifecycleIntroduced() (int, int) })
		if !ok || strings.HasSuffix(kind.Kind, "List") || strings.Contains(kind.Version, "alpha") {
			continue
		}
		_, from := introduced.APILifecycleIntroduced()
		if removed, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
			if _, until := removed.APILifecycleRemoved(); minor >= until || from >= betasOffFrom {
				continue
			}
		}
		if api := kind.GroupVersion().String(); minor >= from {
			apis = append(apis, api, api+"/"+kind.Kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}

// mayBeCustom reports whether an API could come from a CRD. OpenShift's, for which many charts ask, do not.
func mayBeCustom(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	return strings.Contains(group, ".") && !scheme.Scheme.IsGroupRegistered(group) && !strings.HasSuffix(group, ".openshift.io")
}
