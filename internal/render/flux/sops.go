package flux

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/jsontree"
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
		inBase64 := key == "data" && u.GetKind() == secret
		u.Object[key] = jsontree.MapScalars(value, func(scalar any) any { return mask(scalar, inBase64) })
	}
	return true
}

// mask puts in a placeholder that changes with the ciphertext, so that diff sees a new value.
func mask(scalar any, inBase64 bool) any {
	text, _ := scalar.(string)
	if !isEncrypted(text) {
		return scalar
	}
	placeholder := fmt.Sprintf("%s%.4x", encryptedPlaceholder, sha256.Sum256([]byte(text)))
	if inBase64 {
		return base64.StdEncoding.EncodeToString([]byte(placeholder))
	}
	return placeholder
}
