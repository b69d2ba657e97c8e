package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// Options that mean the same on every add-on that has them.
const (
	optionNamespace  = "namespace"
	optionPolicyARNs = "policyArns"
	optionRetention  = "retentionDays"
	optionTagSubnets = "tagSubnets"
)

var (
	namePattern = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
	wordPattern = regexp.MustCompile(`^[a-z][A-Za-z0-9]*$`)
	// Annotations also go into a ConfigMap, whose keys Flux takes as names of variables.
	keyPattern = regexp.MustCompile(`^[a-z][a-z0-9_]{0,61}[a-z0-9]$`)
)

func loadAddon(folders fs.FS, name string) (Addon, error) {
	folder, err := fs.Sub(folders, name)
	if err != nil {
		return Addon{}, err
	}
	addon := Addon{Name: name, Files: folder}
	if err := checkFileNames(folder); err != nil {
		return addon, err
	}
	if err := readYAML(folder, "addon.yaml", &addon); errors.Is(err, fs.ErrNotExist) {
		return addon, errors.New("has no addon.yaml; write one, or move the folder out of the catalog")
	} else if err != nil {
		return addon, err
	}
	if err := readYAML(folder, "policy.yaml", &addon.Policy); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return addon, err
	}
	if addon.Chart, err = loadChart(folder); err != nil {
		return addon, err
	}
	addon.Prefix = cmp.Or(addon.Prefix, underscored(name))
	addon.addCommonOptions()
	return addon, addon.check().Err()
}

// checkFileNames refuses a near miss of a file that is optional, which would be passed over in silence.
func checkFileNames(folder fs.FS) error {
	entries, err := fs.ReadDir(folder, ".")
	for _, entry := range entries {
		meant := strings.Replace(strings.ToLower(entry.Name()), ".yml", ".yaml", 1)
		if meant != entry.Name() && slices.Contains([]string{"addon.yaml", "policy.yaml", "chart.yaml", "values.yaml"}, meant) {
			return fmt.Errorf("%s is not read; name it %s, or if it belongs to a Helm chart, move it under resources", entry.Name(), meant)
		}
	}
	return err
}

