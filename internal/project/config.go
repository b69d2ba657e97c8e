package project

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

// readConfig fills in what the engine would give the program: the stack's keys, then the project's that it lacks.
func (s *Stack) readConfig(project *workspace.Project, stack string, file *workspace.ProjectStack) error {
	name, values := string(project.Name), file.Config
	for _, text := range slices.Sorted(maps.Keys(project.Config)) {
		declared := project.Config[text]
		if !strings.Contains(text, ":") {
			text = name + ":" + text
		}
		key, err := config.ParseKey(text)
		if err != nil {
			return err
		}
		if _, onStack, err := values.Get(key, true); err != nil || onStack {
			continue
		}
		if err := setDeclared(values, key, declared); err != nil {
			return fmt.Errorf("%s of the project: %w", text, err)
		}
	}

	s.Config = stackconfig.Config{Project: name, Stack: stack, Values: map[string]string{}}
	for key, value := range values {
		text, err := value.Value(config.NopDecrypter)
		if value.Secure() {
			s.Config.Secret = append(s.Config.Secret, key.String())
			s.NotChecked = append(s.NotChecked, "the encrypted values of "+key.String())
			text, err = withPlaceholders(value)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		s.Config.Values[key.String()] = text
	}
	slices.Sort(s.NotChecked)
	if imports := file.Environment.Imports(); len(imports) > 0 {
		s.NotChecked = append(s.NotChecked, "the settings from the ESC environments "+strings.Join(imports, ", "))
	}
	return nil
}

func setDeclared(values config.Map, key config.Key, declared workspace.ProjectConfigType) error {
	raw := declared.Default
	if raw == nil {
		raw = declared.Value
	}
	switch raw.(type) {
	case nil:
		return nil
	case string, int, bool:
		return values.Set(key, config.NewValue(fmt.Sprint(raw)), true)
	}
	simple, err := workspace.SimplifyMarshalledValue(raw)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(simple)
	if err != nil {
		return err
	}
	return values.Set(key, config.NewObjectValue(string(encoded)), true)
}

// credentialPlaceholders has a value that passes validation for each key under credentials that may be encrypted.
var credentialPlaceholders = map[string]any{
	"username": "encrypted", "token": "encrypted", "enterpriseBaseUrl": "encrypted", "id": 1, "installationId": 1,
	"sshPrivateKey": placeholderKey, "privateKey": placeholderKey,
	"adminPasswordHash": "$2a$10$" + strings.Repeat("0", 53),
}

const placeholderKey = "-----BEGIN PRIVATE KEY-----\nencrypted"

// withPlaceholders returns value with a placeholder for each ciphertext, or null where its shape cannot be known.
func withPlaceholders(value config.Value) (string, error) {
	object, err := value.ToObject()
	if err != nil || !value.Object() {
		return "", err
	}
	var replace func(key string, v any) any
	replace = func(key string, v any) any {
		entries, ok := v.(map[string]any)
		if !ok {
			return v
		}
		if _, encrypted := entries["secure"].(string); encrypted && len(entries) == 1 {
			return credentialPlaceholders[key]
		}
		for key, entry := range entries {
			entries[key] = replace(key, entry)
		}
		return entries
	}
	encoded, err := json.Marshal(replace("", object))
	return string(encoded), err
}
