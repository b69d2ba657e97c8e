package schema

import (
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/provider"
)

// jsonSchema is the part of JSON Schema that is used here.
type jsonSchema struct {
	Schema      string                `json:"$schema,omitempty"`
	Ref         string                `json:"$ref,omitempty"`
	Description string                `json:"description,omitempty"`
	Type        []string              `json:"type,omitempty"`
	Enum        []any                 `json:"enum,omitempty"`
	Default     any                   `json:"default,omitempty"`
	AnyOf       []jsonSchema          `json:"anyOf,omitempty"`
	Items       *jsonSchema           `json:"items,omitempty"`
	Properties  map[string]jsonSchema `json:"properties,omitempty"`
	Required    []string              `json:"required,omitempty"`
	// Others is false or a jsonSchema.
	Others      any         `json:"additionalProperties,omitempty"`
	Definitions definitions `json:"$defs,omitempty"`
}

type definitions map[string]jsonSchema

// editorSchema describes a stack file and Pulumi.yaml alike. No setting is required and any may be null, since
// another layer may hold it.
func editorSchema(settings []key) jsonSchema {
	d := definitions{}
	config := map[string]jsonSchema{}
	for _, k := range settings {
		stack := d.setting(k)
		// Only Pulumi.yaml wraps a value. A stack file may leave out the project's name too.
		project := jsonSchema{Type: []string{kindSection}, Required: []string{"value"}, Properties: map[string]jsonSchema{"value": stack}}
		config[provider.Package+":"+k.key] = stack
		config[k.key] = jsonSchema{Description: k.doc, AnyOf: []jsonSchema{project, stack}}
	}
	return jsonSchema{
		Schema:      "https://json-schema.org/draft/2020-12/schema",
		Description: "The settings of " + provider.Package + ", in Pulumi.yaml or a stack file.",
		Properties:  map[string]jsonSchema{"config": {Properties: config}},
		Definitions: d,
	}
}

func (d definitions) setting(k key) jsonSchema {
	s := d.typeOf(k.shape)
	if k.secret { // Any part of it may be {secure: ...}.
		s = jsonSchema{}
	}
	s.Description, s.Default = k.doc, k.fallback
	return s
}

func (d definitions) typeOf(s shape) jsonSchema {
	orNull := func(kind string) []string { return []string{kind, "null"} }
	switch s.kind {
	case kindList:
		return jsonSchema{Type: orNull(kindList), Items: new(d.typeOf(s.of[0]))}
	case kindMap:
		return jsonSchema{Type: orNull(kindSection), Others: d.typeOf(s.of[0])}
	case kindEither:
		return jsonSchema{AnyOf: []jsonSchema{d.typeOf(s.of[0]), d.typeOf(s.of[1])}}
	case kindFree:
		return jsonSchema{Type: append(orNull(kindSection), kindText)}
	case kindSection:
		section := jsonSchema{Type: orNull(kindSection), Properties: map[string]jsonSchema{}, Others: false}
		if s.others != nil {
			section.Others = d.typeOf(*s.others)
		}
		for _, k := range s.keys {
			section.Properties[k.key] = d.setting(k)
		}
		d[s.name] = section
		return jsonSchema{Ref: "#/$defs/" + s.name}
	}
	if len(s.choices) > 0 {
		return jsonSchema{Enum: append(slices.Clone(s.choices), nil)}
	}
	return jsonSchema{Type: orNull(s.kind)}
}
