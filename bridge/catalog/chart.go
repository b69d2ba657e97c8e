package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// A Chart says how an add-on is installed, in terms that suit any GitOps engine. An add-on has a published chart,
// a chart of its own in its folder resources, or both.
type Chart struct {
	// Repository is an https:// chart repository or an oci:// path. With Name and Version, it is empty for an
	// add-on that has only Resources.
	Repository string `json:"repository,omitempty"`
	// Name is the chart's name in Repository.
	Name string `json:"name,omitempty"`
	// Version is the chart's exact version.
	Version string `json:"version,omitempty"`
	// Release names the Helm release and the folder of its values files. Empty means the add-on's name. Add-ons
	// that are variants of one installation share it.
	Release string `json:"release,omitempty"`
	// Checked records how the entry was verified.
	Checked Check `json:"checked,omitzero"`
	// Wiring is the published chart's values that come from the bridge. They beat every values file.
	Wiring Wiring `json:"wiring,omitempty"`
	// ResourceWiring is the same for Resources.
	ResourceWiring Wiring `json:"resourceWiring,omitempty"`
	// KubernetesValues are the published chart's values for each Kubernetes version, such as 1.36. Those of the
	// cluster's version beat Values, and the files of an environment or a cluster beat them.
	KubernetesValues map[string]map[string]any `json:"kubernetesValues,omitempty"`
	// CRDs are definitions that the add-on needs and that its chart lacks.
	CRDs GitFolder `json:"crds,omitzero"`
	// Unstable lists what changes after the chart is applied, or with each rendering, and so is no drift.
	Unstable []UnstableFields `json:"unstable,omitempty"`

	// Values is the folder's values.yaml: defaults that a repository starts with and is free to change.
	Values string `json:"-"`
	// Resources is the folder's resources, a Helm chart. It is nil when there is none.
	Resources fs.FS `json:"-"`
}

// A Check records where a chart's version and values keys were read.
type Check struct {
	// Source is the address of what was read.
	Source string `json:"source"`
	// Rendered is set when `helm template` took that source with the add-on's values and wiring.
	Rendered bool `json:"rendered"`
	// Note says how the source differs from the published chart, or what was left out of the rendering.
	Note string `json:"note,omitempty"`
}

// A GitFolder is a folder of manifests in a Git repository.
type GitFolder struct {
	URL      string `json:"url"`
	Revision string `json:"revision"`
	Path     string `json:"path"`
}

// UnstableFields are fields of the objects of one kind.
type UnstableFields struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	// Name picks one object. Empty means all that the add-on has of the kind.
	Name string `json:"name,omitempty"`
	// Fields are JSON pointers, in which * stands for every item of a list.
	Fields []string `json:"fields"`
}

var (
	exactVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]+)?$`)
	// Two digits, because YAML reads an unquoted 1.30 as 1.3.
	kubernetesVersion = regexp.MustCompile(`^1\.\d\d$`)
)

// loadChart reads how to install the add-on in folder. A folder that does not say gives the zero Chart.
func loadChart(folder fs.FS) (Chart, error) {
	var chart Chart
	if err := readYAML(folder, "chart.yaml", &chart); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return chart, err
	}
	values, err := fs.ReadFile(folder, "values.yaml")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return chart, err
	}
	// It gets a comment above it in the repository, where a byte order mark would no longer come first.
	chart.Values = string(yamldoc.UTF8(values))
	if _, err := fs.Stat(folder, "resources/Chart.yaml"); err == nil {
		if chart.Resources, err = fs.Sub(folder, "resources"); err != nil {
			return chart, err
		}
	}
	if err := chart.check().Err(); err != nil {
		return chart, fmt.Errorf("chart.yaml: %w", err)
	}
	return chart, nil
}

func (c Chart) check() bridge.Problems {
	var problems bridge.Problems
	if c.Repository != "" || c.Name != "" || c.Version != "" || c.Wiring != nil || c.KubernetesValues != nil {
		if !strings.HasPrefix(c.Repository, "https://") && !strings.HasPrefix(c.Repository, "oci://") {
			problems.Addf("repository", "must start with https:// or oci://")
		}
		if c.Name == "" {
			problems.Addf("name", "is required")
		}
		if !exactVersion.MatchString(c.Version) {
			problems.Addf("version", "%q is no exact version; write one such as 1.2.3", c.Version)
		}
	}
	for _, version := range slices.Sorted(maps.Keys(c.KubernetesValues)) {
		if !kubernetesVersion.MatchString(version) {
			problems.Addf("kubernetesValues", `%q is no Kubernetes version; write one such as "1.30", in quotes`, version)
		}
	}
	if c.Release != "" && !namePattern.MatchString(c.Release) {
		problems.Addf("release", "use lower-case letters, digits and -")
	}
	if c.ResourceWiring != nil && c.Resources == nil {
		problems.Addf("resourceWiring", "needs a chart in resources/Chart.yaml")
	}
	if c.CRDs != (GitFolder{}) && (c.CRDs.URL == "" || c.CRDs.Revision == "" || c.CRDs.Path == "") {
		problems.Addf("crds", "needs url, revision and path")
	}
	for i, unstable := range c.Unstable {
		valid := unstable.Kind != "" && len(unstable.Fields) > 0
		for _, field := range unstable.Fields {
			valid = valid && strings.HasPrefix(field, "/")
		}
		if !valid {
			problems.Addf(fmt.Sprintf("unstable[%d]", i), "needs a kind, and fields such as /spec/replicas")
		}
	}
	return problems
}