func readYAML(folder fs.FS, file string, into any) error {
	text, err := fs.ReadFile(folder, file)
	if err != nil {
		return err
	}
	if err := yamldoc.CheckAliases(text); err != nil {
		return fmt.Errorf("%s %w", file, err)
	}
	if err := yaml.UnmarshalStrict(text, into); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func (a *Addon) addCommonOptions() {
	if a.Namespace != "" && !a.FixedNamespace {
		a.Options = append(a.Options, Option{
			Name: optionNamespace, Summary: "Namespace to install into",
			Type: "namespace", Default: a.Namespace, Example: "platform",
		})
	}
	for _, account := range a.ServiceAccounts {
		a.Options = append(a.Options, Option{
			Name: account.option(), Summary: "Service account that may assume the role",
			Type: "serviceAccount", Default: account.Name, Example: "my-" + account.Name,
		})
	}
	if a.HasRole() && a.option(optionPolicyARNs) == nil {
		a.Options = append(a.Options, Option{
			Name: optionPolicyARNs, Summary: "Further managed policies for the role",
			Type: typePolicyARN, List: true, Example: []any{"arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"},
		})
	}
	a.Options = append(a.Options, a.keepOptions()...)
}

func (a Addon) option(name string) *Option {
	if i := slices.IndexFunc(a.Options, func(o Option) bool { return o.Name == name }); i >= 0 {
		return &a.Options[i]
	}
	return nil
}

// check finds the mistakes in an entry, so that none of them waits for a deployment to show.
func (a Addon) check() bridge.Problems {
	var problems bridge.Problems
	if !namePattern.MatchString(a.Name) || !keyPattern.MatchString(a.Label()) {
		problems.Addf("", "name the folder with at most 56 lower-case letters, digits and -")
	}
	if a.Summary == "" {
		problems.Addf("summary", "is required")
	}
	switch {
	case (a.Namespace == "") == (a.NamespaceOf == ""):
		problems.Addf("namespace", "give either namespace or namespaceOf")
	case a.Namespace != "" && len(validation.IsDNS1123Label(a.Namespace)) > 0:
		problems.Addf("namespace", "%q is not a namespace's name", a.Namespace)
	}
	problems.Nest("options", checkOptions(a.Options, false))
	if option := a.option(optionPolicyARNs); option != nil && (option.Type != typePolicyARN || !option.List) {
		problems.Addf("options."+optionPolicyARNs, "must be a list of type %s", typePolicyARN)
	}
	keys := a.Annotations()
	for i, key := range keys {
		if !keyPattern.MatchString(key) {
			problems.Addf("", "annotation %q must be at most 63 lower-case letters, digits and _", key)
		} else if i > 0 && keys[i-1] == key {
			problems.Addf("", "annotation %s is published twice", key)
		}
	}
	problems.Nest("aws", a.checkResources())
	problems.Nest("policy.yaml", a.checkPolicy())
	return problems
}

func checkOptions(options []Option, areFields bool) bridge.Problems {
	var problems bridge.Problems
	seen := map[string]bool{}
	for _, option := range options {
		before := len(problems)
		if !wordPattern.MatchString(option.Name) || seen[option.Name] || !areFields && slices.Contains(factVariables, option.Name) {
			problems.Addf(option.Name, "needs a name of its own, in camelCase")
		}
		seen[option.Name] = true
		isObject := option.Type == typeObject
		switch {
		case kinds[option.Type] == nil && !isObject:
			problems.Addf(option.Name, "no such type as %q", option.Type)
		case isObject != (len(option.Fields) > 0):
			problems.Addf(option.Name, "an object has fields, and nothing else has")
		case isObject && (option.Default != nil || option.Annotation != ""):
			problems.Addf(option.Name, "an object takes no default or annotation; put an annotation on a field")
		case areFields && (isObject || option.List || option.Default != nil):
			problems.Addf(option.Name, "a field holds a single value, with no default")
		case option.Example == nil || option.Summary == "":
			problems.Addf(option.Name, "needs a summary and an example")
		}
		if _, err := regexp.Compile(option.Pattern); err != nil {
			problems.Addf(option.Name, "pattern: %v", err)
		}
		problems.Nest(option.Name, checkOptions(option.Fields, true))
		if len(problems) == before {
			problems.Nest(option.Name, option.checkValues())
		}
	}
	return problems
}

// checkValues holds an option's example and default to its own rules.
func (o Option) checkValues() bridge.Problems {
	reader := optionReader{values: values{}}
	example, _ := decode([]byte(show(o.Example)))
	reader.option("example", o.Name, o, example)
	if o.Default != nil {
		sample := Facts{Partition: "aws", Region: "us-west-2", AccountID: "123456789012", ClusterName: "prod"}
		defaults, err := sample.variables().expand(texts(o.Default))
		if err != nil {
			reader.problems.Addf("default", "%v", err)
		}
		for _, value := range defaults {
			reader.item("default", o.Name, o, value)
		}
	}
	return reader.problems
}

func (a Addon) checkResources() bridge.Problems {
	var problems bridge.Problems
	if queue := a.AWS.Queue; queue != nil {
		if len(queue.Events) == 0 {
			problems.Addf("queue.events", "needs at least one event")
		}
		seen := map[string]bool{}
		for i, event := range queue.Events {
			if !namePattern.MatchString(event.Name) || seen[event.Name] || event.Source == "" || event.DetailType == "" {
				problems.Addf(fmt.Sprintf("queue.events[%d]", i), "needs a lower-case name of its own, a source and a detailType")
			}
			seen[event.Name] = true
		}
	}
	if group := a.AWS.LogGroup; group != nil {
		if used := variablesIn(group.Name); len(used) == 0 || slices.ContainsFunc(used, func(v string) bool { return v != "cluster" }) {
			problems.Addf("logGroup.name", "must hold ${cluster}, so that clusters do not share it, and no other variable")
		}
		if option := a.option(optionRetention); option == nil || option.Type != "integer" || option.List || option.Default == nil {
			problems.Addf("logGroup", "needs an integer option %s with a default", optionRetention)
		}
	}
	return problems
}

// checkReferences finds the entries that name an add-on which the catalog lacks.
func (c *Catalog) checkReferences() []error {
	var errs []error
	for _, addon := range c.Addons() {
		for _, other := range slices.Concat(addon.Requires, addon.Excludes) {
			if _, ok := c.addons[other]; !ok || other == addon.Name {
				errs = append(errs, fmt.Errorf("add-on %s: it names %s, which is no other add-on of the catalog", addon.Name, other))
			}
		}
		host := addon.NamespaceOf
		if host != "" && host != EngineNamespace && (!slices.Contains(addon.Requires, host) || c.addons[host].Namespace == "") {
			errs = append(errs, fmt.Errorf("add-on %s: namespaceOf must be %s, or a required add-on with a namespace of its own", addon.Name, EngineNamespace))
		}
	}
	return errs
}
