package clustersecret

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
)

// hubAddon is the add-on that publishes a hub's own role.
const hubAddon = "aws-argocd"

// account is a placeholder where the Secret has none. What is then made from it differs from the Secret, and is kept as it is.
func (c *converter) account() string { return cmp.Or(c.cluster.EKS.AccountID, "000000000000") }

func (c *converter) addons() {
	chosen, section := map[string]catalog.Options{}, c.settings.At("addons")
	keepAsItIs := func(name, why string) {
		addon, _ := catalog.Builtin().Lookup(name)
		delete(chosen, name)
		c.labels.Get(addon.Label()).Changef("is kept under labels, and the add-on's keys under annotations, since %s", why)
	}
	for _, addon := range catalog.Builtin().Addons() {
		if c.labels.Get(addon.Label()).Raw() != "true" {
			continue
		}
		var lacking string
		if chosen[addon.Name], lacking = c.options(addon); lacking != "" {
			keepAsItIs(addon.Name, "the Secret names no "+lacking+" for it, and the stack would create one")
		}
	}
	// One that goes may take with it another that needs it.
	owners, name, why := c.tryAddons(chosen)
	for ; name != ""; owners, name, why = c.tryAddons(chosen) {
		keepAsItIs(name, why)
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		addon, _ := catalog.Builtin().Lookup(name)
		var value any = true
		if len(chosen[name]) > 0 {
			value = map[string]any(chosen[name])
		}
		flag := c.labels.Get(addon.Label())
		c.taken[flag] = true
		section.At(name).Set(value, flag)
	}
	for key, name := range owners {
		c.take(section.At(name), key)
	}
	for _, addon := range catalog.Builtin().Addons() {
		if flag := c.labels.Get(addon.Label()); flag.Raw() == "false" {
			c.taken[flag] = true
			section.At(addon.Name).Set(false, flag)
		}
	}
}

// options returns those that make an add-on publish what the Secret has, and names a resource of which that says nothing.
func (c *converter) options(addon catalog.Addon) (options catalog.Options, lacking string) {
	options = catalog.Options{}
	value := func(key string) string { return c.annotations.Get(key).Raw() }
	existing := func(needed bool, what, option, value string) {
		if needed && value == "" {
			lacking = cmp.Or(lacking, what)
		} else if needed {
			options[option] = value
		}
	}
	aws, prefix := addon.AWS, addon.Prefix
	existing(addon.HasRole() && (addon.Name != hubAddon || c.hubRole == ""), "role", "roleArn", value(addon.RoleKey()))
	_, inURL := path.Split(value(prefix + "_sqs_queue_url"))
	existing(aws.Queue != nil, "queue", "queueName", cmp.Or(value(prefix+"_sqs_queue_name"), inURL))
	existing(aws.LogGroup != nil, "log group", "logGroupName", value(prefix+"_log_group_name"))
	nodeRole := value(prefix + "_node_iam_role_name")
	if nodeRole != "" {
		nodeRole = "arn:" + bridge.Partition(c.cluster.EKS.Region) + ":iam::" + c.account() + ":role/" + nodeRole
	}
	existing(aws.NodeRole != nil, "node role", "nodeRoleArn", nodeRole)
	existing(aws.NodeRole != nil, "instance profile", "instanceProfileName", value(prefix+"_node_instance_profile_name"))
	existing(aws.ManagedPolicy, "policy", "policyArn", value(prefix+"_iam_policy_arn"))

	if namespace := value(addon.NamespaceKey()); addon.NamespaceOf == "" && namespace != "" && namespace != addon.Namespace {
		options["namespace"] = namespace
	}
	for _, account := range addon.ServiceAccounts {
		if name := value(addon.ServiceAccountKey(account)); name != "" && name != account.Name && account.Key == "" {
			options["serviceAccount"] = name
		} else if name != "" && name != account.Name {
			options[account.Key+"ServiceAccount"] = name
		}
	}
	for _, option := range addon.Options {
		var items []any
		if text := value(option.Annotation); text != "" && !option.List {
			options[option.Name] = literal(text)
		} else if json.Unmarshal([]byte(text), &items) == nil {
			options[option.Name] = items
		}
	}
	return options, lacking
}

// tryAddons returns the add-on that each key would come from, or else one that cannot be turned on, and why.
func (c *converter) tryAddons(chosen map[string]catalog.Options) (owners map[string]string, name, why string) {
	settings, eks := addons.Spec{}, c.cluster.EKS
	for name, options := range chosen {
		settings[name] = catalog.With(options)
	}
	selection, problems := settings.Select(catalog.Builtin(), eks.Region, c.cluster.Namespace)
	if len(problems) > 0 {
		name, _, _ = strings.Cut(problems[0].Path, ".")
		return nil, name, "addons." + problems[0].Path + " would be refused: " + problems[0].Message
	}
	owners = selection.AnnotationKeys()
	published, err := addons.Describe(selection, c.account(), eks.Region, eks.Name, map[string]string{hubAddon: c.hubRole})
	if err != nil {
		return nil, selection.Enabled[0].Addon.Name, err.Error()
	}
	if key := c.differing(published.Annotations); key != "" {
		return nil, owners[key], "addons." + owners[key] + " would change " + key
	}
	return owners, "", ""
}
