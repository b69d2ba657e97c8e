package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// CoverageText says in one line how much was read, and what would get the rest.
func CoverageText(c model.Coverage) string {
	parts := []string{fmt.Sprintf("%s of %s rendered, %s", thousands(c.Rendered), Counted(c.Units, "unit"), Counted(c.Objects, "object"))}
	for _, part := range []struct {
		n               int
		noun, one, more string
	}{
		{c.Skipped, "", "has the same inputs as before, and was not rendered", "have the same inputs as before, and were not rendered"},
		{c.NotFetched, "", "needs a chart or repository that --fetch gets", "need charts or repositories that --fetch gets"},
		{c.Failing, "", "fails until its errors are fixed", "fail until their errors are fixed"},
		{c.Offline, "", "cannot be rendered offline", "cannot be rendered offline"},
		{c.UnreadManifests, "manifest", "was not read, and may make more units", "were not read, and may make more units"},
		{c.InvalidStacks, "stack", "needs valid settings", "need valid settings"},
	} {
		subject, verb := thousands(part.n), part.more
		if part.noun != "" {
			subject = Counted(part.n, part.noun)
		}
		if part.n == 1 {
			verb = part.one
		}
		if part.n > 0 {
			parts = append(parts, subject+" "+verb)
		}
	}
	if c.NoRepository {
		parts = append(parts, "name the whole GitOps repository with --repo to get the rest")
	}
	if c.NoSecrets {
		parts = append(parts, "give the cluster Secrets with --secret to get what the ApplicationSets make")
	}
	return strings.Join(parts, "; ")
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
