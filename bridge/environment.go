package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// EnvironmentName is the name of the ConfigMap that tells applications about their environment.
const EnvironmentName = "environment"

// A later version of the contract will have a key of its own, beside this one.
const environmentVersion = "v1"

// Environment is what an application may assume of the cluster that it is deployed to.
type Environment struct {
	Name                    string `json:"name"`
	BaseDomain              string `json:"baseDomain"`
	ServiceNamespace        string `json:"serviceNamespace"`
	IngressEnabled          bool   `json:"ingressEnabled"`
	NetworkPoliciesEnforced bool   `json:"networkPoliciesEnforced"`
	// Extra holds every other field: an organisation's own, and those of later releases.
	Extra map[string]any `json:"-"`
}

// ownFields returns the fields of the contract, by their JSON names.
func (e Environment) ownFields() map[string]any {
	var fields map[string]any
	encoded, _ := json.Marshal(e) // Strings and booleans always encode, and decode again.
	_ = json.Unmarshal(encoded, &fields)
	return fields
}

// Data returns the data of the environment ConfigMap. Its error is Problems, with paths inside Extra.
func (e Environment) Data() (map[string]string, error) {
	var ps Problems
	fields := e.ownFields()
	own := slices.Sorted(maps.Keys(fields))
	for _, key := range slices.Sorted(maps.Keys(e.Extra)) {
		// Go's decoder, for one, ignores case.
		if slices.ContainsFunc(own, func(field string) bool { return strings.EqualFold(field, key) }) {
			ps.Addf(key, "is a field of the contract itself; set it there, or choose another name")
		}
	}
	maps.Copy(fields, e.Extra)
	encoded, err := json.Marshal(fields)
	if err != nil {
		ps.Addf("", "cannot be written as JSON; use plain values: %v", err)
	}
	return map[string]string{environmentVersion: string(encoded)}, ps.Err()
}

// ParseEnvironment reads the data of an environment ConfigMap.
func ParseEnvironment(data map[string]string) (Environment, error) {
	var e Environment
	text, ok := data[environmentVersion]
	if !ok {
		return e, fmt.Errorf("it has no key %s, only %v; use a release of this package that reads one of those", environmentVersion, slices.Sorted(maps.Keys(data)))
	}
	if err := errors.Join(json.Unmarshal([]byte(text), &e), json.Unmarshal([]byte(text), &e.Extra)); err != nil || e.Name == "" {
		return Environment{}, fmt.Errorf("its key %s is not the contract's JSON, with a name; run `pulumi up --refresh` on the platform's stack to restore it", environmentVersion)
	}
	for key := range e.ownFields() {
		delete(e.Extra, key)
	}
	return e, nil
}
