package flux

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// encryptedPlaceholder starts what stands for a value that SOPS has encrypted.
const encryptedPlaceholder = "unknown-encrypted-"

// isEncrypted reports whether a value, or a file that a generator put in one, holds something that SOPS has encrypted.
func isEncrypted(text string) bool {
	return strings.Contains(text, "ENC[AES256_GCM,") || strings.HasPrefix(text, encryptedPlaceholder)
}

// maskEncrypted gives an object that SOPS has encrypted the shape that it has once decrypted, and reports whether it was one.
func maskEncrypted(u *unstructured.Unstructured) bool {
	if _, found, _ := unstructured.NestedFieldNoCopy(u.Object, "sops", "mac"); !found {
		return false
	}
	delete(u.Object, "sops")
	for key, value := range u.Object {
		u.Object[key] = mask(value, key == "data" && u.GetKind() == secret)
	}
	return true
}

// mask puts in a placeholder that changes with the ciphertext, so that diff sees a new value.
func mask(value any, inBase64 bool) any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			value[key] = mask(inner, inBase64)
		}
	case []any:
		for i, inner := range value {
			value[i] = mask(inner, inBase64)
		}
	case string:
		if !isEncrypted(value) {
			break
		}
		sum := sha256.Sum256([]byte(value))
		placeholder := fmt.Sprintf("%s%x", encryptedPlaceholder, sum[:4])
		if inBase64 {
			return base64.StdEncoding.EncodeToString([]byte(placeholder))
		}
		return placeholder
	}
	return value
}
