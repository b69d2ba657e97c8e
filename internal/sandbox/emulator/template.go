package emulator

import (
	"cmp"
	"slices"
)

type launchTemplate struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

// readTemplate returns the launch template's data, and resolves its ID, name and version.
func (em *Emulator) readTemplate(c *eksCall, m *machines) (element, error) {
	t := m.Template
	if t == nil {
		m.DiskSize = cmp.Or(m.DiskSize, 20)
		return element{}, nil
	}
	if (t.ID == "") == (t.Name == "") {
		return element{}, invalid("Either provide launch template ID or launch template name in the request.")
	}
	templates := em.moto.query(c.Context(), c.scope, "ec2", "DescribeLaunchTemplates", "MaxResults", "200").all("launchTemplates/item")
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
	found := em.moto.query(c.Context(), c.scope, "ec2", "DescribeLaunchTemplateVersions", "LaunchTemplateId", t.ID, "MaxResults", "200")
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
	case data.text("securityGroupIdSet/item") != "" && len(data.all("networkInterfaceSet/item")) > 0:
		return data, invalid("Network interfaces and instance-level security groups may not be specified in one launch template.")
	}
	return data, em.checkTemplateReferences(c, data)
}

func securityGroupsOf(template element) []string {
	return slices.Concat(template.texts("securityGroupIdSet/item"), template.texts("networkInterfaceSet/item/groupSet/groupId"))
}

// checkTemplateReferences checks that what a template names exists. EC2 looks only when an instance is launched.
func (em *Emulator) checkTemplateReferences(c *eksCall, template element) error {
	for _, id := range securityGroupsOf(template) {
		if _, err := em.securityGroup(c, c.cluster.VPC.VPCID, id); err != nil {
			return err
		}
	}
	if name := template.text("keyName"); name != "" {
		if _, found := em.moto.try(c.Context(), c.scope, "ec2", "DescribeKeyPairs", "KeyName.1", name); !found {
			return invalid("The key pair '%s' cannot be found.", name)
		}
	}
	if name := template.text("placement/groupName"); name != "" {
		if _, err := em.placementGroup(c.scope, name); err != nil {
			return invalid("The placement group '%s' is unknown.", name)
		}
	}
	return nil
}

// checkPlacement refuses several zones to nodes that must be in one.
func (em *Emulator) checkPlacement(c *eksCall, n newNodes) error {
	group, _ := em.placementGroup(c.scope, n.template.text("placement/groupName")) // There may be none.
	if group.Strategy == "cluster" && slices.ContainsFunc(n.subnets, func(s routedSubnet) bool {
		return s.text("availabilityZone") != n.subnets[0].text("availabilityZone")
	}) {
		return invalid("The cluster placement group %s cannot span availability zones.", group.Name)
	}
	return nil
}
