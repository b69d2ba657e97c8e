package argocd

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
)

// cutSecretsScheme returns the path in a value file's URL that the helm-secrets plugin decrypts.
func cutSecretsScheme(entry string) (string, bool) {
	switch scheme, name, isURL := strings.Cut(entry, "://"); {
	case isURL && scheme == "secrets" && !strings.HasPrefix(name, "/"):
		return name, true
	case isURL && strings.HasPrefix(scheme, "secrets+"):
		// The key comes first.
		if _, name, _ = strings.Cut(name, "?"); name != "" && !strings.HasPrefix(name, "/") {
			return name, true
		}
	}
	return entry, false
}

// withStandIns returns the values of a file of SOPS's, which hides each value but not its key or its type.
func withStandIns(l helm.Layer) helm.Layer {
	values := standIn(l.Values).(helm.Values)
	delete(values, "sops")
	return helm.Layer{Values: values, Place: l.Place}
}

func standIn(node any) any {
	switch node := node.(type) {
	case helm.Values:
		copied := helm.Values{}
		for key, inner := range node {
			copied[key] = standIn(inner)
		}
		return copied
	case []any:
		copied := make([]any, len(node))
		for i, inner := range node {
			copied[i] = standIn(inner)
		}
		return copied
	case string:
		switch {
		case !strings.HasPrefix(node, "ENC["):
		case strings.HasSuffix(node, "type:bool]"):
			return false
		case strings.HasSuffix(node, "type:int]"), strings.HasSuffix(node, "type:float]"):
			return 1.0
		default:
			// It changes with the value, so that a diff shows what does.
			return fmt.Sprintf("encrypted-%.4x", sha256.Sum256([]byte(node)))
		}
	}
	return node
}
