package eksctl

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/importer"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

const (
	al2023       = "al2023"
	bottlerocket = "bottlerocket"
)

// system returns the os for an image family, and whether an image of that family boots as one of that os does.
func system(family *field) (os string, bootsAlike bool) {
	family.Holds()
	switch name := strings.ToLower(family.Text()); {
	case name == "" || name == "amazonlinux2023":
		return al2023, name != ""
	case name == "amazonlinux2" || strings.HasPrefix(name, "ubuntu"):
		family.Changef("%s is not offered, so the nodes run Amazon Linux 2023", family.Raw())
		return al2023, false
	case name == bottlerocket:
		return bottlerocket, true
	case name == "bottlerocketfips":
		family.Changef("the nodes run Bottlerocket's standard variant, unless the group's ami is a FIPS image")
		return bottlerocket, true
	case strings.HasPrefix(name, "windowsserver"):
		os = "windows-2022"
		if strings.HasPrefix(name, "windowsserver2019") {
			os = "windows-2019"
		}
		year := strings.TrimPrefix(os, "windows-")
		if name != "windowsserver"+year+"corecontainer" {
			family.Changef("the nodes run Windows Server %s Core, unless the group has an ami", year)
		}
		return os, true
	}
	family.Refusef("%q is not one of eksctl's image families; write one such as AmazonLinux2023 or Bottlerocket", family.Raw())
	return al2023, false
}

func (c *converter) operatingSystem(to *setting, group *field) {
	family := group.Get("amiFamily")
	os, bootsAlike := system(family)
	if os != al2023 {
		to.At("os").Set(os, family)
	}
	switch ami := group.Get("ami"); {
	case slices.Contains([]string{"", "auto", "auto-ssm", "static"}, ami.Text()):
		ami.Holds()
	case !bootsAlike:
		ami.Dropf("an image must be built on Amazon Linux 2023, Bottlerocket or Windows, and amiFamily does not say so; EKS's own is used")
	case c.upgraded:
		ami.Dropf(forOldVersion)
	default:
		to.At("ami").Text(ami)
	}
	switch release := group.Get("releaseVersion"); {
	case !release.IsSet():
	case c.upgraded || family.IsSet() && !bootsAlike || !versionPattern.MatchString(c.file.Get("metadata", "version").Raw()):
		release.Dropf("belongs to one system and Kubernetes version, which may not be the stack's; the newest release is used")
	default:
		to.At("version").Text(c.file.Get("metadata", "version"))
		to.At("releaseVersion").Text(release)
	}

	kubelet(to.At("kubelet"), group)
	if os == bottlerocket {
		options := group.Get("bottlerocket")
		for _, entry := range options.Get("settings").Entries() {
			to.At(bottlerocket, entry.Key()).Document(entry)
		}
		admin := options.Get("enableAdminContainer")
		if admin.Holds(); admin.Is(true) || !admin.IsSet() && group.Get("ssh", "publicKeyName").IsSet() && !group.Get("ssh", "allow").Is(false) {
			to.At(bottlerocket, "host-containers", "admin", "enabled").Set(true, admin)
		}
		group.Get("preBootstrapCommands").Dropf("Bottlerocket runs no commands; use a bootstrap container")
		return
	}
	group.Get("bottlerocket").Dropf("the group does not run Bottlerocket")
	commands := group.Get("preBootstrapCommands")
	for _, command := range commands.Items() {
		to.At("preBootstrap").Append().Set(command.Raw(), command)
		noteVariables(command)
	}
	if commands.IsSet() && !bootsAlike && (family.IsSet() || c.upgraded) {
		commands.Changef("these now run on Amazon Linux 2023, which has no Docker and no /etc/eks/bootstrap.sh; check them")
	}
}

const forOldVersion = "is for the file's Kubernetes version, which is replaced; EKS's default is used"

// noteVariables speaks of text in which ${NAME} may be a placeholder, or may be meant for whatever reads the text.
func noteVariables(f *field) {
	found := slices.DeleteFunc(importer.Placeholders(f.Raw()), func(name string) bool {
		return strings.HasPrefix(name, "$(") || strings.HasPrefix(name, "$") && name != strings.ToUpper(name)
	})
	if len(found) > 0 {
		f.Changef("is kept as it is written; if %s was to be filled in first, do that in the stack file", strings.Join(found, " or "))
	}
}

func kubelet(to *setting, group *field) {
	nodeConfig(to, group.Get("overrideBootstrapCommand"))
	for _, entry := range group.Get("kubeletExtraConfig").Entries() {
		to.At(entry.Key()).Document(entry).Optional()
	}
	if pods := group.Get("maxPodsPerNode"); pods.Int(0) != 0 {
		to.At("maxPods").Int(pods).Optional()
	} else {
		pods.Holds()
	}
	if dns := group.Get("clusterDNS"); dns.IsSet() {
		to.At("clusterDNS").Optional().Add(dns.Text(), dns)
	}
}

// nodeConfig carries over the kubelet's settings from a bootstrap command that is nodeadm's NodeConfig.
func nodeConfig(to *setting, command *field) {
	var document struct {
		Kind string
		Spec struct {
			Kubelet struct{ Config map[string]any }
		}
	}
	if text := []byte(command.Raw()); yamldoc.CheckAliases(text) != nil || yaml.Unmarshal(text, &document) != nil ||
		document.Kind != "NodeConfig" || len(document.Spec.Kubelet.Config) == 0 {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(document.Spec.Kubelet.Config)) {
		to.At(key).Set(document.Spec.Kubelet.Config[key], command)
	}
	command.Changef("its spec.kubelet.config is the group's kubelet; the rest of a NodeConfig is written for you, and anything else in this one is lost")
}
