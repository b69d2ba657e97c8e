package cluster

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// A kubeletField is a field of KubeletConfiguration, on the systems that take no such document.
type kubeletField struct {
	// bottlerocket is its key under settings.kubernetes.
	bottlerocket string
	// flag is the kubelet's, which is how Windows takes it.
	flag string
	// separator is set for a map of text, and stands between key and value in its flag.
	separator string
	whole     bool
}

var kubeletFields = map[string]kubeletField{
	"maxPods":                         {bottlerocket: "max-pods", flag: "max-pods", whole: true},
	"kubeReserved":                    {bottlerocket: "kube-reserved", flag: "kube-reserved", separator: "="},
	"systemReserved":                  {bottlerocket: "system-reserved", flag: "system-reserved", separator: "="},
	"evictionHard":                    {bottlerocket: "eviction-hard", flag: "eviction-hard", separator: "<"},
	"evictionSoft":                    {bottlerocket: "eviction-soft", flag: "eviction-soft", separator: "<"},
	"evictionSoftGracePeriod":         {bottlerocket: "eviction-soft-grace-period", flag: "eviction-soft-grace-period", separator: "="},
	"evictionMaxPodGracePeriod":       {bottlerocket: "eviction-max-pod-grace-period", flag: "eviction-max-pod-grace-period", whole: true},
	"imageGCHighThresholdPercent":     {bottlerocket: "image-gc-high-threshold-percent", flag: "image-gc-high-threshold", whole: true},
	"imageGCLowThresholdPercent":      {bottlerocket: "image-gc-low-threshold-percent", flag: "image-gc-low-threshold", whole: true},
	"containerLogMaxSize":             {bottlerocket: "container-log-max-size", flag: "container-log-max-size"},
	"containerLogMaxFiles":            {bottlerocket: "container-log-max-files", flag: "container-log-max-files", whole: true},
	"registryPullQPS":                 {bottlerocket: "registry-qps", flag: "registry-qps", whole: true},
	"registryBurst":                   {bottlerocket: "registry-burst", flag: "registry-burst", whole: true},
	"eventRecordQPS":                  {bottlerocket: "event-qps", flag: "event-qps", whole: true},
	"eventBurst":                      {bottlerocket: "event-burst", flag: "event-burst", whole: true},
	"kubeAPIQPS":                      {bottlerocket: "kube-api-qps", flag: "kube-api-qps", whole: true},
	"kubeAPIBurst":                    {bottlerocket: "kube-api-burst", flag: "kube-api-burst", whole: true},
	"podPidsLimit":                    {bottlerocket: "pod-pids-limit", whole: true},
	"clusterDomain":                   {bottlerocket: "cluster-domain"},
	"clusterDNS":                      {bottlerocket: "cluster-dns-ip"},
	"allowedUnsafeSysctls":            {bottlerocket: "allowed-unsafe-sysctls"},
	"cpuCFSQuota":                     {bottlerocket: "cpu-cfs-quota-enforced"},
	"cpuManagerPolicy":                {bottlerocket: "cpu-manager-policy"},
	"cpuManagerReconcilePeriod":       {bottlerocket: "cpu-manager-reconcile-period"},
	"memoryManagerPolicy":             {bottlerocket: "memory-manager-policy"},
	"topologyManagerPolicy":           {bottlerocket: "topology-manager-policy"},
	"topologyManagerScope":            {bottlerocket: "topology-manager-scope"},
	"reservedSystemCPUs":              {bottlerocket: "reserved-cpus"},
	"seccompDefault":                  {bottlerocket: "seccomp-default"},
	"serverTLSBootstrap":              {bottlerocket: "server-tls-bootstrap"},
	"shutdownGracePeriod":             {bottlerocket: "shutdown-grace-period"},
	"shutdownGracePeriodCriticalPods": {bottlerocket: "shutdown-grace-period-for-critical-pods"},
}

func scalarText(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// textMap returns a map's values as text, or nil for what is no map.
func textMap(value any) map[string]string {
	entries, isText := value.(map[string]string)
	if loose, ok := value.(map[string]any); ok && !isText {
		entries = map[string]string{}
		for key, entry := range loose {
			entries[key] = scalarText(entry)
		}
	}
	return entries
}

// kubeletConfig returns the settings in the types without which the kubelet does not start: `cpu: 1` is text to it,
// and `maxPods: "110"` a number.
func (g NodeGroup) kubeletConfig() map[string]any {
	config := maps.Clone(g.Kubelet)
	for name, value := range config {
		if field := kubeletFields[name]; field.separator != "" {
			config[name] = textMap(value)
		} else if field.whole {
			config[name], _ = strconv.ParseInt(scalarText(value), 10, 64) // Validation reports what does not parse.
		}
	}
	return config
}

func (g NodeGroup) kubeletFlags() (flags []string) {
	for _, name := range slices.Sorted(maps.Keys(g.Kubelet)) {
		field, value := kubeletFields[name], scalarText(g.Kubelet[name])
		if field.separator != "" {
			value = joinPairs(textMap(g.Kubelet[name]), field.separator)
		}
		flags = append(flags, "--"+field.flag+"="+value)
	}
	return flags
}

var kubeletFieldPattern = regexp.MustCompile(`^[a-z][A-Za-z0-9]*$`)

func (g NodeGroup) validateKubelet(ps *bridge.Problems) {
	if g.windows() && g.AMI == "" && len(g.Kubelet) > 0 {
		ps.Addf("kubelet", "cannot reach a Windows node that EKS bootstraps; set ami, even to one of AWS's own images, or remove it")
		return
	}
	for _, name := range slices.Sorted(maps.Keys(g.Kubelet)) {
		path, value := "kubelet."+name, g.Kubelet[name]
		field, known := kubeletFields[name]
		_, notWhole := strconv.ParseInt(scalarText(value), 10, 64)
		switch meant := spelling.Typo(name, slices.Sorted(maps.Keys(kubeletFields))); {
		case meant != "":
			ps.Addf(path, "is not a field of KubeletConfiguration; did you mean %s?", meant)
		case !kubeletFieldPattern.MatchString(name):
			ps.Addf(path, "is not a field of KubeletConfiguration; write the field's name, such as maxPods, and not the flag's")
		case g.bottlerocket() && !known:
			ps.Addf(path, "has no known setting on Bottlerocket; if it has one, write that under bottlerocket.kubernetes")
		case g.windows() && field.flag == "":
			ps.Addf(path, "has no known flag on Windows; remove it, or build it into the ami")
		case g.windows() && strings.ContainsAny(strings.Join(NodeGroup{Kubelet: map[string]any{name: value}}.kubeletFlags(), ""), " \t\r\n\""):
			ps.Addf(path, "holds a space or a quote, which would end its flag; remove that")
		case field.separator != "" && textMap(value) == nil:
			ps.Addf(path, "must be a map, such as {memory.available: 200Mi} or {cpu: 100m}")
		case field.whole && notWhole != nil:
			ps.Addf(path, "must be a whole number")
		}
	}
}
