package catalog

import "slices"

// Options that name a resource which exists already.
const (
	optionRoleARN         = "roleArn"
	optionQueueName       = "queueName"
	optionLogGroupName    = "logGroupName"
	optionNodeRoleARN     = "nodeRoleArn"
	optionInstanceProfile = "instanceProfileName"
	optionPolicyARN       = "policyArn"
)

// Kept names the resources that an add-on has already. They are published as they are, and none is created in
// their place. A field is empty where the add-on's options name nothing.
type Kept struct {
	RoleARN                      string
	QueueName                    string
	LogGroupName                 string
	NodeRoleARN, InstanceProfile string
	PolicyARN                    string
	// Unused are the options that are set, and that only shape a resource which is kept.
	Unused []string
}

func (a Addon) keepOptions() []Option {
	const rolePattern = `^arn:[^:]+:iam::\d{12}:role/([\w+=,.@-]+/)*[\w+=,.@-]+$`
	var options []Option
	add := func(applies bool, name, what, kind, pattern, example string) {
		if applies {
			options = append(options, Option{Name: name, Summary: "An existing " + what, Type: kind, Pattern: pattern, Example: example})
		}
	}
	add(a.HasRole(), optionRoleARN, "role to publish, in place of a new one",
		typeARN, rolePattern, "arn:aws:iam::123456789012:role/my-addon")
	add(a.AWS.Queue != nil, optionQueueName, "queue, with its rules, in place of a new one",
		"queue", "", "my-interruptions")
	add(a.AWS.LogGroup != nil, optionLogGroupName, "log group, in place of a new one",
		"logGroup", "", "/my/logs")
	add(a.AWS.NodeRole != nil, optionNodeRoleARN, "role for the nodes, in place of a new one",
		typeARN, rolePattern, "arn:aws:iam::123456789012:role/my-nodes")
	add(a.AWS.NodeRole != nil, optionInstanceProfile, "instance profile that holds nodeRoleArn, in place of a new one",
		"instanceProfile", "", "my-nodes")
	add(a.AWS.ManagedPolicy, optionPolicyARN, "policy to publish, in place of a new one",
		typePolicyARN, "", "arn:aws:iam::123456789012:policy/my-logs")
	return options
}

// optionsFor returns the options by which given is judged: a role that is kept has its policies already, so it
// needs only the options that are there to be published.
func (a Addon) optionsFor(given map[string]any) []Option {
	options := slices.Clone(a.Options)
	for i, option := range options {
		if option.Annotation == "" && given[optionRoleARN] != nil {
			options[i].Required = false
		}
	}
	return options
}

// Kept returns what the add-on's options say exists already.
func (e Enabled) Kept() Kept {
	given := values{}
	for _, option := range e.Addon.keepOptions() {
		given[option.Name] = e.given[option.Name]
	}
	kept := Kept{
		RoleARN: given.first(optionRoleARN), QueueName: given.first(optionQueueName), LogGroupName: given.first(optionLogGroupName),
		NodeRoleARN: given.first(optionNodeRoleARN), InstanceProfile: given.first(optionInstanceProfile), PolicyARN: given.first(optionPolicyARN),
	}
	if kept.RoleARN != "" && len(e.given[optionPolicyARNs]) > 0 {
		kept.Unused = append(kept.Unused, optionPolicyARNs)
	}
	if kept.LogGroupName != "" && len(e.given[optionRetention]) > 0 {
		kept.Unused = append(kept.Unused, optionRetention)
	}
	return kept
}
