package check

import (
	"regexp"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// A password, or a user name that is long enough to be a token.
var credentialPattern = regexp.MustCompile(`(://)(?:[^/\s"'@:\\]*:[^/\s"'@\\]+|[^/\s"'@:\\]{32,})@`)

// withoutCredentials returns text, or JSON, with the credential of each URL in it hidden.
func withoutCredentials(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return credentialPattern.ReplaceAllString(text, "${1}"+redact.Hidden+"@")
}

// sameRepository reports whether two Git URLs name one repository, by whichever protocol.
func sameRepository(a, b string) bool { return a == b || hostAndPath(a) == hostAndPath(b) }

func hostAndPath(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	} else {
		url = strings.Replace(url, ":", "/", 1)
	}
	authority, folder, _ := strings.Cut(url, "/")
	host, _, _ := strings.Cut(authority[strings.LastIndex(authority, "@")+1:], ":")
	return host + "/" + strings.TrimSuffix(strings.Trim(folder, "/"), ".git")
}
