// Package manifests writes out the objects that clusters will get: as a stream, as JSON, or as a folder to commit.
package manifests

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// A Set is the objects of a fleet, or of one of its clusters.
type Set struct {
	Coverage model.Coverage
	// Losses are what was not read.
	Losses []model.Unread
	// Secrets counts the objects that have a Secret's data, which is hidden unless showSecrets.
	Secrets     int
	showSecrets bool

	clusters []*model.Cluster
	// whole is set if clusters are all of the fleet's.
	whole bool
	// encoded has the YAML of each object, since most clusters get the same ones.
	encoded map[unique.Handle[string]][]byte
}

// New returns the objects of one of a fleet's clusters or, for nil, of all.
func New(fleet *model.Fleet, chosen *model.Cluster, showSecrets bool) *Set {
	s := &Set{
		Coverage: fleet.Coverage(chosen), Losses: fleet.AllLosses(chosen), showSecrets: showSecrets,
		clusters: fleet.Clusters, whole: chosen == nil, encoded: map[unique.Handle[string]][]byte{},
	}
	if chosen != nil {
		s.clusters = []*model.Cluster{chosen}
	}
	for _, u := range s.units {
		for _, object := range u.Objects {
			if mayHaveSecret(object) && hideSecrets(decode(object)) {
				s.Secrets++
			}
		}
	}
	return s
}

// Fails reports whether the engine would fail at something too, so that objects are missing.
func (s *Set) Fails() bool {
	return s.Coverage.Failing+s.Coverage.InvalidStacks > 0 || slices.ContainsFunc(s.Losses, func(loss model.Unread) bool { return loss.Cause == model.Fails })
}

func (s *Set) units(yield func(*model.Cluster, *model.Unit) bool) {
	for _, c := range s.clusters {
		for _, u := range c.AllUnits() {
			if !yield(c, u) {
				return
			}
		}
	}
}

func decode(o model.Object) (fields map[string]any) {
	decoder := json.NewDecoder(strings.NewReader(o.JSON.Value()))
	decoder.UseNumber()
	_ = decoder.Decode(&fields) // It was encoded from an object.
	return fields
}

func mayHaveSecret(o model.Object) bool { return strings.Contains(o.JSON.Value(), `"kind":"Secret"`) }

// hideSecrets replaces the data of each Secret in a value, and reports whether there was any.
func hideSecrets(value any) (found bool) {
	switch value := value.(type) {
	case []any:
		for _, entry := range value {
			found = hideSecrets(entry) || found
		}
	case map[string]any:
		for key, inner := range value {
			if data, _ := inner.(map[string]any); value["kind"] == "Secret" && (key == "data" || key == "stringData") {
				for name := range data {
					data[name], found = redact.Hidden, true
				}
			}
			found = hideSecrets(inner) || found
		}
		// kubectl keeps a copy of the data there.
		const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
		metadata, _ := value["metadata"].(map[string]any)
		if annotations, _ := metadata["annotations"].(map[string]any); value["kind"] == "Secret" && annotations[lastApplied] != nil {
			annotations[lastApplied], found = redact.Hidden, true
		}
	}
	return found
}

func (s *Set) fields(o model.Object) map[string]any {
	fields := decode(o)
	if !s.showSecrets && mayHaveSecret(o) {
		hideSecrets(fields)
	}
	return fields
}

// WriteYAML writes one document for each object, under a comment that names its stack and its unit.
func (s *Set) WriteYAML(w io.Writer) error {
	out := bufio.NewWriter(w)
	for c, u := range s.units {
		for _, object := range u.Objects {
			encoded, err := s.yaml(object)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintf(out, "---\n# Source: %s/%s\n%s", segment(c.Stack), unitName(u), encoded); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

type jsonObject struct {
	Stack    string `json:"stack"`
	Unit     string `json:"unit"`
	UnitKind string `json:"unitKind"`
	// Namespace is the one that the object gets if it has none, and its kind needs one.
	Namespace string `json:"namespace,omitempty"`
	// Destination is set if the unit deploys to another cluster than the one that it was made for.
	Destination string `json:"destination,omitempty"`
	Hook        bool   `json:"hook,omitempty"`
	Object      any    `json:"object"`
}

// WriteJSON writes one object to a line. A large fleet's would not fit in memory as one value.
func (s *Set) WriteJSON(w io.Writer) error {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	// The writer keeps its first error for Flush.
	_, _ = out.WriteString("{\"objects\": [\n")
	separator := " "
	for c, u := range s.units {
		for _, object := range u.Objects {
			entry := jsonObject{Stack: c.Stack, Unit: u.Name, UnitKind: u.Kind, Namespace: u.Namespace, Hook: object.Hook, Object: json.RawMessage(object.JSON.Value())}
			if u.Target != nil && u.Target != c {
				entry.Destination = u.Target.Stack
			}
			if mayHaveSecret(object) {
				entry.Object = s.fields(object)
			}
			_, _ = out.WriteString(separator)
			if err := encoder.Encode(entry); err != nil {
				return err
			}
			separator = ","
		}
	}
	_, _ = out.WriteString(`], "secrets": ` + strconv.Quote(s.SecretsAre()) + `, "coverage": `)
	err := encoder.Encode(s.Coverage)
	_, _ = out.WriteString("}\n")
	return cmp.Or(err, out.Flush())
}

// SecretsAre returns "hidden" or "shown".
func (s *Set) SecretsAre() string {
	if s.showSecrets {
		return "shown"
	}
	return "hidden"
}
