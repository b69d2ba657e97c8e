package report

import (
	"io"
	"regexp"
	"strings"
)

// GitHub Actions obeys a line of a log that starts with ::, after any white space, and both it and Azure Pipelines one
// that has ##[ or ##vso[ anywhere.
var (
	commandAtStart = regexp.MustCompile(`(^|[\r\n])([\s\v\x{85}\p{Z}]*)::`)
	commandInLine  = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)
	commandInJSON  = strings.NewReplacer("##[", `##\u005b`, "##vso[", `##vso\u005b`)
)

// logSafe returns lines in which no name or text from a repository is a command to a CI system.
func logSafe(text string) string {
	if strings.Contains(text, "::") {
		text = commandAtStart.ReplaceAllString(text, `$1$2\::`)
	}
	return commandInLine.Replace(text)
}

// LogSafe returns a writer of messages that no CI system takes for commands. Write whole lines to it.
func LogSafe(w io.Writer) io.Writer { return logWriter{w} }

type logWriter struct{ io.Writer }

func (w logWriter) Write(lines []byte) (int, error) {
	if _, err := io.WriteString(w.Writer, logSafe(string(lines))); err != nil {
		return 0, err
	}
	return len(lines), nil
}
