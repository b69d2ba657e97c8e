package argocd

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/jsontree"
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

// withPlaceholders returns the values of a file of SOPS's, which hides each value but not its key or its type.
func withPlaceholders(l helm.Layer) helm.Layer {
	values := jsontree.MapScalars(l.Values, placeholderFor).(helm.Values)
	delete(values, "sops")
	return helm.Layer{Values: values, Place: l.Place}
}

func placeholderFor(scalar any) any {
	switch text, _ := scalar.(string); {
	case !strings.HasPrefix(text, "ENC["):
		return scalar
	case strings.HasSuffix(text, "type:bool]"):
		return false
	case strings.HasSuffix(text, "type:int]"), strings.HasSuffix(text, "type:float]"):
		return 1.0
	default:
		// It changes with the value, so that a diff shows what does.
		return fmt.Sprintf("encrypted-%.4x", sha256.Sum256([]byte(text)))
	}
}
