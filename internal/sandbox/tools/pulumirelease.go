package tools

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// cliVersion is the version in the pins, and so the oldest that is tested.
var cliVersion = semver.MustParse("3.218.0")

// A release is one of Pulumi's programs as its makers ship it.
type release struct {
	// plugin is empty for the CLI.
	plugin string
	// version is the one to download. The user's own will do if it is no older, and of the same major version.
	version semver.Version
}

// The CLI comes first, as it downloads the plugins. Their versions are those of the SDKs in go.mod.
var releases = []release{
	{"", cliVersion},
	{"aws", semver.MustParse("6.83.4")},
	{"eks", semver.MustParse("2.8.1")},
	{"kubernetes", semver.MustParse("4.32.0")},
}

func (r release) program() string {
	if r.plugin == "" {
		return "pulumi"
	}
	return "pulumi-resource-" + r.plugin
}

func (r release) accepts(v semver.Version) bool {
	return v.Major == r.version.Major && v.GTE(r.version)
}

// findInstalled returns the path of the user's own copy, or "".
func (r release) findInstalled(ctx context.Context) string {
	if r.plugin == "" {
		if path := LookPath("pulumi"); path != "" && r.accepts(cliVersionOf(ctx, path)) {
			return path
		}
		return ""
	}
	plugins, _ := workspace.GetPlugins() // Plugins that cannot be read are as good as none.
	for _, p := range plugins {
		if p.Kind == apitype.ResourcePlugin && p.Name == r.plugin && p.Version != nil && r.accepts(*p.Version) {
			if path, err := exec.LookPath(filepath.Join(p.Path, r.program())); err == nil {
				return path
			}
		}
	}
	return ""
}

// cliVersionOf returns zero for a CLI that does not work without the user's environment, as a version manager's shim may not.
func cliVersionOf(ctx context.Context, cli string) semver.Version {
	home, err := os.MkdirTemp("", "")
	if err != nil {
		return semver.Version{}
	}
	defer func() { _ = os.RemoveAll(home) }()
	cmd := exec.CommandContext(ctx, cli, "version")
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + home, "PULUMI_SKIP_UPDATE_CHECK=true"}
	text, _ := cmd.Output()
	version, _ := semver.ParseTolerant(string(text))
	return version
}

// downloadEntry returns the entry for the official download, and the program's path in it. cli is the Pulumi CLI.
func (r release) downloadEntry(cli string) (e cacheEntry, program string) {
	e = cacheEntry{name: "official-" + r.program(), recipe: r.version.String(), activity: "downloading " + r.program() + " " + r.version.String()}
	if r.plugin == "" {
		e.install = func(ctx context.Context, j installJob) error {
			_, err := auto.InstallPulumiCommand(ctx, &auto.PulumiCommandOptions{Version: r.version, Root: j.dir})
			return err
		}
		return e, "bin/pulumi"
	}
	e.install = func(ctx context.Context, j installJob) error {
		env := []string{"PULUMI_HOME=" + j.dir, "PULUMI_SKIP_UPDATE_CHECK=true"}
		return j.run(ctx, j.scratch, env, cli, "plugin", "install", "resource", r.plugin, r.version.String())
	}
	return e, filepath.Join("plugins", "resource-"+r.plugin+"-v"+r.version.String(), r.program())
}

// officialPrograms returns those of the CLI and plugins that the user has or that can be downloaded.
func (c *Cache) officialPrograms(ctx context.Context) map[string]string {
	programs := map[string]string{}
	if os.Getenv(BuildVariable) == "1" {
		return programs
	}
	// A machine that had to build is not made to wait for the same failure on every run.
	online := !c.installed(pulumiEntry())
	for _, r := range releases {
		if path := r.findInstalled(ctx); path != "" {
			programs[r.program()] = path
			continue
		}
		e, program := r.downloadEntry(programs["pulumi"])
		if !online && !c.installed(e) {
			continue
		}
		dir, err := c.ensure(ctx, e)
		if err != nil {
			if online = false; ctx.Err() == nil {
				c.progressf("Building from source instead, after a failure in %v", err)
			}
			continue
		}
		programs[r.program()] = filepath.Join(dir, program)
	}
	return programs
}
