package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// A Scope is what is known of a cluster when its settings are checked.
type Scope struct {
	// Partition is the AWS partition that ARNs must be in. When empty, any will do.
	Partition string
	// EngineNamespace is the namespace of the GitOps engine. The default is argocd.
	EngineNamespace string
}

// A Selection is what some settings ask of a catalog.
type Selection struct {
	// Enabled are the add-ons that are on, in order of name.
	Enabled []Enabled

	off []Addon
}

// Enabled is an add-on that is on, with its options applied.
type Enabled struct {
	// Addon is the catalog's entry.
	Addon Addon
	// Namespace is where the add-on is installed.
	Namespace string
	// ServiceAccounts are the names of Addon.ServiceAccounts, in the same order.
	ServiceAccounts []string

	// given are the options that the user set.
	given values
}

// Select checks settings and returns what they ask for. The paths of the problems start with an add-on's name. With
// problems the Selection is only good for listing keys, so that a caller can find its own problems in the same run.
func (c *Catalog) Select(settings Settings, scope Scope) (Selection, bridge.Problems) {
	var selection Selection
	var problems bridge.Problems
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		setting := settings[name]
		addon, known := c.addons[name]
		_, isBool := setting.value.(bool)
		switch {
		case setting.value == nil:
		case !known:
			problems.Addf(name, "no such add-on; %s", c.suggest(name))
		case setting.Enabled():
			enabled, found := enable(addon, setting, scope)
			selection.Enabled = append(selection.Enabled, enabled)
			problems = append(problems, found...)
		case isBool:
			selection.off = append(selection.off, addon)
		default:
			problems.Addf(name, "%s is not true, false or an object of options", show(setting.value))
		}
	}
	for i := range selection.Enabled {
		enabled := &selection.Enabled[i]
		if host := enabled.Addon.NamespaceOf; host == EngineNamespace {
			enabled.Namespace = cmp.Or(scope.EngineNamespace, "argocd")
		} else if host != "" {
			enabled.Namespace = cmp.Or(selection.find(host).Namespace, c.addons[host].Namespace)
		}
	}
	return selection, append(problems, c.conflicts(selection)...)
}

func (c *Catalog) suggest(name string) string {
	// People come with the label, and with the name less its vendor.
	name = strings.TrimPrefix(strings.TrimPrefix(name, "enable_"), "enable-")
	if _, ok := c.addons["aws-"+name]; ok && c.addons[name].Name == "" {
		name = "aws-" + name
	}
	if nearest, found := spelling.Nearest(name, c.names()); found {
		return "did you mean " + nearest + "?"
	}
	return "`gitops-bridge addons` lists them, and for one of your own, catalogs must name its folder"
}

func enable(addon Addon, setting Setting, scope Scope) (Enabled, bridge.Problems) {
	reader := optionReader{partition: scope.Partition, values: values{}}
	options, err := setting.options()
	if err != nil {
		reader.problems.Addf(addon.Name, "the options must be plain values: %v", err)
	}
	if options[optionNamespace] != nil && addon.option(optionNamespace) == nil {
		delete(options, optionNamespace)
		reader.problems.Addf(addon.Name+"."+optionNamespace, "cannot be set here; %s", addon.namespaceAdvice())
	}
	reader.object(addon.Name, "", addon.optionsFor(options), options)
	if options[optionInstanceProfile] != nil && options[optionNodeRoleARN] == nil && addon.AWS.NodeRole != nil {
		reader.problems.Addf(addon.Name+"."+optionInstanceProfile, "holds a role of its own; name that in %s", optionNodeRoleARN)
	}
	enabled := Enabled{Addon: addon, given: reader.values}
	enabled.Namespace = cmp.Or(enabled.given.first(optionNamespace), addon.Namespace)
	for _, account := range addon.ServiceAccounts {
		enabled.ServiceAccounts = append(enabled.ServiceAccounts, cmp.Or(enabled.given.first(account.option()), account.Name))
	}
	if len(reader.problems) == 0 {
		return enabled, enabled.checkLimits(scope)
	}
	return enabled, reader.problems
}

func (a Addon) namespaceAdvice() string {
	switch a.NamespaceOf {
	case "":
		return "the add-on works only in " + a.Namespace
	case EngineNamespace:
		return "set gitops.namespace"
	default:
		return "set the namespace of " + a.NamespaceOf
	}
}

// conflicts finds what is wrong between add-ons.
func (c *Catalog) conflicts(selection Selection) bridge.Problems {
	var problems bridge.Problems
	accountOwners, keyOwners := map[string]string{}, map[string]string{}
	for i, enabled := range selection.Enabled {
		name := enabled.Addon.Name
		for _, required := range enabled.Addon.Requires {
			if selection.find(required).Addon.Name == "" {
				problems.Addf(name, "needs the add-on %s; turn that on too", required)
			}
		}
		for _, earlier := range selection.Enabled[:i] {
			if c.exclusive(name, earlier.Addon.Name) {
				problems.Addf(name, "cannot be on together with %s; set one of them to false", earlier.Addon.Name)
			}
		}
		for j, account := range enabled.ServiceAccounts {
			account = enabled.Namespace + "/" + account
			if owner, taken := accountOwners[account]; taken && !c.exclusive(name, owner) {
				problems.Addf(name+"."+enabled.Addon.ServiceAccounts[j].option(), "%s already belongs to %s; choose another name", account, owner)
			}
			accountOwners[account] = name
		}
		for _, key := range enabled.annotationKeys() {
			if owner, taken := keyOwners[key]; taken && !c.exclusive(name, owner) {
				problems.Addf(name, "publishes %s, and so does %s; turn one off, or give its entry another prefix", key, owner)
			}
			keyOwners[key] = name
		}
	}
	return problems
}

// find returns the add-on of that name if it is on, and else the zero Enabled.
func (s Selection) find(name string) Enabled {
	if i := slices.IndexFunc(s.Enabled, func(e Enabled) bool { return e.Addon.Name == name }); i >= 0 {
		return s.Enabled[i]
	}
	return Enabled{}
}

// ResizesNodeGroups reports whether an add-on that is on owns the desired size of managed node groups.
func (s Selection) ResizesNodeGroups() bool {
	return slices.ContainsFunc(s.Enabled, func(e Enabled) bool { return e.Addon.ResizesNodeGroups })
}

// LogGroup returns the name and retention of the log group of an add-on that has one.
func (e Enabled) LogGroup(cluster string) (name string, retentionDays int) {
	retentionDays, _ = strconv.Atoi(e.options().first(optionRetention)) // It was checked as an integer.
	return strings.ReplaceAll(e.Addon.AWS.LogGroup.Name, "${cluster}", cluster), retentionDays
}

// TagsSubnets reports whether the add-on's discovery tag goes on subnets.
func (e Enabled) TagsSubnets() bool {
	return e.Addon.AWS.DiscoveryTag != "" && e.options().first(optionTagSubnets) != "false"
}

// options returns every option with its value, or else its default as the entry writes it, or else no values.
func (e Enabled) options() values {
	options := values{}
	leaves(e.Addon.Options, func(name string, option Option) {
		value, given := e.given[name]
		if !given && option.Default != nil {
			value = texts(option.Default)
		}
		options[name] = value
	})
	return options
}
