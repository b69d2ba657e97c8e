package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInitWithAddsPartsLaterAndSaysWhatTheyNeed(t *testing.T) {
	dir := t.TempDir()
	runForInit(t, exitOK, "init", dir)
	stdout, _ := runForInit(t, exitOK, "init", dir, "--with", "kargo, rollouts", "--with=backstage")
	for _, want := range []string{
		"operator/Dockerfile", "kargo/stages.yaml", "backstage/template.yaml", " 0 kept with differences",
		"operator needs these under config in Pulumi.management.yaml", "\n  gitops-bridge:addons:\n    argo-rollouts: true\n",
		"kargo also needs you to:\n  - make the Git credential",
	} {
		assert.Contains(t, stdout, want)
	}
	assert.NoDirExists(t, filepath.Join(dir, "secrets"))
}

func TestInitWithAnUnknownPartNamesTheNearest(t *testing.T) {
	_, stderr := runForInit(t, exitProblems, "init", t.TempDir(), "--with", "operater")
	assert.Contains(t, stderr, "did you mean operator?")
}
