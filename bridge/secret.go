package bridge

// SecretTypeLabel tells Argo CD what a Secret in its namespace is for.
const SecretTypeLabel = "argocd.argoproj.io/secret-type"

// InClusterServer is the server of the cluster where Argo CD runs.
const InClusterServer = "https://kubernetes.default.svc"

// SecretMetadata returns what every cluster Secret carries, whatever else is added to it.
func SecretMetadata() Metadata {
	return Metadata{Labels: map[string]string{SecretTypeLabel: "cluster"}}
}
