package emulator

import (
	"cmp"
	"math"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

const gpuResource corev1.ResourceName = "nvidia.com/gpu"

// A shape is what an instance type has.
type shape struct {
	name                  string
	cpus, memoryMiB, gpus int
	// interfaces are those of the first network card, and addresses those of each.
	interfaces, addresses int
	nitro                 bool
}

// shapeOf reads EC2's description of a type. One that moto does not know is taken to be like an m5.large.
func shapeOf(name string, described element) shape {
	number := func(path string, otherwise int) int {
		n, _ := strconv.Atoi(described.text(path)) // It is 0 if there is no such figure.
		return cmp.Or(n, otherwise)
	}
	s := shape{
		name: name, cpus: number("vCpuInfo/defaultVCpus", 2), memoryMiB: number("memoryInfo/sizeInMiB", 8<<10),
		interfaces: number("networkInfo/networkCards/item/maximumNetworkInterfaces", 3), addresses: number("networkInfo/ipv4AddressesPerInterface", 10),
		nitro: described.text("hypervisor") != "xen",
	}
	if described.text("gpuInfo/gpus/item/manufacturer") == "NVIDIA" {
		s.gpus = number("gpuInfo/gpus/item/count", 0)
	}
	return s
}

// hostNetworkPods are the CNI's and kube-proxy's, which need no address.
const hostNetworkPods = 2

// defaultMaxPods is an image's own limit, which knows nothing of the CNI's configuration.
func (s shape) defaultMaxPods() int { return s.interfaces*(s.addresses-1) + hostNetworkPods }

// managedMaxPods is the limit that EKS works out, as the max-pods-calculator.sh of its images does.
func (s shape) managedMaxPods(customNetworking, prefixes bool) int {
	interfaces, addresses, ceiling := s.interfaces, s.addresses-1, 110
	if customNetworking {
		interfaces--
	}
	if prefixes && s.nitro {
		addresses *= 16
	}
	if s.cpus > 30 {
		ceiling = 250
	}
	return min(interfaces*addresses+hostNetworkPods, ceiling)
}

// maxPods returns the limit of a group's nodes: the user data's, or else the lowest among its types.
func (c *cluster) maxPods(m *machines) int {
	var cni cniConfiguration
	if a := c.addons[vpcCNI]; a != nil {
		cni, _ = parseCNIConfiguration(a.Configuration) // The add-on was refused otherwise.
	}
	lowest := math.MaxInt
	for _, s := range m.shapes {
		switch {
		case m.image.windows:
			lowest = min(lowest, s.addresses-1) // Windows uses one interface.
		case m.AMIType == customAMI:
			lowest = min(lowest, s.defaultMaxPods())
		default:
			lowest = min(lowest, s.managedMaxPods(cni.Env["AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"] == "true",
				cni.Env["ENABLE_PREFIX_DELEGATION"] == "true" || c.Network.IPFamily == "ipv6"))
		}
	}
	return cmp.Or(m.kubelet.MaxPods, lowest)
}

// resources leaves to pods what Amazon Linux's kubelet does by default.
func (s shape) resources(maxPods int) (capacity, allocatable corev1.ResourceList) {
	list := func(milliCPUs, memoryMiB int) corev1.ResourceList {
		l := corev1.ResourceList{
			corev1.ResourceCPU:    *resource.NewMilliQuantity(int64(milliCPUs), resource.DecimalSI),
			corev1.ResourceMemory: *resource.NewQuantity(int64(max(memoryMiB, 0))<<20, resource.BinarySI),
			corev1.ResourcePods:   *resource.NewQuantity(int64(maxPods), resource.DecimalSI),
			// Disks are not counted, and without this a pod that asks for any would fit nowhere.
			corev1.ResourceEphemeralStorage: resource.MustParse("1Ti"),
		}
		if s.gpus > 0 {
			l[gpuResource] = *resource.NewQuantity(int64(s.gpus), resource.DecimalSI)
		}
		return l
	}
	// 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
	reservedCPU := 60 + 10*min(s.cpus-1, 1) + 5*min(max(s.cpus-2, 0), 2) + 5*max(s.cpus-4, 0)/2
	const evictionMiB = 100
	reservedMiB := 255 + 11*s.defaultMaxPods() + evictionMiB
	return list(s.cpus*1000, s.memoryMiB), list(s.cpus*1000-reservedCPU, s.memoryMiB-reservedMiB)
}
