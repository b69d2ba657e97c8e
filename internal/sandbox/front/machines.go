package front

import (
	"cmp"
	"regexp"
	"slices"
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
}

type launchTemplate struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

var linuxAMIType = regexp.MustCompile(`^(AL2_(x86_64(_GPU)?|ARM_64)|AL2023_(x86_64_(STANDARD|NVIDIA|NEURON)|ARM_64_(STANDARD|NVIDIA))|BOTTLEROCKET_(x86|ARM)_64(_NVIDIA)?(_FIPS)?)$`)

// resolveMachines checks m and fills in what EKS would choose.
func (f *Front) resolveMachines(c *eksCall, m *machines) error {
	template, err := f.readTemplate(c, m)
	if err != nil {
		return err
	}
	if image := template.text("imageId"); image != "" {
		if cmp.Or(m.AMIType, "CUSTOM") != "CUSTOM" || m.Version != "" || m.ReleaseVersion != "" {
			return invalid("You cannot specify amiType, version or releaseVersion when the launch template has an image ID.")
		}
		m.AMIType, m.Version, m.ReleaseVersion = "CUSTOM", c.cluster.Version, image
		return nil
	}
	m.AMIType, m.Version = cmp.Or(m.AMIType, "AL2023_x86_64_STANDARD"), cmp.Or(m.Version, c.cluster.Version)
	// The default releases are stand-ins of the right form.
	if strings.HasPrefix(m.AMIType, "AL2") {
		if m.ReleaseVersion = cmp.Or(m.ReleaseVersion, m.Version+".0-20260101"); !strings.HasPrefix(m.ReleaseVersion, m.Version+".") {
			return invalid("Requested release version %s is not valid for kubernetes version %s.", m.ReleaseVersion, m.Version)
		}
	}
	m.ReleaseVersion = cmp.Or(m.ReleaseVersion, "1.50.0-00000000")
	if !linuxAMIType.MatchString(m.AMIType) || strings.HasPrefix(m.AMIType, "AL2_") && minor(m.Version) > 32 {
		return invalid("AMI Type %s is not supported for kubernetes version %s.", m.AMIType, m.Version)
	}
	types := template.texts("instanceType")
	if len(types) == 0 && len(m.InstanceTypes) == 0 {
		m.InstanceTypes = []string{"t3.medium"}
	}
	return f.checkArchitecture(c, m.AMIType, append(types, m.InstanceTypes...))
}

// readTemplate returns the launch template's data, and resolves its ID, name and version.
func (f *Front) readTemplate(c *eksCall, m *machines) (element, error) {
	t := m.Template
	if t == nil {
		m.DiskSize = cmp.Or(m.DiskSize, 20)
		return element{}, nil
	}
	if (t.ID == "") == (t.Name == "") {
		return element{}, invalid("Either provide launch template ID or launch template name in the request.")
	}
	found, err := f.moto.query(c.Context(), c.scope, "ec2", "DescribeLaunchTemplates", "MaxResults", "200")
	if err != nil {
		return element{}, err
	}
	templates := found.all("launchTemplates/item")
	i := slices.IndexFunc(templates, func(e element) bool {
		return e.text("launchTemplateId") == t.ID || e.text("launchTemplateName") == t.Name
	})
	if i < 0 {
		return element{}, invalid("Launch template %s could not be found.", t.ID+t.Name)
	}
	t.ID, t.Name = templates[i].text("launchTemplateId"), templates[i].text("launchTemplateName")
	switch t.Version {
	case "", "$Default":
		t.Version = templates[i].text("defaultVersionNumber")
	case "$Latest":
		t.Version = templates[i].text("latestVersionNumber")
	}
	if found, err = f.moto.query(c.Context(), c.scope, "ec2", "DescribeLaunchTemplateVersions", "LaunchTemplateId", t.ID, "MaxResults", "200"); err != nil {
		return element{}, err
	}
	versions := found.all("launchTemplateVersionSet/item")
	if i = slices.IndexFunc(versions, func(e element) bool { return e.text("versionNumber") == t.Version }); i < 0 {
		return element{}, invalid("Launch template %s has no version %s.", t.ID, t.Version)
	}
	data := versions[i].first("launchTemplateData")
	switch {
	case m.DiskSize != 0:
		return data, invalid("Disk size must be specified within the launch template.")
	case data.text("instanceType") != "" && len(m.InstanceTypes) > 0:
		return data, invalid("Cannot specify instance types in launch template and API request")
	case len(data.first("iamInstanceProfile").Children) > 0 || data.text("networkInterfaceSet/item/subnetId") != "":
		return data, invalid("The launch template must name no instance profile and no subnet.")
	}
	return data, nil
}

func (f *Front) checkArchitecture(c *eksCall, amiType string, instanceTypes []string) error {
	architecture := "x86_64"
	if strings.Contains(amiType, "ARM_64") {
		architecture = "arm64"
	}
	for _, name := range instanceTypes {
		found, err := f.moto.query(c.Context(), c.scope, "ec2", "DescribeInstanceTypes", "InstanceType.1", name)
		if refused(err) {
			continue // It may be newer than moto's list.
		} else if err != nil {
			return err
		}
		if !slices.Contains(found.texts("instanceTypeSet/item/processorInfo/supportedArchitectures/item"), architecture) {
			return invalid("[%s] is not a valid instance type for requested amiType %s", name, amiType)
		}
	}
	return nil
}

func (f *Front) updateNodeGroupVersion(c *eksCall, g *nodeGroup) (answer, error) {
	next := machines{AMIType: g.AMIType, InstanceTypes: g.InstanceTypes, DiskSize: g.DiskSize}
	if err := c.decode(&next); err != nil {
		return nil, err
	}
	// The API reference disagrees with itself on a request with no version. It is clear that the
	// group keeps its own only when there is no launch template; otherwise it gets the cluster's.
	if next.Template == nil && g.AMIType != "CUSTOM" {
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
	if err := f.resolveMachines(c, &next); err != nil {
		return nil, err
	}
	if g.Template != nil && next.Template.ID != g.Template.ID {
		return nil, invalid("The launch template must be the one that the node group was created with, %s.", g.Template.ID)
	}
	g.machines = next
	g.touch()
	return c.cluster.updated("VersionUpdate"), nil
}
