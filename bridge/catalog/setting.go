package catalog

import (
	"encoding/json"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/configvalue"
)

// Settings say which add-ons are on, by name:
//
//	catalog.Settings{
//		"karpenter": catalog.On(),
//		"velero":    catalog.With(catalog.Options{"bucket": "example-backups"}),
//	}
type Settings map[string]Setting

// Options are an add-on's options by name. A value is anything that encodes to the JSON that the option takes.
type Options map[string]any

// A Setting is true, false, or an add-on's options, which turn it on. The zero Setting is as good as none.
type Setting struct {
	// value is nil, a bool or Options. Anything else is kept for validation, which reports it with all other problems.
	value any
}

// On turns an add-on on with its default options.
func On() Setting { return Setting{true} }

// Off turns an add-on off, and says so in its label.
func Off() Setting { return Setting{false} }

// With turns an add-on on with options.
func With(options Options) Setting {
	if options == nil {
		return On()
	}
	return Setting{options}
}

// Enabled reports whether the setting turns its add-on on.
func (s Setting) Enabled() bool {
	_, hasOptions := s.value.(Options)
	on, _ := s.value.(bool)
	return on || hasOptions
}

// MarshalJSON writes true, false or the options.
func (s Setting) MarshalJSON() ([]byte, error) { return json.Marshal(s.value) }

// UnmarshalJSON reads true, false or options, each also inside a string. It accepts any JSON, and leaves its
// judgement to [Catalog.Select].
func (s *Setting) UnmarshalJSON(data []byte) error {
	value, err := decode(data)
	if err != nil {
		return err
	}
	s.value = configvalue.Parsed(value)
	switch value := s.value.(type) {
	case map[string]any:
		s.value = Options(value)
	case string:
		if on, ok := configvalue.Bool(strings.TrimSpace(value)); ok {
			s.value = on
		}
	}
	return nil
}

// options returns the options as plain JSON values, whichever Go types they were written with.
func (s Setting) options() (map[string]any, error) {
	options, _ := s.value.(Options)
	data, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	value, err := decode(data)
	plain, _ := value.(map[string]any)
	return plain, err
}

func decode(data []byte) (value any, err error) {
	err = configvalue.Decode(data, &value)
	return value, err
}
