package compat

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The tests of package schema hold these files against the Specs.
func TestTheSchemasOnlyGrow(t *testing.T) {
	for name, file := range map[string]string{"settings": "../../docs/settings.schema.json", "plugin": "../../internal/provider/schema.json"} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			now := schemaFacts(t, text)
			refuse(t, schemaBreaks(baseline(t, name+".txt", now), now))
		})
	}
}

// schemaFacts reads a JSON Schema or a Pulumi package's. A fact is a path, a keyword and one of its values.
func schemaFacts(t *testing.T, text []byte) facts {
	var root map[string]any
	require.NoError(t, json.Unmarshal(text, &root))
	found := facts{}
	var walk func(path string, schema map[string]any)
	walk = func(path string, schema map[string]any) {
		for keyword, value := range schema {
			object, isObject := value.(map[string]any)
			list, isList := value.([]any)
			switch {
			case slices.Contains([]string{"description", "title", "examples", "displayName", "repository"}, keyword):
			case slices.Contains([]string{"properties", "inputProperties", "$defs", "resources", "types"}, keyword):
				for name, inner := range object {
					inner, _ := inner.(map[string]any)
					walk(path+strings.TrimPrefix("/"+keyword, "/properties")+"/"+name, inner)
				}
			case keyword == "anyOf" || keyword == "oneOf":
				// A schema that gains an alternative keeps its facts.
				for _, inner := range list {
					walk(path, inner.(map[string]any))
				}
			case isObject && keyword != "default":
				walk(path+"/"+keyword, object)
			default:
				if !isList || keyword == "default" {
					list = []any{value}
				}
				for _, element := range list {
					encoded, err := json.Marshal(element)
					require.NoError(t, err)
					found[path+" "+keyword+" "+string(encoded)] = true
				}
			}
		}
	}
	walk("#", root)
	return found
}

// schemaBreaks returns what has gone or changed, and what is newly asked of something that was there.
func schemaBreaks(promised, now facts) (broken []string) {
	split := func(fact string) (path, keyword string) {
		words := strings.SplitN(fact, " ", 3)
		return words[0], words[1]
	}
	had := facts{}
	for fact := range promised {
		path, keyword := split(fact)
		had[path], had[path+" "+keyword] = true, true
	}
	// In a Pulumi resource, required lists the outputs that are always set: an offer, not a demand.
	demands := func(path, keyword string) bool {
		return keyword == "requiredInputs" || keyword == "required" && !strings.HasPrefix(path, "#/resources/")
	}
	for _, fact := range promised.without(now) {
		if !demands(split(fact)) && !strings.HasSuffix(fact, " additionalProperties false") {
			broken = append(broken, "gone: "+fact)
		}
	}
	for _, fact := range now.without(promised) {
		path, keyword := split(fact)
		limits := slices.Contains([]string{"enum", "pattern", "minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "additionalProperties"}, keyword)
		if had[path] && (demands(path, keyword) || limits && !had[path+" "+keyword]) {
			broken = append(broken, "new: "+fact)
		}
	}
	return broken
}

func TestWhatBreaksASchema(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		breaks        bool
	}{
		"a new section":           {`{"type": "object"}`, `{"type": "object", "properties": {"a": {"enum": [1], "required": ["b"]}}}`, false},
		"a new choice":            {`{"enum": ["a"]}`, `{"enum": ["b", "a"]}`, false},
		"a new alternative":       {`{"type": "string"}`, `{"anyOf": [{"type": "boolean"}, {"type": "string"}]}`, false},
		"a new description":       {`{"description": "a"}`, `{"description": "b"}`, false},
		"no longer required":      {`{"required": ["a"]}`, `{}`, false},
		"further keys allowed":    {`{"additionalProperties": false}`, `{"additionalProperties": {"type": "boolean"}}`, false},
		"a new output":            {`{"resources": {"r": {"required": ["a"]}}}`, `{"resources": {"r": {"required": ["a", "b"]}}}`, false},
		"a lost output":           {`{"resources": {"r": {"required": ["a"]}}}`, `{"resources": {"r": {}}}`, true},
		"a lost setting":          {`{"properties": {"description": {"type": "string"}}}`, `{}`, true},
		"a lost choice":           {`{"enum": ["a", "b"]}`, `{"enum": ["a"]}`, true},
		"choices for a free text": {`{"type": "string"}`, `{"type": "string", "enum": ["a"]}`, true},
		"another element type":    {`{"items": {"type": "string"}}`, `{"items": {"type": "integer"}}`, true},
		"a longer default":        {`{"default": ["a"]}`, `{"default": ["a", "b"]}`, true},
		"a newly required input":  {`{"requiredInputs": ["a"]}`, `{"requiredInputs": ["a", "b"]}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			broken := schemaBreaks(schemaFacts(t, []byte(c.before)), schemaFacts(t, []byte(c.after)))
			assert.Equal(t, c.breaks, len(broken) > 0, "%q", broken)
		})
	}
}
