package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

func unreadValues(p *pass, fleet *model.Fleet) {
	for _, file := range fleet.UnusedFiles {
		what, name, requested := "value file", file.Value, fleet.RequestedFiles
		if strings.HasPrefix(path.Base(name), "kustomization.") {
			what, name, requested = "layer", path.Dir(name), map[string]bool{}
			for other := range fleet.RequestedFiles {
				requested[path.Dir(other)] = true
			}
		}
		p.report(model.Scope{}, finding.Warning, file.Place, "nothing reads this %s, so it has no effect; %s", what, suggestPath(name, requested))
	}
}

// suggestPath suggests the path that was most likely meant.
func suggestPath(name string, requested map[string]bool) string {
	best, bestDistance := "", len(name)
	for candidate := range requested {
		// What is left once their common start and end are gone is the slip.
		a, b := strings.Split(name, "/"), strings.Split(candidate, "/")
		for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
			a, b = a[:len(a)-1], b[:len(b)-1]
		}
		if len(a) > 1 || len(b) > 1 {
			continue
		}
		distance := 1 // A folder too many or too few.
		if len(a) == 1 && len(b) == 1 {
			_, near := nearestName(a[0], b)
			if distance = levenshtein.Distance(a[0], b[0], nil); !near && distance > len(a[0])/3+1 && !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(a[0])) {
				continue
			}
		}
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return "move it to a folder that `gitops-bridge explain` shows, or remove it"
	}
	return "did you mean " + best + "?"
}
