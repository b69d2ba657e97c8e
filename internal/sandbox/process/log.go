package process

import (
	"fmt"
	"os"
	"strings"
)

// WithLog adds the end of a log file to the error of the program that wrote it.
func WithLog(err error, log string) error {
	const shown = 15
	text, _ := os.ReadFile(log) // Without it, the error alone must do.
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return fmt.Errorf("%w\nThe end of %s:\n  %s", err, log, strings.Join(lines[max(0, len(lines)-shown):], "\n  "))
}
