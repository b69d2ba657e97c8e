package appset

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// A patchCache remembers the last patch, since most sets render the same one for every cluster.
type patchCache struct {
	text string
	json []byte
	// touched has the fields of the spec that it names. It is nil if the patch may reach anything else.
	touched map[string]bool

	input  string
	output argo.Application
}

// applyPatch applies a rendered templatePatch, as a strategic merge that cannot change the project.
func (s *renderState) applyPatch(object *argo.Application, text string) error {
	cache := &s.lastPatch
	if err := s.engine.SpendOnSet(parseWorkPerByte * len(text)); err != nil {
		return err
	}
	if cache.json == nil || cache.text != text {
		data, err := patchJSON(text)
		if err != nil {
			return err
		}
		*cache = patchCache{text: text, json: data, touched: touchedFields(data)}
	}
	subject := *object
	if cache.touched != nil {
		subject = argo.Application{}
		copyFields(&subject.Spec, &object.Spec, cache.touched)
	}
	input, err := json.Marshal(&subject)
	if err != nil {
		return err
	}
	if err := s.engine.SpendOnSet(parseWorkPerByte / 4 * (len(input) + len(cache.json))); err != nil {
		return err
	}
	if cache.input != string(input) {
		var output argo.Application
		err := catchPanic(func() error {
			merged, err := strategicpatch.StrategicMergePatch(input, cache.json, argo.Application{})
			if err != nil {
				return err
			}
			return json.Unmarshal(merged, &output)
		})
		if err != nil {
			return err
		}
		cache.input, cache.output = string(input), output
	}
	if cache.touched != nil {
		copyFields(&object.Spec, &cache.output.Spec, cache.touched)
		return nil
	}
	project := object.Spec.Project
	*object = cache.output
	object.Spec.Project = project
	return nil
}

func patchJSON(text string) ([]byte, error) {
	data := []byte(text)
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		err := manifest.Check(text)
		if err == nil {
			data, err = yaml.YAMLToJSON(data)
		}
		if err != nil {
			return nil, err
		}
	}
	return data, json.Unmarshal(data, &argo.Application{})
}

// specFieldCopiers has the fields that patches most often set. Patching them alone spares encoding the rest.
var specFieldCopiers = map[string]func(to, from *argo.Spec){
	"syncPolicy":           func(to, from *argo.Spec) { to.SyncPolicy = from.SyncPolicy },
	"ignoreDifferences":    func(to, from *argo.Spec) { to.IgnoreDifferences = from.IgnoreDifferences },
	"revisionHistoryLimit": func(to, from *argo.Spec) { to.RevisionHistoryLimit = from.RevisionHistoryLimit },
	"destination":          func(to, from *argo.Spec) { to.Destination = from.Destination },
}

func touchedFields(patch []byte) map[string]bool {
	var top map[string]map[string]json.RawMessage
	if json.Unmarshal(patch, &top) != nil || len(top) != 1 || top["spec"] == nil {
		return nil
	}
	touched := map[string]bool{}
	for field := range top["spec"] {
		if specFieldCopiers[field] == nil {
			return nil
		}
		touched[field] = true
	}
	return touched
}

func copyFields(to, from *argo.Spec, fields map[string]bool) {
	for field := range fields {
		specFieldCopiers[field](to, from)
	}
}
