package emulator

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// machines is the part of a node group that says what its instances are and run.
type machines struct {
	Version        string          `json:"version"`
	ReleaseVersion string          `json:"releaseVersion"`
	AMIType        string          `json:"amiType"`
	InstanceTypes  []string        `json:"instanceTypes,omitempty"`
	DiskSize       int             `json:"diskSize,omitempty"`
	Template       *launchTemplate `json:"launchTemplate,omitempty"`

	// data is the launch template's.
	data  element
	image system
	// shapes are those of the instance types.
	shapes  []shape
	kubelet kubeletSettings
	maxPods int
}

const customAMI = "CUSTOM"

var managedAMIType = regexp.MustCompile(`^(AL2_(x86_64(_GPU)?|ARM_64)|AL2023_(x86_64_(STANDARD|NVIDIA|NEURON)|ARM_64_(STANDARD|NVIDIA))|` +
	`BOTTLEROCKET_(x86|ARM)_64(_NVIDIA)?(_FIPS)?|WINDOWS_(CORE|FULL)_20(19|22|25)_x86_64)$`)

func isWindows(amiType string) bool { return strings.HasPrefix(amiType, "WINDOWS") }

// resolveMachines checks m and fills in what EKS would choose.
func (em *Emulator) resolveMachines(c *eksCall, m *machines) (err error) {
	if m.data, err = em.readTemplate(c, m); err != nil {
		return err
	}
	if id := m.data.text("imageId"); id != "" {
		m.image, err = em.resolveCustomImage(c, m, id)
	} else {
		m.image, err = m.resolveManagedImage(c.cluster.Version)
	}
	if err != nil {
		return err
	}
	if m.image.windows && c.cluster.Network.IPFamily == "ipv6" {
		return invalid("Windows nodes cannot join an IPv6 cluster.")
	}
	types := m.data.texts("instanceType")
	if len(types) == 0 && len(m.InstanceTypes) == 0 {
		m.InstanceTypes = []string{"t3.medium"}
	}
	for _, name := range append(types, m.InstanceTypes...) {
		found, known := em.moto.try(c.Context(), c.scope, "ec2", "DescribeInstanceTypes", "InstanceType.1", name)
		described := found.first("instanceTypeSet/item")
		// A type may be newer than moto's list.
		if err := c.cluster.checkInstanceType(m, name, described); known && err != nil {
			return err
		}
		m.shapes = append(m.shapes, shapeOf(name, described))
	}
	m.kubelet = readKubeletSettings(m.data.text("userData"))
	m.maxPods = c.cluster.maxPods(m)
	return c.cluster.checkUserData(m.AMIType, m.data.text("userData"))
}

func (em *Emulator) resolveCustomImage(c *eksCall, m *machines, id string) (system, error) {
	if cmp.Or(m.AMIType, customAMI) != customAMI || m.Version != "" || m.ReleaseVersion != "" {
		return system{}, invalid("You cannot specify amiType, version or releaseVersion when the launch template has an image ID.")
	}
	m.AMIType, m.Version, m.ReleaseVersion = customAMI, c.cluster.Version, id
	return em.image(c.request, id)
}

func (m *machines) resolveManagedImage(clusterVersion string) (system, error) {
	m.AMIType, m.Version = cmp.Or(m.AMIType, "AL2023_x86_64_STANDARD"), cmp.Or(m.Version, clusterVersion)
	image := system{arm: strings.Contains(m.AMIType, "ARM_64"), windows: isWindows(m.AMIType)}
	// The default releases are stand-ins of the right form.
	switch {
	case !managedAMIType.MatchString(m.AMIType) || strings.HasPrefix(m.AMIType, "AL2_") && minor(m.Version) > 32:
		return image, invalid("AMI Type %s is not supported for kubernetes version %s.", m.AMIType, m.Version)
	case image.windows:
		m.ReleaseVersion = cmp.Or(m.ReleaseVersion, m.Version+"-2026.01.01")
	case strings.HasPrefix(m.AMIType, "AL2"):
		if m.ReleaseVersion = cmp.Or(m.ReleaseVersion, m.Version+".0-20260101"); !strings.HasPrefix(m.ReleaseVersion, m.Version+".") {
			return image, invalid("Requested release version %s is not valid for kubernetes version %s.", m.ReleaseVersion, m.Version)
		}
	}
	m.ReleaseVersion = cmp.Or(m.ReleaseVersion, "1.50.0-00000000")
	return image, nil
}

func (c *cluster) checkInstanceType(m *machines, name string, t element) error {
	efas := len(slices.DeleteFunc(m.data.texts("networkInterfaceSet/item/interfaceType"), func(kind string) bool { return !strings.HasPrefix(kind, "efa") }))
	maxEFAs, _ := strconv.Atoi(t.text("networkInfo/efaInfo/maximumEfaInterfaces")) // A type without EFA has no such figure.
	switch {
	case !slices.Contains(t.texts("processorInfo/supportedArchitectures/item"), m.image.architecture()):
		return invalid("[%s] is not a valid instance type for requested amiType %s", name, m.AMIType)
	case efas > maxEFAs:
		return invalid("The instance type %s supports %d EFA interfaces, and the launch template has %d.", name, maxEFAs, efas)
	case c.Network.IPFamily == "ipv6" && t.text("hypervisor") == "xen":
		return invalid("The nodes of an IPv6 cluster must be built on Nitro, and %s is not.", name)
	}
	return nil
}

func (em *Emulator) updateNodeGroupVersion(c *eksCall, g *nodeGroup) (answer, error) {
	next := machines{AMIType: g.AMIType, InstanceTypes: g.InstanceTypes, DiskSize: g.DiskSize}
	c.decode(&next)
	// The API reference disagrees with itself on a request with no version. It is clear that the
	// group keeps its own only when there is no launch template; otherwise it gets the cluster's.
	if next.Template == nil && g.AMIType != customAMI {
		next.Version = cmp.Or(next.Version, g.Version)
	}
	switch {
	case next.Version != "" && next.Version != g.Version && next.Version != c.cluster.Version:
		return nil, invalid("Nodegroup Kubernetes version should be equal to Cluster kubernetes version %s or NodeGroup kubernetes version %s", c.cluster.Version, g.Version)
	case next.Template != nil && g.Template == nil:
		return nil, invalid("The node group was not created with a launch template.")
	case next.Template == nil && g.Template != nil:
		next.Template = &launchTemplate{ID: g.Template.ID, Version: g.Template.Version}
	}
	if err := em.resolveMachines(c, &next); err != nil {
		return nil, err
	}
	if g.Template != nil && next.Template.ID != g.Template.ID {
		return nil, invalid("The launch template must be the one that the node group was created with, %s.", g.Template.ID)
	}
	g.machines, g.instances = next, nil
	g.touch()
	return c.cluster.updated("VersionUpdate"), nil
}
