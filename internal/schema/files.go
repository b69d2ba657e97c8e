package schema

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Files returns the generated files, by their paths under root, the module's folder.
func Files(root string) (map[string][]byte, error) {
	r := &reader{comments: comments{root: root, byName: map[string]string{}, read: map[string]bool{}}}
	settings := r.settings()
	resources := r.resources(settings)
	plugin, pluginErr := encode(pulumiSchema(resources))
	editor, editorErr := encode(editorSchema(settings))
	return map[string][]byte{
		"internal/provider/schema.json": plugin,
		"docs/settings.schema.json":     editor,
		"docs/settings-reference.md":    reference(settings),
	}, errors.Join(append(r.errs, pluginErr, editorErr)...)
}

func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
