package cli

import (
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
)

// printParts says what each part needs in the user's own files, which init does not change.
func printParts(p *page, selected []parts.Part) {
	for _, part := range selected {
		for _, settings := range part.Settings {
			p.Linef("\n%s needs these under config in %s, with your values for the examples:", part.Name, settings.File)
			for line := range strings.Lines(settings.Config) {
				p.Linef("  %s", strings.TrimSuffix(line, "\n"))
			}
		}
		if len(part.Next) > 0 {
			p.Linef("\n%s also needs you to:", part.Name)
		}
		for _, step := range part.Next {
			p.Linef("  - %s", step)
		}
	}
}
