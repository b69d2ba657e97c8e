package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCredentialsAreHidden(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"url", "https://me:hunter2@example.com/a.git", "https://[secret]@example.com/a.git"},
		{"url", "https://hunter2@example.com/a.git", "https://[secret]@example.com/a.git"},
		{"url", "postgres://me:hun@ter2@db/shop", "postgres://[secret]@db/shop"},
		{"url", "https://example.com/a?token=hunter2&ref=main", "https://example.com/a?token=[secret]&ref=main"},
		{"config", `{"bearerToken":"hunter2"}`, `{"bearerToken":"[secret]"}`},
		{"note", "use ghp_" + strings.Repeat("a", 36) + " here", "use [secret] here"},
		{"note", "-----BEGIN RSA PRIVATE KEY-----\nhunter2", "[secret]"},
		{"grafana.adminPassword", "hunter2", "[secret]"},
		{"datadog.apiKey", "hunter2", "[secret]"},
	} {
		assert.Equal(t, c.want, Value(c.key, c.value))
	}
}

func TestOrdinaryValuesAreKept(t *testing.T) {
	for key, value := range map[string]string{
		"enable_external_secrets":       "true",
		"automountServiceAccountToken":  "false",
		"external_secrets_iam_role_arn": "arn:aws:iam::123456789012:role/secrets",
		"addons_repo_url":               "ssh://git@example.com/platform.git",
		"tolerations[0].key":            "dedicated",
	} {
		assert.Equal(t, value, Value(key, value))
	}
}
