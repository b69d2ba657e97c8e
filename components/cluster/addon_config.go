package cluster

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// An addonSchema is what is known of a core add-on's configuration schema. Only EKS has the whole of it, for each version.
type addonSchema struct {
	keys []string
	// texts and integers are paths, where * stands for any key.
	texts, integers []string
}

var addonSchemas = map[string]addonSchema{
	vpcCNI: {
		keys: []string{
			"affinity", "branchENICooldown", "enableNetworkPolicy", "enableWindowsIpam", "enableWindowsPrefixDelegation", "eniConfig", "env",
			"init", "livenessProbeTimeoutSeconds", "minimumWindowsIPTarget", "nodeAgent", "podAnnotations", "podLabels",
			"readinessProbeTimeoutSeconds", "resources", "tolerations", "updateStrategy", "warmWindowsIPTarget", "warmWindowsPrefixTarget",
		},
		texts: []string{
			"env.*", "init.env.*", "resources.*.*", "enableNetworkPolicy", "enableWindowsIpam", "enableWindowsPrefixDelegation",
			"nodeAgent.enablePolicyEventLogs", "nodeAgent.enableCloudWatchLogs",
		},
	},
	coreDNS: {
		keys: []string{
			"affinity", "annotationTopologyMode", "autoScaling", "computeType", "corefile", "nodeSelector", "podAnnotations",
			"podDisruptionBudget", "podLabels", "replicaCount", "resources", "tolerations", "topologySpreadConstraints",
		},
		texts:    []string{"nodeSelector.*", "resources.*.*"},
		integers: []string{"replicaCount", "autoScaling.minReplicas", "autoScaling.maxReplicas"},
	},
	kubeProxy: {keys: []string{"conntrack", "ipvs", "mode", "podAnnotations", "podLabels", "resources"}, texts: []string{"resources.*.*"}},
}

// fit returns a copy of values in the types that the schema wants, where YAML's quoting is all that is wrong.
func (s addonSchema) fit(values map[string]any) map[string]any {
	for _, path := range s.texts {
		values = convertAt(values, strings.Split(path, "."), func(value any) any {
			switch value.(type) {
			case bool, int, float64:
				return scalarText(value)
			}
			return value
		})
	}
	for _, path := range s.integers {
		values = convertAt(values, strings.Split(path, "."), func(value any) any {
			if n, err := strconv.Atoi(scalarText(value)); err == nil {
				return float64(n)
			}
			return value
		})
	}
	return values
}

func convertAt(values map[string]any, path []string, convert func(any) any) map[string]any {
	values = maps.Clone(values)
	for key, value := range values {
		switch inner, isMap := value.(map[string]any); {
		case path[0] != "*" && path[0] != key:
		case len(path) == 1:
			values[key] = convert(value)
		case isMap:
			values[key] = convertAt(inner, path[1:], convert)
		}
	}
	return values
}

// cniOption returns a value of a section of vpc-cni's configuration, as text.
func (s Spec) cniOption(section, key string) string {
	return textMap(s.ManagedAddons[vpcCNI].Configuration[section])[key]
}

// configurationWarnings reports values that EKS is likely to refuse, or that need what the stack does not make.
func (s Spec) configurationWarnings(name string) (ps bridge.Problems) {
	addon, known := s.ManagedAddons[name], addonSchemas[name].keys
	for _, key := range slices.Sorted(maps.Keys(addon.Configuration)) {
		if known != nil && !slices.Contains(known, key) {
			ps.Addf("configuration."+key, "is in no schema of %s that is known here, and EKS refuses what its schema lacks; %s "+
				"(`aws eks describe-addon-configuration` has the last word)", name, bridge.Suggest(key, known))
		}
	}
	if name != vpcCNI {
		return ps
	}
	if s.cniOption("env", "ENABLE_IPv6") == "true" && !s.ipv6() {
		ps.Addf("configuration.env.ENABLE_IPv6", "leaves pods without addresses in an IPv4 cluster; remove it, and set ipFamily on a new cluster")
	}
	if s.cniOption("env", "ENABLE_PREFIX_DELEGATION") == "true" &&
		s.hasGroup(func(g NodeGroup) bool {
			return !g.windows() && slices.ContainsFunc(g.InstanceTypes, xenPattern.MatchString)
		}) {
		ps.Addf("configuration.env.ENABLE_PREFIX_DELEGATION", "stops the CNI on a node that is not built on Nitro, and a group has such a type; use newer ones")
	}
	if s.cniOption("nodeAgent", "enableCloudWatchLogs") == "true" && !addon.grants() && addon.RoleARN == "" {
		ps.Addf("configuration.nodeAgent.enableCloudWatchLogs", "needs the right to write logs, which the CNI's policy lacks; add it in this add-on's policy")
	}
	return ps
}

// needsResourceController reports whether the control plane must manage pods' interfaces: those of Windows pods, or of
// pods with security groups.
func (s Spec) needsResourceController() bool {
	return s.hasGroup(NodeGroup.windows) || s.cniOption("env", "ENABLE_POD_ENI") == "true"
}
