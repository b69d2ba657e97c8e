package diff

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// secretsOf returns the text that is secret in a unit: the data of the Secrets that it has or reads, and
// the values that are named as credentials.
func (s *side) secretsOf(u *model.Unit) (found []string) {
	var walk func(at valuePath, value any)
	walk = func(at valuePath, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(at.key(key, value), inner)
			}
		case []any:
			for i, entry := range value {
				walk(at.entry(i, entry), entry)
			}
		case string:
			switch {
			case at.secrecy == secret:
				decoded, _ := base64.StdEncoding.DecodeString(value) // stringData is as it stands.
				found = append(found, value, string(decoded))
			case at.named && at.secrecy == helmValues && !namesSecret.MatchString(at.path):
				found = append(found, value)
			case at.secrecy == helmValues && !at.named:
				walk(at, documentIn(value))
			}
		}
	}
	walk(valuePath{}, decode(u.Manifest))
	for _, name := range valueFiles(u) {
		walk(valuePath{secrecy: helmValues}, s.values(name))
	}
	for _, object := range u.Objects {
		// Argo CD's own Secrets are mostly names and addresses, which no other object gets from them.
		if object.Kind == "Secret" && !strings.Contains(object.JSON.Value(), `"argocd.argoproj.io/secret-type"`) {
			walk(valuePath{}, decode([]byte(object.JSON.Value())))
		}
	}
	if u.Kind == model.HelmRelease {
		for _, other := range u.Owner.AllUnits() {
			for _, object := range other.Objects {
				if readsValues(u, object) {
					walk(valuePath{secrecy: helmValues}, decode([]byte(object.JSON.Value()))["data"])
				}
			}
		}
	}
	return append(found, u.SecretInputs...)
}

// These keys of charts' values have the name of a Secret, or of one of its keys.
var namesSecret = regexp.MustCompile(`(?i)(existing\w*|\.name|secret)$`)

// redactSecrets hides secret text wherever else it is in a unit, as when a chart puts a password both into a Secret and into
// a command line.
func redactSecrets(item *Item, secrets []string) {
	const shortest = 6 // Less would hide words and numbers that are only alike.
	var pairs []string
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, text := range secrets {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) >= shortest {
				pairs = append(pairs, line, redact.Hidden, base64.StdEncoding.EncodeToString([]byte(line)), redact.Hidden)
			}
		}
	}
	if len(pairs) == 0 {
		return
	}
	hide := strings.NewReplacer(append([]string{redact.Hidden, redact.Hidden}, pairs...)...)
	hideIn := func(item *Item) {
		item.Fields = slices.Clone(item.Fields) // Other clusters share them.
		for i, f := range item.Fields {
			item.Fields[i].Before, item.Fields[i].After = hide.Replace(f.Before), hide.Replace(f.After)
		}
	}
	hideIn(item)
	for i := range item.Objects {
		hideIn(&item.Objects[i])
	}
}

// readsValues reports whether an object is a ConfigMap from which a unit takes Helm values.
func readsValues(u *model.Unit, object model.Object) bool {
	if u.Kind != model.HelmRelease || object.Kind != "ConfigMap" || !bytes.Contains(u.Manifest, []byte(object.Name)) {
		return false
	}
	type reference struct{ Kind, Name string }
	var release struct {
		Spec struct{ ValuesFrom []reference }
	}
	_ = json.Unmarshal(u.Manifest, &release) // One of another shape reads none.
	return slices.Contains(release.Spec.ValuesFrom, reference{object.Kind, object.Name})
}
