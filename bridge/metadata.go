package bridge

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
)

// ConfigMapName is the name of the ConfigMap that holds a cluster's metadata.
const ConfigMapName = "cluster-metadata"

// Metadata is what a cluster's Secret tells ApplicationSets. Generators select on labels; templates read both.
type Metadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// Add returns m with the keys of more. A key that m has already is a problem, and keeps its value.
func (m Metadata) Add(more Metadata) (Metadata, Problems) {
	var ps Problems
	union := func(kind string, own, others map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, others)
		maps.Copy(all, own)
		for _, key := range slices.Sorted(maps.Keys(others)) {
			if _, taken := own[key]; taken {
				ps.Addf(kind+"."+key, "would overwrite a key that the bridge publishes; choose another key")
			}
		}
		return all
	}
	sum := Metadata{union("labels", m.Labels, more.Labels), union("annotations", m.Annotations, more.Annotations)}
	return sum, ps
}

// Validate reports the keys and values that Kubernetes would refuse or that a template could not use.
func (m Metadata) Validate() Problems {
	var ps Problems
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		path, value := "labels."+key, m.Labels[key]
		if checkEntry(&ps, path, key, value) && len(validation.IsValidLabelValue(value)) > 0 {
			ps.Addf(path, "%q is not a label value; use up to 63 letters, digits and -_. with a letter or digit at each end, "+
				"or make it an annotation", value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m.Annotations)) {
		checkEntry(&ps, "annotations."+key, key, m.Annotations[key])
	}
	if err := apivalidation.ValidateAnnotationsSize(m.Annotations); err != nil {
		ps.Addf("annotations", "%v; publish where the data is, not the data", err)
	}
	owners := map[string]string{}
	// Backwards, so that of a-b and a_b the one that had to change is blamed.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(m.Annotations))) {
		variable := variableName(key)
		if owner, taken := owners[variable]; taken {
			ps.Addf("annotations."+key, "becomes %s in the %s ConfigMap, and so does %s; rename one", variable, ConfigMapName, owner)
		}
		owners[variable] = key
	}
	return ps
}

var urlWithPassword = regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9+.-]*://[^/\s:@]*:[^/\s@]+@`)

func checkEntry(ps *Problems, path, key, value string) bool {
	switch {
	case len(validation.IsQualifiedName(key)) > 0:
		ps.Addf(path, "is not a legal key; use up to 63 letters, digits and -_. with a letter or digit at each end, "+
			"after an optional prefix such as example.com/")
	case strings.HasPrefix(key, "pulumi.com/"):
		ps.Addf(path, "would change how Pulumi writes the object; choose another key")
	case value == "" && !strings.HasSuffix(key, "_basepath"):
		ps.Addf(path, "is empty; give it a value or remove it")
	case urlWithPassword.MatchString(value):
		ps.Addf(path, "holds a URL with a password, and anyone who can see the cluster could read it; leave the password out")
	default:
		return true
	}
	return false
}

// ConfigMapData returns the data of the cluster-metadata ConfigMap: the annotations, under keys that Flux
// accepts as variable names. Validate reports keys that would clash.
func (m Metadata) ConfigMapData() map[string]string {
	data := make(map[string]string, len(m.Annotations))
	for key, value := range m.Annotations {
		data[variableName(key)] = value
	}
	return data
}

var notInVariable = regexp.MustCompile(`[^A-Za-z0-9_]`)

func variableName(key string) string {
	name := notInVariable.ReplaceAllString(key, "_")
	if name != "" && name[0] >= '0' && name[0] <= '9' {
		return "_" + name
	}
	return name
}
