// Package templatefunc has what the renderers of ApplicationSets and of charts share about their templates' functions.
package templatefunc

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"text/template"
)

// Overrides take the place of Sprig's and text/template's own.
var Overrides = template.FuncMap{
	// The engines run on Linux.
	"osBase": path.Base, "osClean": path.Clean, "osDir": path.Dir, "osExt": path.Ext, "osIsAbs": path.IsAbs,
	// Sprig's order is random, so any is right.
	"keys": sortedKeys, "values": sortedValues,
	// The built-in functions that make text, named here so that they too can be limited.
	"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
	"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
