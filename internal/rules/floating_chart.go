package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

const semanticVersion = `v?\d+\.\d+\.\d+([-+][0-9A-Za-z.+_-]+)?`

var exactVersion = regexp.MustCompile(`^=?\s*` + semanticVersion + `$`)

func floatingChart(s model.Source) []string {
	if s.Chart == "" || exactVersion.MatchString(s.Revision) || strings.HasPrefix(s.Revision, "sha256:") {
		return nil
	}
	return []string{fmt.Sprintf("chart %s is at %q, which any new release may change; name one version, such as 1.2.3", s.Chart, cmp.Or(s.Revision, "*"))}
}

func floatingRelease(_ *Judge, r inventory.Resource) []string {
	chart := valueAt[string](r.Inputs, "chart")
	remote := valueAt[string](r.Inputs, "repositoryOpts", "repo") != "" || strings.HasPrefix(chart, "oci://")
	version, given := r.Inputs["version"]
	if !strings.HasPrefix(r.Type, "kubernetes:helm.sh/") || !remote || given && version == nil || strings.Contains(chart, "@sha256:") {
		return nil
	}
	return floatingChart(model.Source{Chart: chart, Revision: valueAt[string](version)})
}
