package project

import (
	"encoding/json"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// describe fills in Settings and Origins.
func (s *Stack) describe(layers stackconfig.Result) error {
	encoded, err := json.Marshal(s.Spec)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(string(encoded)))
	decoder.UseNumber()
	if err := decoder.Decode(&s.Settings); err != nil {
		return err
	}
	s.Origins = map[string]string{}
	walk("", s.Settings, func(path string, value any) any {
		s.Origins[path] = layers.Layer(path)
		if strings.HasPrefix(path, "credentials.") {
			return redact.Hidden
		}
		return value
	})
	return nil
}

// Values returns the values of Settings by their paths. A list is one value.
func (s *Stack) Values() map[string]any {
	values := map[string]any{}
	walk("", s.Settings, func(path string, value any) any {
		values[path] = value
		return value
	})
	return values
}

// walk replaces each value under entries, other than a map with something in it, with what visit returns.
func walk(prefix string, entries map[string]any, visit func(path string, value any) any) {
	for key, value := range entries {
		if inner, ok := value.(map[string]any); ok && len(inner) > 0 {
			walk(prefix+key+".", inner, visit)
		} else {
			entries[key] = visit(prefix+key, value)
		}
	}
}
