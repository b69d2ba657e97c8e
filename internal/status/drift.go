package status

import (
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// A Drift is one key whose live value is not the published one.
type Drift struct {
	// Section is labels, annotations or data.
	Section string `json:"section"`
	Key     string `json:"key"`
	// Change is added, changed or removed.
	Change    string `json:"change"`
	Published string `json:"published,omitempty"`
	Live      string `json:"live,omitempty"`
	// By is empty for a removed key: Kubernetes records only who holds a field.
	By []Writer `json:"by"`
}

// A Writer is a field manager: a program, such as kubectl-edit, and the time of its last write to the object.
type Writer struct {
	Manager string    `json:"manager"`
	Time    time.Time `json:"time,omitzero"`
}

func (w Writer) isForeign() bool { return !strings.HasPrefix(w.Manager, "pulumi-kubernetes") }

// isBookkeeping recognises what kubectl, Argo CD and Pulumi note on an object for themselves.
func isBookkeeping(key string) bool {
	return strings.HasPrefix(key, "pulumi.com/") || slices.Contains([]string{
		"kubectl.kubernetes.io/last-applied-configuration", "app.kubernetes.io/managed-by", "managed-by",
		"argocd.argoproj.io/refresh", "argocd.argoproj.io/kubernetes-version",
	}, key)
}

// leavesAlone reports whether a patch expects a key that it does not set. Adoption leaves a cluster Secret only the
// flags that are off, keys with no value, and other tools' own keys.
func (p published) leavesAlone(key, value string) bool {
	return p.shared && (!p.isClusterSecret() || strings.HasPrefix(key, "enable_") && value == "false" || value == "" ||
		strings.HasPrefix(key, "argocd.argoproj.io/") || strings.HasPrefix(key, "kubectl.kubernetes.io/"))
}

// compare returns the number of keys that p has, and those that differ in live.
func compare(p published, live contents, managed []metav1.ManagedFieldsEntry) (int, []Drift) {
	count, drifts := 0, []Drift{}
	for _, section := range []struct {
		name            string
		want, sent, got map[string]string
	}{
		{"labels", p.Metadata.Labels, p.sent.Metadata.Labels, live.Metadata.Labels},
		{"annotations", p.Metadata.Annotations, p.sent.Metadata.Annotations, live.Metadata.Annotations},
		{"data", p.Data, p.sent.Data, live.Data},
	} {
		count += len(section.want)
		keys := slices.AppendSeq(slices.Collect(maps.Keys(section.want)), maps.Keys(section.got))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			want, wanted := section.want[key]
			got, there := section.got[key]
			by := writers(managed, section.name, key)
			// Kubernetes takes a key from Pulumi when someone else changes it, so a value that no one else holds was Pulumi's.
			if sent, ok := section.sent[key]; ok && there && sent == got && !slices.ContainsFunc(by, Writer.isForeign) {
				continue
			}
			d := Drift{Section: section.name, Key: key, Change: "changed", Published: redact.Value(key, want), Live: redact.Value(key, got), By: by}
			switch {
			case wanted && there && want == got, !wanted && (isBookkeeping(key) || p.leavesAlone(key, got)), strings.HasPrefix(key, "pulumi.com/"):
				continue
			case !there:
				d.Change = "removed"
			case !wanted:
				d.Change = "added"
			}
			// Nothing is known of what a stranger's key holds. A label is shown, since it is there to select on.
			secretData := p.kind == secret && section.name == "data"
			if there && (secretData || !wanted && section.name != "labels") {
				d.Live = redact.Hidden
			}
			if wanted && secretData {
				d.Published = redact.Hidden
			}
			drifts = append(drifts, d)
		}
	}
	return count, drifts
}

func writers(managed []metav1.ManagedFieldsEntry, section, key string) []Writer {
	found := []Writer{}
	for _, entry := range kube.Managers(managed, section, key) {
		w := Writer{Manager: entry.Manager}
		if entry.Time != nil {
			w.Time = entry.Time.UTC()
		}
		found = append(found, w)
	}
	return found
}
