package parts_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

func TestKyvernoMayWriteSecretsOnlyWhereThePolicyPutsThem(t *testing.T) {
	r := partstest.Write(t, awkward, "vcluster")
	r.Configure(t, "Pulumi.dev.yaml", `
gitops-bridge:gitops: {namespace: "007"}
gitops-bridge:addons: {kyverno: {namespace: policies}}`)
	objects := r.Objects(t, r.Plan(t, "dev"))

	variable := partstest.Field[struct{ Name, Expression string }](t, objects.Get(t, "GeneratingPolicy", "", "register-vclusters"), "spec.variables.0")
	assert.Equal(t, []string{"argocdNamespace", strconv.Quote("007")}, []string{variable.Name, variable.Expression})
	assert.Contains(t, partstest.Values[string](t, objects.Get(t, "Role", "007", "register-vclusters"), "rules.*.verbs.*"), "create")
	assert.Equal(t, "policies", partstest.Field[string](t, objects.Get(t, "RoleBinding", "007", "register-vclusters"), "subjects.*.namespace"))
	assert.Equal(t, []string{"get", "list", "watch"}, partstest.Values[string](t, objects.Get(t, "ClusterRole", "", "kyverno:read-vclusters"), "rules.*.verbs.*"))
}
