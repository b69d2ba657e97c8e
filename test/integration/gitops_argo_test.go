package integration

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
)

const rootApplication = "cluster-addons"

// An application is one of Argo CD's.
type application struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              json.RawMessage
	Status            struct {
		Sync           struct{ Status, Revision string }
		Health         struct{ Status string }
		OperationState struct {
			Phase, Message string
			RetryCount     int
		}
		Conditions []struct{ Message string }
	}
}

// argo looks at a cluster's Argo CD, from inside a check that is tried until it holds.
type argo struct {
	*assert.CollectT
	test    *testing.T
	cluster sandbox.Cluster
}

// eventually waits until check holds. Its patience outlasts the longest pause between two retries of a sync.
func (d deployment) eventually(t *testing.T, check func(argo)) {
	t.Helper()
	cluster := d.open(t).Cluster
	require.EventuallyWithT(t, func(c *assert.CollectT) { check(argo{c, t, cluster}) }, 5*time.Minute, 4*time.Second)
}

func (a argo) get(object any, args ...string) {
	require.NoError(a, a.cluster.Get(a.test.Context(), object, args...))
}

// applications returns those that the repository generated, by name.
func (a argo) applications() map[string]application {
	var list struct{ Items []application }
	a.get(&list, "--namespace=argocd", "applications.argoproj.io")
	found := map[string]application{}
	for _, app := range list.Items {
		found[app.Name] = app
	}
	delete(found, rootApplication)
	return found
}

func (a argo) application(name string) (app application) {
	a.get(&app, "--namespace=argocd", "applications.argoproj.io", name)
	return app
}

func (a argo) requireSynced(name string) {
	status := a.application(name).Status
	require.Equal(a, "Synced Succeeded", status.Sync.Status+" "+status.OperationState.Phase, "%s: %+v", name, status)
}

// requireSoundSets checks that there are count ApplicationSets besides the root, and that none reports an error.
func (a argo) requireSoundSets(count int) {
	var list struct {
		Items []struct {
			Metadata struct{ Name string }
			Status   struct{ Conditions []metav1.Condition }
		}
	}
	a.get(&list, "--namespace=argocd", "applicationsets.argoproj.io")
	require.Equal(a, count, len(list.Items)-1)
	for _, set := range list.Items {
		sound := func(c metav1.Condition) bool { return c.Type == "ErrorOccurred" && c.Status == metav1.ConditionFalse }
		require.True(a, slices.ContainsFunc(set.Status.Conditions, sound), "%s: %v", set.Metadata.Name, set.Status.Conditions)
	}
}

func (d deployment) administer(t *testing.T, args ...string) string {
	t.Helper()
	out, err := d.open(t).Cluster.Kubectl(t.Context(), args...)
	require.NoError(t, err)
	return out
}

func (d deployment) createObject(t *testing.T, object any) {
	t.Helper()
	text, err := json.Marshal(object)
	require.NoError(t, err)
	d.administer(t, "create", "--filename", writeUnder(t, t.TempDir(), "object.json", string(text)))
}

func writeUnder(t *testing.T, dir, name, content string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}
