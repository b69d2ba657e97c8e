package catalog

import (
	"fmt"
	"maps"
	"slices"
)

// Facts are what the cloud decides about a cluster and its add-ons.
type Facts struct {
	// Partition, Region and AccountID say where the cluster is.
	Partition, Region, AccountID string
	// ClusterName is the cluster's name in EKS.
	ClusterName string
	// Created holds what was made for each add-on, by its name.
	Created map[string]Created
}

// Created names the AWS resources of one add-on. Only the fields for what its entry asks for are read.
type Created struct {
	RoleARN                       string
	QueueName, QueueURL           string
	LogGroupName                  string
	NodeRoleName, InstanceProfile string
	PolicyARN                     string
}

// Labels returns the enable_* labels: "true" for an add-on that is on, and "false" for one that is set to false.
func (s Selection) Labels() map[string]string {
	labels := map[string]string{}
	for _, enabled := range s.Enabled {
		labels[enabled.Addon.Label()] = "true"
	}
	for _, addon := range s.off {
		labels[addon.Label()] = "false"
	}
	return labels
}

// AnnotationKeys returns the keys that Annotations will return, each with the name of the add-on that publishes it.
func (s Selection) AnnotationKeys() map[string]string {
	owners := map[string]string{}
	for _, enabled := range s.Enabled {
		for _, key := range enabled.annotationKeys() {
			owners[key] = enabled.Addon.Name
		}
	}
	return owners
}

// Annotations returns what the add-ons publish. It fails rather than leave a value empty.
func (s Selection) Annotations(facts Facts) (map[string]string, error) {
	all := map[string]string{}
	for _, enabled := range s.Enabled {
		variables, err := enabled.variables(facts)
		if err != nil {
			return nil, err
		}
		annotations := enabled.annotations(variables, facts.Created[enabled.Addon.Name])
		for _, key := range enabled.annotationKeys() {
			if annotations[key] == "" {
				return nil, fmt.Errorf("add-on %s: there is no value for %s", enabled.Addon.Name, key)
			}
			all[key] = annotations[key]
		}
	}
	return all, nil
}

// Annotations returns the keys of all the annotations that the add-on can publish, in order. That of an option with
// no default is published only when the option is set.
func (a Addon) Annotations() []string {
	keys := slices.Collect(maps.Keys(Enabled{Addon: a}.resourceAnnotations(Created{})))
	leaves(a.Options, func(_ string, option Option) {
		if option.Annotation != "" {
			keys = append(keys, option.Annotation)
		}
	})
	slices.Sort(keys)
	return keys
}

func (e Enabled) annotationKeys() []string {
	// Which options have a value does not depend on the facts.
	return slices.Sorted(maps.Keys(e.annotations(e.options(), Created{})))
}

func (e Enabled) annotations(options values, created Created) map[string]string {
	annotations := e.resourceAnnotations(created)
	leaves(e.Addon.Options, func(name string, option Option) {
		switch value := options[name]; {
		case option.Annotation == "" || len(value) == 0:
		case option.List:
			annotations[option.Annotation] = show(value)
		default:
			annotations[option.Annotation] = value[0]
		}
	})
	return annotations
}

func (e Enabled) resourceAnnotations(created Created) map[string]string {
	addon := e.Addon
	annotations := map[string]string{}
	if addon.NamespaceOf != EngineNamespace {
		annotations[addon.NamespaceKey()] = e.Namespace
	}
	for i, account := range addon.ServiceAccounts {
		name := account.Name
		if i < len(e.ServiceAccounts) {
			name = e.ServiceAccounts[i]
		}
		annotations[addon.ServiceAccountKey(account)] = name
	}
	if addon.HasRole() {
		annotations[addon.RoleKey()] = created.RoleARN
	}
	if addon.AWS.Queue != nil {
		annotations[addon.Prefix+"_sqs_queue_name"] = created.QueueName
		annotations[addon.Prefix+"_sqs_queue_url"] = created.QueueURL
	}
	if addon.AWS.LogGroup != nil {
		annotations[addon.Prefix+"_log_group_name"] = created.LogGroupName
	}
	if addon.AWS.NodeRole != nil {
		annotations[addon.Prefix+"_node_iam_role_name"] = created.NodeRoleName
		annotations[addon.Prefix+"_node_instance_profile_name"] = created.InstanceProfile
	}
	if addon.AWS.ManagedPolicy {
		annotations[addon.Prefix+"_iam_policy_arn"] = created.PolicyARN
	}
	return annotations
}
