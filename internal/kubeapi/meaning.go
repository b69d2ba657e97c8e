package kubeapi

import (
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
)

// The API server's own validation is in no library. These are the parts of it that manifests most often break.

var required = map[reflect.Type][]string{
	reflect.TypeFor[corev1.PodSpec]():            {"containers"},
	reflect.TypeFor[corev1.Container]():          {"name", "image"},
	reflect.TypeFor[corev1.ContainerPort]():      {"containerPort"},
	reflect.TypeFor[corev1.EnvVar]():             {"name"},
	reflect.TypeFor[corev1.VolumeMount]():        {"name", "mountPath"},
	reflect.TypeFor[corev1.ServicePort]():        {"port"},
	reflect.TypeFor[appsv1.DeploymentSpec]():     {"selector", "template"},
	reflect.TypeFor[appsv1.StatefulSetSpec]():    {"selector", "template"},
	reflect.TypeFor[appsv1.DaemonSetSpec]():      {"selector", "template"},
	reflect.TypeFor[batchv1.JobSpec]():           {"template"},
	reflect.TypeFor[batchv1.CronJobSpec]():       {"schedule", "jobTemplate"},
	reflect.TypeFor[rbacv1.RoleBinding]():        {"roleRef"},
	reflect.TypeFor[rbacv1.ClusterRoleBinding](): {"roleRef"},
}

var allowed = map[reflect.Type][]string{
	reflect.TypeFor[corev1.PullPolicy]():             {"Always", "IfNotPresent", "Never"},
	reflect.TypeFor[corev1.RestartPolicy]():          {"Always", "OnFailure", "Never"},
	reflect.TypeFor[corev1.Protocol]():               {"TCP", "UDP", "SCTP"},
	reflect.TypeFor[corev1.ServiceType]():            {"ClusterIP", "NodePort", "LoadBalancer", "ExternalName"},
	reflect.TypeFor[corev1.TaintEffect]():            {"NoSchedule", "PreferNoSchedule", "NoExecute"},
	reflect.TypeFor[appsv1.DeploymentStrategyType](): {"Recreate", "RollingUpdate"},
}

func (f *faults) checkChoice(text string, t reflect.Type) {
	if choices := allowed[t]; choices != nil && text != "" && !slices.Contains(choices, text) {
		f.add(Fault{Value: text}, "", "must be one of %s", strings.Join(choices, ", "))
	}
}

func (f *faults) checkMeaning(entries map[string]any, t reflect.Type) {
	for _, name := range required[t] {
		if entries[name] == nil || entries[name] == "" {
			f.add(Fault{Class: Missing}, name, "is required")
		}
	}
	switch t {
	case reflect.TypeFor[metav1.ObjectMeta]():
		f.checkLabels(entries)
	case reflect.TypeFor[appsv1.DeploymentSpec](), reflect.TypeFor[appsv1.StatefulSetSpec](), reflect.TypeFor[appsv1.DaemonSetSpec]():
		labels := mapAt(entries, "template", "metadata", "labels")
		for key, value := range mapAt(entries, "selector", "matchLabels") {
			if text, ok := value.(string); ok && entries["template"] != nil && labels[key] != text {
				f.add(Fault{Value: text}, "selector", "does not match the template's label %s", key)
			}
		}
	}
}

func mapAt(object map[string]any, path ...string) map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...) // A wrong type is another fault.
	entries, _ := value.(map[string]any)
	return entries
}

func (f *faults) checkLabels(metadata map[string]any) {
	for key, value := range mapAt(metadata, "labels") {
		if len(validation.IsQualifiedName(key)) > 0 {
			f.add(Fault{Value: key}, "labels", "cannot have the key %q", key)
		}
		if text, _ := value.(string); len(validation.IsValidLabelValue(text)) > 0 {
			f.add(Fault{Value: text}, "labels."+key, "must be up to 63 letters, digits and -_., with a letter or digit at each end")
		}
	}
	for key := range mapAt(metadata, "annotations") {
		if len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
			f.add(Fault{Value: key}, "annotations", "cannot have the key %q", key)
		}
	}
}

// The controller adds 11 characters for a Job's name, which must fit in a label.
const longestCronJob = 52

func (f *faults) checkName(object map[string]any) {
	o := unstructured.Unstructured{Object: object}
	name, kind, group := o.GetName(), o.GetKind(), groupOf(o.GetAPIVersion())
	switch {
	case name == "":
		if metadata := mapAt(object, "metadata"); metadata["generateName"] == nil && (metadata["name"] == nil || metadata["name"] == "") {
			f.add(Fault{}, "metadata.name", "is required")
		}
	case group == "" && (kind == "Service" || kind == "Namespace"):
		if len(validation.IsDNS1123Label(name)) > 0 {
			f.add(Fault{Value: name}, "metadata.name", "must be up to 63 lower-case letters, digits and -")
		}
	case group == "batch" && kind == "CronJob" && len(name) > longestCronJob:
		f.add(Fault{Value: name}, "metadata.name", "must be up to %d characters", longestCronJob)
	// Kubernetes' other groups have rules of their own: a role may be called system:reader.
	case group == "" || group == "apps" || group == "batch" || !IsBuiltIn(group):
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			f.add(Fault{Value: name}, "metadata.name", "must be up to 253 lower-case letters, digits, - and .")
		}
	}
}
