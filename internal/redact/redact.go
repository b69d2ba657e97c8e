// Package redact keeps credentials out of reports that quote text which nobody marked as secret, such as a value
// file or an annotation edited by hand. It goes by looks, so what is known to be secret must not be passed to it.
package redact

import (
	"regexp"
	"strings"
)

// Hidden stands in the place of a credential.
const Hidden = "[secret]"

var (
	secretKey = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|(^|[^a-z])(pass|pwd|pw)|(?-i:[a-z](Pass|Pwd))|token|secret|credentials?|authorization|(api|access|private|secret|license|signing)[-_.]?key|dsn|webhook[-_.]?url|stringData)$`)

	userInfo = regexp.MustCompile(`(?i)(https?://)[^/\s]+@|(://)[^/\s:@]*:[^/\s]*@`)
	// Private keys, JWTs, and the tokens of AWS, GitHub, GitLab, Pulumi and Slack.
	knownShape = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*|\beyJ[\w-]{8,}\.[\w.-]+|\bA[KS]IA[A-Z0-9]{16}\b|` +
		`\b(gh[pousr]_|github_pat_|glpat-|pul-|xox[a-z]-|k8s-aws-v1\.)[\w-]{16,}`)
	assignment = regexp.MustCompile(`(?i)((?:passw(?:or)?d|(?:\b|_)(?:pass|pwd)|token|secret|sig(?:nature)?|(?:api|access|private)[-_]?key)(?:[ \t]*=[ \t]*"?|"\s*:\s*"|: +"?)|\bbearer +)[^\s&"]+`)
)

// Text returns text without what looks like a credential.
func Text(text string) string {
	text = userInfo.ReplaceAllString(text, "$1$2"+Hidden+"@")
	text = knownShape.ReplaceAllString(text, Hidden)
	return assignment.ReplaceAllString(text, "$1"+Hidden)
}

// Names reports whether a key's name says that it holds a credential.
func Names(key string) bool { return secretKey.MatchString(key) }

// Value is Text for the value of a key, whose name may give it away.
func Value(key, value string) string {
	if Names(key) && value != "" && value != "true" && value != "false" {
		return Hidden
	}
	return Text(value)
}

// A password, or a user name that is long enough to be a token.
var urlCredential = regexp.MustCompile(`(://)(?:[^/\s"'@:\\]*:[^/\s"'@\\]+|[^/\s"'@:\\]{32,})@`)

// URLs returns text, or JSON, with the credential of each URL in it hidden. Unlike Text, it changes nothing else.
func URLs(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return urlCredential.ReplaceAllString(text, "${1}"+Hidden+"@")
}
