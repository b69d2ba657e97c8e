// Package policy writes IAM policy documents.
package policy

import "encoding/json"

// Version is the current version of the policy language.
const Version = "2012-10-17"

// Allow is a statement that grants something.
type Allow struct {
	Principal map[string][]string `json:",omitempty"`
	Action    []string
	Resource  []string `json:",omitempty"`
	// Condition holds values by operator and key.
	Condition map[string]map[string][]string `json:",omitempty"`
}

// Document returns the statements as a policy's JSON.
func Document(allows ...Allow) string {
	type statement struct {
		Effect string
		Allow
	}
	document := struct {
		Version   string
		Statement []statement
	}{Version: Version}
	for _, allow := range allows {
		document.Statement = append(document.Statement, statement{"Allow", allow})
	}
	encoded, _ := json.Marshal(document) // Strings, lists and maps always encode.
	return string(encoded)
}

// Service is the trust statement that lets an AWS service assume a role.
func Service(principal string) Allow {
	return Allow{Principal: map[string][]string{"Service": {principal}}, Action: []string{"sts:AssumeRole"}}
}
