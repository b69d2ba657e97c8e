package policy

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

const exact = `v?\d+\.\d+\.\d+([-+][0-9A-Za-z.+_-]+)?`

var (
	exactVersion = regexp.MustCompile(`^=?\s*` + exact + `$`)
	// Without the repository, a tag is told from a branch by its name: v1.2.3, or api-v1.2.3.
	fixedRevision = regexp.MustCompile(`^([0-9a-fA-F]{7,64}|sha256:[0-9a-f]{64}|refs/tags/.+|([\w.]+-)*` + exact + `)$`)
)

func movingRevision(s Source) []string {
	if s.Chart != "" || fixedRevision.MatchString(s.Revision) {
		return nil
	}
	return []string{fmt.Sprintf("follows %q, so a push changes the cluster; name a commit, or a tag as v1.2.3 or refs/tags/NAME", cmp.Or(s.Revision, "HEAD"))}
}

func floatingChart(s Source) []string {
	if s.Chart == "" || exactVersion.MatchString(s.Revision) || strings.HasPrefix(s.Revision, "sha256:") {
		return nil
	}
	return []string{fmt.Sprintf("chart %s is at %q, which any new release may change; name one version, such as 1.2.3", s.Chart, cmp.Or(s.Revision, "*"))}
}

func floatingRelease(_ *Judge, r Resource) []string {
	chart := at[string](r.Inputs, "chart")
	remote := at[string](r.Inputs, "repositoryOpts", "repo") != "" || strings.HasPrefix(chart, "oci://")
	version, given := r.Inputs["version"]
	if !strings.HasPrefix(r.Type, "kubernetes:helm.sh/") || !remote || given && version == nil || strings.Contains(chart, "@sha256:") {
		return nil
	}
	return floatingChart(Source{Chart: chart, Revision: at[string](version)})
}

func latestTag(image string) []string {
	const remedy = ", so each pod may run another build; name a version or a digest"
	switch name := image[strings.LastIndex(image, "/")+1:]; {
	case name == "" || strings.ContainsAny(name, "@${"):
	case strings.HasSuffix(name, ":latest"):
		return []string{fmt.Sprintf("image %q has the tag latest%s", image, remedy)}
	case !strings.Contains(name, ":"):
		return []string{fmt.Sprintf("image %q has no tag, which means latest%s", image, remedy)}
	}
	return nil
}

func latestInResource(_ *Judge, r Resource) (faults []string) {
	if strings.HasPrefix(r.Type, "kubernetes:") {
		for _, image := range slices.Compact(slices.Sorted(slices.Values(images("", r.Inputs)))) {
			faults = append(faults, latestTag(image)...)
		}
	}
	return faults
}

// images returns those that a manifest or a chart's values name, where value is under the key parent.
func images(parent string, value any) (found []string) {
	for _, entry := range at[[]any](value) {
		found = append(found, images(parent, entry)...)
	}
	for key, entry := range at[map[string]any](value) {
		found = append(found, images(key, entry)...)
	}
	switch image, tag := at[string](value, "image"), at[string](value, "tag"); {
	case at[string](value, "digest") != "":
	// Outside a container, an image without a tag gets one from its chart.
	case parent == "containers", parent == "initContainers", strings.Contains(path.Base(image), ":"):
		found = append(found, image)
	case tag != "" && (parent == "image" || image != ""):
		found = append(found, cmp.Or(image, at[string](value, "repository"), "(the chart's)")+":"+tag)
	}
	return found
}
