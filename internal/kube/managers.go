package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Managers returns those of an object's managers that hold a key of its labels, annotations or data.
func Managers(all []metav1.ManagedFieldsEntry, section, key string) []metav1.ManagedFieldsEntry {
	path := fieldpath.MakePathOrDie("metadata", section, key) // Names always make a path.
	if section == "data" {
		path = path[1:]
	}
	return slices.DeleteFunc(slices.Clone(all), func(entry metav1.ManagedFieldsEntry) bool {
		var held fieldpath.Set
		return entry.FieldsV1 == nil || held.FromJSON(entry.FieldsV1.GetRawReader()) != nil || !held.Has(path)
	})
}
