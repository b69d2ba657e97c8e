package bridge

// SecretTypeLabel tells Argo CD what a Secret in its namespace is for.
const SecretTypeLabel = "argocd.argoproj.io/secret-type"

// SecretMetadata returns what every cluster Secret carries, whatever else is added to it.
func SecretMetadata() Metadata {
	return Metadata{Labels: map[string]string{SecretTypeLabel: "cluster"}}
}

// InClusterData returns the data, not yet in base64, of the Secret for the cluster where Argo CD runs.
func InClusterData(name string) map[string]string {
	return map[string]string{
		"name":   name,
		"server": "https://kubernetes.default.svc",
		"config": `{"tlsClientConfig":{"insecure":false}}`,
	}
}
