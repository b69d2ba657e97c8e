package policy

// Severity says what a finding does to the run.
type Severity string

// The severities. A stack sets the first three; a Note is an excepted finding, or says what was not checked.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Ignore  Severity = "ignore"
	Note    Severity = "note"
)

// A Resource is a Pulumi resource. Its inputs are plain values, and nil where they are not known yet.
type Resource struct {
	Type, Name string
	Inputs     map[string]any
}

// A Source is where something is deployed from: a Helm chart, or with no Chart a Git repository.
type Source struct {
	URL, Chart, Revision string
}

// A Rule looks at resources, sources or images, and returns a message for each fault.
type Rule struct {
	Name, Description string
	// The default severities in production and elsewhere.
	production, elsewhere Severity

	resource func(*Judge, Resource) []string
	source   func(Source) []string
	image    func(string) []string
}

// Rules are all the rules. What turns on the calendar, or on a guess from a name, is only a warning by default.
var Rules = []Rule{
	{
		Name: "wildcard-trust", Description: "A role names who may assume it.",
		production: Error, elsewhere: Error, resource: wildcardTrust,
	},
	{
		Name: "admin-role", Description: "No role is an administrator of the account.",
		production: Error, elsewhere: Error, resource: adminRole,
	},
	{
		Name: "open-endpoint", Description: "The Kubernetes API is not open to the whole internet.",
		production: Error, elsewhere: Ignore, resource: openEndpoint,
	},
	{
		Name: "moving-revision", Description: "What is deployed from Git is a commit or a tag.",
		production: Warning, elsewhere: Ignore, source: movingRevision,
	},
	{
		Name: "latest-tag", Description: "No image has the tag latest.",
		production: Error, elsewhere: Warning, resource: latestInResource, image: latestTag,
	},
	{
		Name: "floating-chart", Description: "A chart has one exact version.",
		production: Error, elsewhere: Warning, resource: floatingRelease, source: floatingChart,
	},
	{
		Name: "required-tags", Description: "AWS resources have the tags in policy.requiredTags.",
		production: Error, elsewhere: Error, resource: requiredTags,
	},
	{
		Name: "supported-version", Description: "The Kubernetes version is in EKS's standard support.",
		production: Warning, elsewhere: Warning, resource: supportedVersion,
	},
}

// Scope says what the named rule looks at.
func Scope(name string) (resources, applications bool) {
	for _, rule := range Rules {
		if rule.Name == name {
			return rule.resource != nil, rule.source != nil || rule.image != nil
		}
	}
	return false, false
}

// at returns the value under a path of keys, or T's zero value.
func at[T any](value any, keys ...string) T {
	for _, key := range keys {
		entries, _ := value.(map[string]any)
		value = entries[key]
	}
	typed, _ := value.(T)
	return typed
}

// list returns a list as it is, and anything else as a list of one, as IAM reads it.
func list(value any) []any {
	if entries, ok := value.([]any); ok || value == nil {
		return entries
	}
	return []any{value}
}

func texts(value any) []string {
	var all []string
	for _, entry := range list(value) {
		if text, ok := entry.(string); ok {
			all = append(all, text)
		}
	}
	return all
}
