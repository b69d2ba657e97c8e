package parts_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

// references lists the fields that name an object of the same namespace.
var references = []struct{ from, path, to string }{
	{"Stack", "spec.programRef.name", "Program"},
	{"Stack", "spec.prerequisites.*.name", "Stack"},
	{"Stack", "spec.serviceAccountName", "ServiceAccount"},
	{"Stack", "spec.configRef.tags.name", "ConfigMap"},
	{"Stack", "spec.gitAuth.accessToken.secret.name", "Secret"},
	{"Stack", "spec.workspaceTemplate.spec.envFrom.*.secretRef.name", "Secret"},
	{"ProjectConfig", "spec.promotionPolicies.*.stageSelector.name", "Stage"},
	{"Stage", "spec.requestedFreight.*.origin.name", "Warehouse"},
	{"Stage", "spec.requestedFreight.*.sources.stages.*", "Stage"},
	{"Stage", "spec.verification.analysisTemplates.*.name", "AnalysisTemplate"},
	{"AnalysisTemplate", "spec.metrics.*.provider.job.spec.template.spec.serviceAccountName", "ServiceAccount"},
	{"Role", "rules.*.resourceNames.*", "Stage"},
	{"RoleBinding", "roleRef.name", "Role"},
	{"Rollout", "spec.template.spec.serviceAccountName", "ServiceAccount"},
	{"Rollout", "spec.strategy.canary.canaryService", "Service"},
	{"Rollout", "spec.strategy.canary.steps.*.analysis.templates.*.templateName", "AnalysisTemplate"},
	{"Ingress", "spec.rules.*.http.paths.*.backend.service.name", "Service"},
}

func TestEveryNameThatAManifestRefersToExists(t *testing.T) {
	r, cluster := management(t, awkward, "")
	// Names that differ from the files' placeholders show a reference that the bridge's value has not reached.
	maps.Copy(cluster.Annotations, map[string]string{
		"pulumi_namespace": "007", "pulumi_service_account": "true", "default_namespace": "010", "default_service_account": "no",
		"base_domain": "example.com", "esc_organization": "acme", "external_secrets_namespace": "eso",
	})
	cluster.Labels["enable_external_secrets"] = "true"
	secrets := r.Manifests(t, "operator/secrets.example.yaml")
	for _, secret := range secrets {
		secret.SetNamespace("007")
	}
	projects := r.Manifests(t, "bootstrap/control-plane/addons/projects.yaml")

	followed := map[string]bool{}
	for _, stacks := range []string{"program", "repository", "kargo"} {
		cluster.Labels["pulumi_stacks"] = stacks
		for _, app := range r.Applications(t, cluster) {
			projects.Get(t, "AppProject", "", app.Project)
		}
		objects := append(r.Objects(t, cluster), secrets...)
		for _, reference := range references {
			for _, object := range objects.OfKind(reference.from) {
				for _, name := range partstest.Values[string](t, object, reference.path) {
					objects.Get(t, reference.to, object.GetNamespace(), name)
					followed[reference.path] = true
				}
			}
		}
		for _, object := range objects {
			objects.Get(t, object.GetKind(), object.GetNamespace(), object.GetName()) // No two Applications own it.
			for _, subject := range partstest.Values[struct{ Kind, Namespace, Name string }](t, object, "subjects.*") {
				objects.Get(t, subject.Kind, subject.Namespace, subject.Name)
			}
			for _, store := range partstest.Values[struct{ Kind, Name string }](t, object, "spec.secretStoreRef") {
				allowed := partstest.Values[string](t, objects.Get(t, store.Kind, "", store.Name), "spec.conditions.*.namespaces.*")
				assert.Equal(t, []string{object.GetNamespace()}, allowed)
			}
			text, err := json.Marshal(object)
			require.NoError(t, err)
			for _, placeholder := range []string{"invalid", "pulumi-stacks"} {
				assert.NotContains(t, string(text), placeholder)
			}
		}
	}
	for _, reference := range references {
		assert.True(t, followed[reference.path], "no %s has %s", reference.from, reference.path)
	}
}

func TestEveryFileThatInitMentionsExists(t *testing.T) {
	r := partstest.Write(t, atRoot, parts.NamesFor("argocd")...)
	selected, err := parts.Select(parts.NamesFor("argocd"), "argocd")
	require.NoError(t, err)
	for _, part := range selected {
		for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(part.Next, " "), ",", "")) {
			if folder, _, isPath := strings.Cut(word, "/"); isPath && slices.Contains(parts.NamesFor("argocd"), folder) {
				_, err := os.Stat(filepath.Join(r.Dir, word))
				assert.NoError(t, err)
			}
		}
	}
}
