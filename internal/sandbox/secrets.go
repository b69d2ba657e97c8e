package sandbox

import (
	"context"
	"encoding/base64"
	"fmt"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
)

// A Secret is a config value that is written encrypted, as by `pulumi config set --secret`.
type Secret string

// placeholder is for an encrypted value of a stack that has no better stand-in.
const placeholder Secret = "sandbox-placeholder"

// A sandbox holds no real secret, so its key is none either.
const passphrase, salt = "sandbox", "sandbox!"

var crypter = sync.OnceValue(func() config.Crypter {
	return config.NewSymmetricCrypterFromPassphrase(passphrase, []byte(salt))
})

// encryptionSalt returns the line of a stack file by which Pulumi finds the key, and checks the passphrase.
func encryptionSalt(ctx context.Context) (string, error) {
	check, err := crypter().EncryptValue(ctx, "pulumi")
	return "v1:" + base64.StdEncoding.EncodeToString([]byte(salt)) + ":" + check, err
}

// encryptSecrets returns a copy of value in which each secret is under the sandbox's key.
// The sandbox cannot read a stack's own ciphertexts, so each gives way to what standIn has in that place.
func encryptSecrets(ctx context.Context, value, standIn any) (_ any, err error) {
	switch value := value.(type) {
	case Secret:
		ciphertext, err := crypter().EncryptValue(ctx, string(value))
		return object{"secure": ciphertext}, err
	case map[any]any:
		return encryptSecrets(ctx, asObject(value), standIn)
	case object:
		if _, secure := value["secure"].(string); secure && len(value) == 1 {
			if standIn == nil {
				standIn = placeholder
			}
			return encryptSecrets(ctx, Secret(fmt.Sprint(standIn)), nil)
		}
		encrypted := object{}
		for key, element := range value {
			if encrypted[key], err = encryptSecrets(ctx, element, asObject(standIn)[key]); err != nil {
				return nil, err
			}
		}
		return encrypted, nil
	case []any:
		encrypted := make([]any, len(value))
		for i, element := range value {
			if encrypted[i], err = encryptSecrets(ctx, element, nil); err != nil {
				return nil, err
			}
		}
		return encrypted, nil
	}
	return value, nil
}
