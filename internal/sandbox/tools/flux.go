package tools

import (
	"fmt"
	"strings"
)

const fluxCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.%[3]s.toolkit.fluxcd.io}
spec:
  group: %[3]s.toolkit.fluxcd.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
    - name: %[4]s
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

const fluxServiceAccount = `apiVersion: v1
kind: ServiceAccount
metadata:
  name: %[1]s-controller
  annotations: {{ dig "%[1]sController" "serviceAccount" "annotations" dict .Values.AsMap | toJson }}
`

// WriteFluxChart makes dir a chart that stands in for Flux's. It has Flux's kinds, without their schemas, and the
// service accounts that hold a hub's role. No controller runs.
func WriteFluxChart(dir string) error {
	files := map[string][]byte{
		"Chart.yaml": []byte("apiVersion: v2\nname: flux2\nversion: 0.0.0\ndescription: Flux without its controllers, for the sandbox\n"),
	}
	for _, kind := range [][4]string{
		{"GitRepository", "gitrepositories", "source", "v1"},
		{"HelmRepository", "helmrepositories", "source", "v1"},
		{"HelmChart", "helmcharts", "source", "v1"},
		{"Kustomization", "kustomizations", "kustomize", "v1"},
		{"HelmRelease", "helmreleases", "helm", "v2"},
	} {
		files["crds/"+strings.ToLower(kind[0])+".yaml"] = fmt.Appendf(nil, fluxCRD, kind[0], kind[1], kind[2], kind[3])
	}
	for _, controller := range []string{"helm", "kustomize"} {
		files["templates/"+controller+".yaml"] = fmt.Appendf(nil, fluxServiceAccount, controller)
	}
	return writeFiles(dir, files)
}
