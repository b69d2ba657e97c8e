package check

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Helm's limit, which leaves charts ten characters for suffixes.
const longestRelease = 53

func (in *inspection) checkNames() {
	g := in.generated
	// A stand-in's length and spelling are not the real value's.
	severity := func(sure Severity, text string) Severity {
		if in.owner.madeUp(text) {
			return NotChecked
		}
		return sure
	}
	switch {
	case len(validation.IsDNS1123Subdomain(g.Name)) > 0:
		in.report(RuleInvalidName, severity(Error, g.Name), in.namePlace,
			"%q cannot be an Application's name; use up to 253 lower-case letters, digits, - and ., as nameNormalized does", g.Name)
	case len(g.Name) > validation.LabelValueMaxLength:
		in.report(RuleInvalidName, severity(Warning, g.Name), in.namePlace,
			"the name %s has %d characters, and above 63 it cannot sync where Argo CD tracks by label (its default before 3.0) "+
				"or a chart makes a label of it; shorten it, or gitops.name", g.Name, len(g.Name))
	}
	if namespace := g.Destination.Namespace; namespace != "" && namespace != "*" && len(validation.IsDNS1123Label(namespace)) > 0 {
		in.report(RuleInvalidName, severity(Error, namespace), in.at("spec.destination.namespace"),
			"%q cannot be a namespace; use up to 63 lower-case letters, digits and -", namespace)
	}
	for _, key := range slices.Sorted(maps.Keys(g.Labels)) {
		if value := g.Labels[key]; len(validation.IsValidLabelValue(value)) > 0 || len(validation.IsQualifiedName(key)) > 0 {
			// No ARN or URL is a label's value, made up or not.
			in.report(RuleInvalidName, Error, in.at("metadata.labels."+key),
				"%s: %q cannot be a label; use up to 63 letters, digits and -_. for each, or make it an annotation", key, value)
		}
	}
	for _, source := range g.Sources {
		name, place := g.Name, in.namePlace
		if source.Helm != nil && source.Helm.ReleaseName != "" {
			name, place = source.Helm.ReleaseName, in.at(source.Field+".helm.releaseName")
		}
		if (source.Helm != nil || source.Chart != "") && len(name) > longestRelease {
			in.report(RuleInvalidName, severity(Error, name), place,
				"the Helm release's name %s has %d characters, and Helm allows %d; set a shorter helm.releaseName", name, len(name), longestRelease)
		}
	}
	if destination := g.Destination.Name + g.Destination.Server; in.target == nil && destination != inCluster && destination != "in-cluster" {
		in.report(RuleSource, NotChecked, in.at("spec.destination"),
			"the destination %q is none of the clusters at hand, so it may not be registered", destination)
	}
}

// duplicates finds the Applications of one engine that have the same name.
func duplicates(all []*deployment) (findings []Finding) {
	type key struct{ kind, namespace, name string }
	first := map[key]*deployment{}
	for _, d := range all {
		k := key{d.Kind, d.objectNamespace, d.Name}
		if k.namespace == d.owner.Annotations["argocd_namespace"] || k.namespace == "argocd" {
			k.namespace = ""
		}
		other := first[k]
		if other == nil {
			first[k] = d
			continue
		}
		for _, pair := range [][2]*deployment{{d, other}, {other, d}} {
			this, that := pair[0], pair[1]
			severity, fault := Error, "is also made by "+that.Set+"; rename one"
			switch {
			case this.owner != that.owner && d.owner.madeUp(d.Name):
				severity, fault = NotChecked, "is made for more than one cluster, but holds a stand-in, so the real ones may differ"
			case this.owner != that.owner && this.Set == that.Set:
				fault = "is made for more than one cluster of this hub; put the cluster's name in it, or select one cluster"
			case this.Set == that.Set:
				fault = "is made more than once; put in it what its generators vary"
			}
			findings = append(findings, this.finding(RuleDuplicateName, severity, this.namePlace, "the name %s %s", d.Name, fault))
		}
	}
	return findings
}
