// Package jsontree walks the maps, lists and scalars that JSON or YAML decodes to.
package jsontree

import (
	"iter"
	"slices"
)

// MapScalars returns a copy of a value, with what change gives in the place of each scalar.
func MapScalars(value any, change func(scalar any) any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, inner := range value {
			copied[key] = MapScalars(inner, change)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, inner := range value {
			copied[i] = MapScalars(inner, change)
		}
		return copied
	}
	return change(value)
}

// HasString reports whether a value holds a string that is wanted. Keys do not count.
func HasString(value any, wanted func(string) bool) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			if HasString(inner, wanted) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, func(inner any) bool { return HasString(inner, wanted) })
	case string:
		return wanted(value)
	}
	return false
}

// Strings ranges over those that a value holds, in no order.
func Strings(value any) iter.Seq[string] {
	return func(yield func(string) bool) {
		HasString(value, func(text string) bool { return !yield(text) })
	}
}
