package bridge

import "encoding/json"

// EnvironmentName is the name of the ConfigMap that tells applications about their environment.
const EnvironmentName = "environment"

// Environment is what an application may assume of the cluster that it is deployed to.
type Environment struct {
	Name                    string `json:"name"`
	BaseDomain              string `json:"baseDomain"`
	ServiceNamespace        string `json:"serviceNamespace"`
	IngressEnabled          bool   `json:"ingressEnabled"`
	NetworkPoliciesEnforced bool   `json:"networkPoliciesEnforced"`
}

// Data returns the data of the environment ConfigMap.
func (e Environment) Data() map[string]string {
	encoded, _ := json.Marshal(e) // Strings and booleans always encode.
	return map[string]string{"v1": string(encoded)}
}
