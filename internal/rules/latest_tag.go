package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
)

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

func latestInResource(_ *Judge, r inventory.Resource) (faults []string) {
	if strings.HasPrefix(r.Type, "kubernetes:") {
		for _, image := range slices.Compact(slices.Sorted(slices.Values(imagesIn("", r.Inputs)))) {
			faults = append(faults, latestTag(image)...)
		}
	}
	return faults
}

// imagesIn returns those that a manifest or a chart's values name, where value is under the key parent.
func imagesIn(parent string, value any) (found []string) {
	for _, entry := range valueAt[[]any](value) {
		found = append(found, imagesIn(parent, entry)...)
	}
	for key, entry := range valueAt[map[string]any](value) {
		found = append(found, imagesIn(key, entry)...)
	}
	switch image, tag := valueAt[string](value, "image"), valueAt[string](value, "tag"); {
	case valueAt[string](value, "digest") != "":
	// Outside a container, an image without a tag gets one from its chart.
	case parent == "containers", parent == "initContainers", strings.Contains(path.Base(image), ":"):
		found = append(found, image)
	case tag != "" && (parent == "image" || image != ""):
		found = append(found, cmp.Or(image, valueAt[string](value, "repository"), "(the chart's)")+":"+tag)
	}
	return found
}
