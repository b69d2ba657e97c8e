package rules

import "encoding/json"

const (
	eksCluster   = "aws:eks/cluster:Cluster"
	eksNodeGroup = "aws:eks/nodeGroup:NodeGroup"
)

// valueAt returns the value under a path of keys, or T's zero value.
func valueAt[T any](value any, keys ...string) T {
	for _, key := range keys {
		entries, _ := value.(map[string]any)
		value = entries[key]
	}
	typed, _ := value.(T)
	return typed
}

// asList returns a list as it is, and anything else as a list of one, as IAM reads it.
func asList(value any) []any {
	if entries, ok := value.([]any); ok || value == nil {
		return entries
	}
	return []any{value}
}

func asStrings(value any) []string {
	var all []string
	for _, entry := range asList(value) {
		if text, ok := entry.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

// allowStatements returns the statements of a policy document that grant something.
func allowStatements(document any) []map[string]any {
	if text, ok := document.(string); ok && json.Unmarshal([]byte(text), &document) != nil {
		return nil // IAM refuses it.
	}
	var statements []map[string]any
	for _, statement := range asList(valueAt[any](document, "Statement")) {
		if valueAt[string](statement, "Effect") == "Allow" {
			statements = append(statements, valueAt[map[string]any](statement))
		}
	}
	return statements
}
