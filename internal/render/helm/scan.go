package helm

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// Scan returns the service accounts and images that some layers seem to name, for a chart that was not rendered.
func Scan(layers ...Layer) (found model.Contents) {
	merged, _ := merge(layers) // A parameter that does not parse names nothing.
	scan(&found, "", "", merged)
	for i, a := range found.Accounts {
		a.ARNPlace = placeOf(layers, a.ARN)
		a.Place = cmp.Or(placeOf(layers, a.Name), a.ARNPlace)
		found.Accounts[i] = a
	}
	return found
}

// scan looks through the values of key, which is under outer.
func scan(found *model.Contents, outer, key string, node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			scan(found, outer, key, item)
		}
	case Values:
		images := len(found.Images)
		if a := accountIn(outer, key, node); a.Name != "" || a.ARN != "" {
			found.Accounts = append(found.Accounts, a)
		}
		for _, inner := range slices.Sorted(maps.Keys(node)) {
			if inner == "image" || strings.HasSuffix(inner, "Image") {
				found.Images = append(found.Images, imageIn(node[inner], cmp.Or(Scalar(node["tag"]), Scalar(node[inner+"Tag"])))...)
			}
			scan(found, key, inner, node[inner])
		}
		// Not its accounts, of which that may say only that the chart does not make them.
		if node["enabled"] == false {
			found.Images = found.Images[:images]
		}
	}
}

func isAccountKey(key string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(key), "s"), "serviceaccount")
}

func accountIn(outer, key string, node Values) (a model.Account) {
	for _, name := range []string{"annotations", "serviceAccountAnnotations", "extraAnnotations"} {
		annotations, _ := node[name].(Values)
		a.ARN = cmp.Or(Scalar(annotations[model.IRSAAnnotation]), a.ARN)
	}
	candidates := []string{"serviceAccountName", "serviceAccount"}
	// Some charts have one level more, as in serviceAccount.server.name.
	if isAccountKey(key) || isAccountKey(outer) || a.ARN != "" && key == "metadata" {
		candidates = append(candidates, "name")
		a.Namespace, _ = node["namespace"].(string)
	}
	for _, candidate := range candidates {
		// A chart may run a value through tpl.
		if name, _ := node[candidate].(string); name != "" && !strings.Contains(name, "{{") {
			a.Name = name
		}
	}
	return a
}

// imageIn returns an image whose tag the values set. Any other gets the chart's own.
func imageIn(node any, tagBeside string) []string {
	switch node := node.(type) {
	case string:
		if strings.ContainsAny(path.Base(node), ":@") {
			return []string{node}
		} else if node != "" && tagBeside != "" {
			return []string{node + ":" + tagBeside}
		}
	case Values:
		if tag := Scalar(node["tag"]); tag != "" && Scalar(node["digest"]) == "" {
			return []string{cmp.Or(Scalar(node["repository"]), Scalar(node["name"]), "(the chart's image)") + ":" + tag}
		}
	}
	return nil
}

// Scalar returns a value as text, or nothing for a map, a list or null.
func Scalar(node any) string {
	switch node.(type) {
	case nil, Values, []any:
		return ""
	}
	return fmt.Sprint(node)
}
