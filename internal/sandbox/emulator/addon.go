package emulator

import (
	"cmp"
	"maps"

	"sigs.k8s.io/yaml"
)

type addon struct {
	record
	Name          string   `json:"addonName"`
	ARN           string   `json:"addonArn"`
	Cluster       string   `json:"clusterName"`
	Status        string   `json:"status"`
	Version       string   `json:"addonVersion"`
	RoleARN       string   `json:"serviceAccountRoleArn,omitempty"`
	Configuration string   `json:"configurationValues,omitempty"`
	PodIdentities []string `json:"podIdentityAssociations,omitempty"`
}

// addonSettings is what can be set on an add-on, at creation or later.
type addonSettings struct {
	AddonVersion, ServiceAccountRoleARN, ConfigurationValues string
	// PodIdentityAssociations are left as they are when this is nil.
	PodIdentityAssociations []podIdentity
}

func onAddon(serve func(*eksCall, *addon) (answer, error)) func(*eksCall) (answer, error) {
	return on("addon", func(c *cluster) map[string]*addon { return c.addons }, serve)
}

func (em *Emulator) createAddon(c *eksCall) (answer, error) {
	var in struct {
		record
		addonSettings
		AddonName string
	}
	c.decode(&in)
	if err := in.start(); err != nil {
		return nil, err
	}
	cl := c.cluster
	switch {
	case !resourceName.MatchString(in.AddonName):
		return nil, invalid("Addon %q is not supported.", in.AddonName)
	case cl.addons[in.AddonName] != nil:
		return nil, inUse("Addon already exists.")
	}
	a := &addon{record: in.record, Name: in.AddonName, Cluster: cl.Name, ARN: c.arn("eks", "addon", cl.Name, in.AddonName, randomID())}
	in.AddonVersion = cmp.Or(in.AddonVersion, defaultRelease(a.Name, minor(cl.Version)))
	if err := em.configureAddon(c, a, in.addonSettings); err != nil {
		return nil, err
	}
	cl.addons[a.Name], c.subject = a, a.Name
	return describeAddon(c, a)
}

func (em *Emulator) updateAddon(c *eksCall, a *addon) (answer, error) {
	in := addonSettings{AddonVersion: a.Version, ServiceAccountRoleARN: a.RoleARN, ConfigurationValues: a.Configuration}
	c.decode(&in)
	if err := em.configureAddon(c, a, in); err != nil {
		return nil, err
	}
	return c.cluster.updated("AddonUpdate"), nil
}

func (em *Emulator) configureAddon(c *eksCall, a *addon, in addonSettings) error {
	cl := c.cluster
	if !supported(a.Name, in.AddonVersion, minor(cl.Version)) {
		return invalid("Addon version specified is not supported: %s %s on Kubernetes %s", a.Name, in.AddonVersion, cl.Version)
	}
	err := yaml.Unmarshal([]byte(in.ConfigurationValues), &map[string]any{})
	if a.Name == vpcCNI {
		_, err = parseCNIConfiguration(in.ConfigurationValues)
	}
	if err != nil {
		return invalid("ConfigurationValue provided in request is not supported: %v", err)
	}
	if arn := in.ServiceAccountRoleARN; arn != "" {
		if _, found := em.identities.find(c.Context(), c.region, arn); !found {
			return invalid("The role %s cannot be found.", arn)
		}
	}
	if in.PodIdentityAssociations != nil {
		before := maps.Clone(cl.podIdentities)
		cl.dropPodIdentities(a)
		var arns []string
		for _, p := range in.PodIdentityAssociations {
			p.Namespace, p.OwnerARN = cmp.Or(addonDeployments[a.Name].namespace, "kube-system"), a.ARN
			if err := em.addPodIdentity(c, &p); err != nil {
				cl.podIdentities = before
				return err
			}
			arns = append(arns, p.ARN)
		}
		a.PodIdentities = arns
	}
	a.Version, a.RoleARN, a.Configuration = in.AddonVersion, in.ServiceAccountRoleARN, in.ConfigurationValues
	a.touch()
	return nil
}

func (c *cluster) dropPodIdentities(owner *addon) {
	maps.DeleteFunc(c.podIdentities, func(_ string, p *podIdentity) bool { return p.OwnerARN == owner.ARN })
}

// A deployment is the pods of an add-on that must be running for it to be active.
type deployment struct {
	namespace string
	labels    map[string]string
}

// addonDeployments has the add-ons that are known to have one. A DaemonSet is ready with no node at all.
var addonDeployments = map[string]deployment{
	"coredns":                         {"kube-system", map[string]string{"k8s-app": "kube-dns", "eks.amazonaws.com/component": "coredns"}},
	"aws-ebs-csi-driver":              {namespace: "kube-system"},
	"aws-efs-csi-driver":              {namespace: "kube-system"},
	"metrics-server":                  {namespace: "kube-system"},
	"snapshot-controller":             {namespace: "kube-system"},
	"amazon-cloudwatch-observability": {namespace: "amazon-cloudwatch"},
}

func describeAddon(c *eksCall, a *addon) (answer, error) {
	a.Status = active
	cl := c.cluster
	if d, has := addonDeployments[a.Name]; has && !cl.hasLinuxNodes() && !cl.hasAutoNodes() && !cl.runsOnFargate(d) {
		a.Status = "DEGRADED"
	}
	return answer{"addon": a}, nil
}

func listAddons(c *eksCall) (answer, error) {
	return answer{"addons": sortedKeys(c.cluster.addons)}, nil
}

func deleteAddon(c *eksCall, a *addon) (answer, error) {
	delete(c.cluster.addons, a.Name)
	c.cluster.dropPodIdentities(a)
	if a.Name == vpcCNI {
		c.cluster.unmanagedCNI = c.params.Get("preserve") == "true"
	}
	a.Status = "DELETING"
	return answer{"addon": a}, nil
}
