package kubeapi

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"
)

func toJSON(t *testing.T, text string) string {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	return string(encoded)
}

func messages(found []Fault, minor int) string {
	var all []string
	for _, f := range found {
		if f.AppliesTo(minor) {
			all = append(all, f.Message)
		}
	}
	return strings.Join(all, "; ")
}

func TestKubernetesOwnKindsAreHeldToTheirTypes(t *testing.T) {
	pod := func(spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {" + spec + "}}"
	}
	container := func(more string) string { return pod("containers: [{name: a, image: b, " + more + "}]") }
	for name, c := range map[string]struct {
		object, want string
		minor        int
	}{
		"a sound pod":            {object: container("resources: {limits: {cpu: 0.5, memory: 1Gi}}, livenessProbe: {httpGet: {port: web}}, args: null")},
		"a misspelt field":       {object: container("comand: [a]"), want: "spec.containers[0].comand is no field of its schema (did you mean command?)"},
		"a field in other case":  {object: container("Args: [a]"), want: "spec.containers[0].Args is no field of its schema (did you mean args?)"},
		"every wrong type":       {object: container("env: [{name: a, value: 1}], tty: 'yes'"), want: "spec.containers[0].env[0].value must be text, not a number; spec.containers[0].tty must be true or false, not text"},
		"a quantity":             {object: container("resources: {limits: {memory: 1GB}}"), want: "spec.containers[0].resources.limits.memory must be a quantity, such as 250m or 512Mi"},
		"a number out of range":  {object: container("ports: [{containerPort: 4294967296}]"), want: "spec.containers[0].ports[0].containerPort does not fit in 32 bits"},
		"a choice":               {object: container("imagePullPolicy: always"), want: "spec.containers[0].imagePullPolicy must be one of Always, IfNotPresent, Never"},
		"a missing image":        {object: pod("containers: [{name: a}]"), want: "spec.containers[0].image is required"},
		"a field of the future":  {object: pod("hostnameOverride: a, containers: []"), minor: 33, want: "spec.hostnameOverride is a field only from Kubernetes 1.34"},
		"that field in its time": {object: pod("hostnameOverride: a, containers: []"), minor: 34},
		"a status":               {object: "{apiVersion: v1, kind: Service, metadata: {name: a}, status: {x: 1}}"},
		"a Secret in the clear":  {object: "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {key: hunter2!}}", want: "data.key must be in base64"},
		"an encrypted Secret":    {object: "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {key: 'ENC[AES256_GCM,data:x]'}}"},
		"no name":                {object: "{apiVersion: v1, kind: ConfigMap}", want: "metadata.name is required"},
		"a Service with a dot":   {object: "{apiVersion: v1, kind: Service, metadata: {name: a.b}}", want: "metadata.name must be up to 63 lower-case letters, digits and -"},
		"a role with a colon":    {object: "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'a:b'}}"},
		"a label": {
			object: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {chart: 1.0+x}}}",
			want:   "metadata.labels.chart must be up to 63 letters, digits and -_., with a letter or digit at each end",
		},
		"a selector that misses": {
			object: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: [b]}}}}}",
			want:   "spec.selector does not match the template's label app; spec.template.metadata.labels.app must be text, not a list",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var o unstructured.Unstructured
			require.NoError(t, yaml.Unmarshal([]byte(c.object), &o.Object))
			kind, ok := Lookup(o.GetAPIVersion(), o.GetKind())
			require.True(t, ok)
			if c.minor == 0 {
				c.minor = Newest
			}
			assert.Equal(t, c.want, messages(kind.Validate(toJSON(t, c.object)), c.minor))
		})
	}
}

func TestCustomResourcesAreValidatedAfterPruningAndDefaults(t *testing.T) {
	schema := ParseSchema(toJSON(t, `
type: object
properties:
  spec:
    type: object
    required: [size, mode]
    properties:
      size: {type: integer, minimum: 1}
      mode: {type: string, enum: [fast, slow], default: slow}
      at: {type: string, format: date-time}
      port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
      free: {type: object, x-kubernetes-preserve-unknown-fields: true}
      byName: {type: object, additionalProperties: {type: array, items: {type: object, properties: {'n': {type: integer}}}}}
`))
	for spec, want := range map[string]string{
		"size: 1, port: 80, free: {a: {b: c}}, at: null": "",
		"size: 1, mode: null":                            "",
		"sise: 1":                                        "spec.sise is no field of its schema (did you mean size?); spec.size is required",
		"size: 0, mode: quick":                           "spec.mode should be one of [fast slow]; spec.size should be greater than or equal to 1",
		"size: {a: 1}":                                   "spec.size must be of type integer",
		"size: 1, at: hunter2":                           "spec.at must be of type date-time",
		"size: 1, byName: {a: [{other: 1}]}":             "spec.byName.a[0].other is no field of its schema",
	} {
		found := schema.Validate(toJSON(t, "{apiVersion: a.io/v1, kind: A, metadata: {name: a}, status: {a: 1}, spec: {"+spec+"}}"))
		assert.Equal(t, want, messages(found, Newest), spec)
	}
	found := schema.Validate(toJSON(t, "{apiVersion: a.io/v1, kind: A, metadata: {name: a}, spec: {size: 1, byName: {a.b: [{'n': '${N}'}]}}}"))
	assert.Equal(t, "${N}", found[len(found)-1].Value)
	assert.Nil(t, ParseSchema(`{"properties":{"spec":{"$ref":"#/a"}}}`))
}

func TestThePreferredVersionIsOneThatIsServed(t *testing.T) {
	assert.Equal(t, "networking.k8s.io/v1", Preferred("extensions", "Ingress", 35))
	assert.Equal(t, "autoscaling/v2", Preferred("autoscaling", "HorizontalPodAutoscaler", 35))
	assert.Equal(t, "admissionregistration.k8s.io/v1beta1", Preferred("admissionregistration.k8s.io", "MutatingAdmissionPolicy", 35))
	assert.Empty(t, Preferred("policy", "PodSecurityPolicy", 35))
}

// The client of a kind takes a namespace if the kind has one.
func TestScopesAreThoseOfTheClients(t *testing.T) {
	seen := 0
	for group := range reflect.TypeFor[kubernetes.Interface]().Methods() {
		for getter := range group.Type.Out(0).Methods() {
			if getter.Type.NumOut() != 1 || getter.Type.Out(0).Kind() != reflect.Interface {
				continue
			}
			if create, ok := getter.Type.Out(0).MethodByName("Create"); ok {
				kind := create.Type.In(1).Elem().Name()
				assert.Equal(t, getter.Type.NumIn() == 0, IsClusterScoped("", kind), kind)
				seen++
			}
		}
	}
	assert.Greater(t, seen, 100)
}
