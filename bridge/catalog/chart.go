package catalog

import (
	"errors"
	"fmt"
	"io/fs"

	"sigs.k8s.io/yaml"
)

// A Chart says how an add-on is installed, in terms that suit any GitOps engine.
type Chart struct {
	// Repository is an https:// chart repository or an oci:// path. With Name and Version, it is empty for an
	// add-on that is only manifests of our own.
	Repository string `json:"repository,omitempty"`
	// Name is the chart's name in Repository.
	Name string `json:"name,omitempty"`
	// Version is the chart's exact version.
	Version string `json:"version,omitempty"`
}

// loadChart reads the chart.yaml of an add-on's folder. A folder without one gives the zero Chart.
func loadChart(folder fs.FS) (Chart, error) {
	var chart Chart
	text, err := fs.ReadFile(folder, "chart.yaml")
	if errors.Is(err, fs.ErrNotExist) {
		return chart, nil
	}
	if err != nil {
		return chart, err
	}
	if err := yaml.Unmarshal(text, &chart); err != nil {
		return chart, fmt.Errorf("chart.yaml: %w", err)
	}
	return chart, nil
}
