package stackconfig

import (
	"encoding/json"
	"maps"
	"os"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Config is a stack's config as Pulumi hands it to a program.
type Config struct {
	Project, Stack string
	// Values holds text, or JSON for a map or list, by full key, such as aws:region.
	Values map[string]string
	// Secret lists the full keys that hold a secret.
	Secret []string
	// Dir is the project's folder, where the paths in the settings start. Empty means the working directory.
	Dir string
	// Account returns the AWS account for ${stack.account}, where no layer sets accountId. It may be nil.
	Account func() (string, error) `json:"-"`
}

type (
	keysKey struct{}
	dirKey  struct{}
)

// WithDir gives the project's folder to a program that the Pulumi CLI did not start, and so did not tell.
func WithDir(ctx *pulumi.Context, dir string) *pulumi.Context { return ctx.WithValue(dirKey{}, dir) }

// Dir returns the running program's project folder: that of WithDir, or else the one that has its Pulumi.yaml.
func Dir(ctx *pulumi.Context) string {
	if dir, given := ctx.Value(dirKey{}).(string); given {
		return dir
	}
	return ctx.RootDirectory()
}

// WithKeys tells Read which full keys are set, since the SDK cannot list them. A program that runs inline,
// under the Automation API, needs it for unknown keys to be found.
func WithKeys(ctx *pulumi.Context, keys []string) *pulumi.Context {
	return ctx.WithValue(keysKey{}, keys)
}

// Read returns the running program's config. The keys are those of WithKeys, or else those that the Pulumi CLI
// put in the program's environment, and always the top-level keys of spec.
func Read(ctx *pulumi.Context, spec any) Config {
	keys, given := ctx.Value(keysKey{}).([]string)
	if !given {
		var values map[string]string
		_ = json.Unmarshal([]byte(os.Getenv(pulumi.EnvConfig)), &values) // Unset when the program runs inline.
		keys = slices.Collect(maps.Keys(values))
	}
	keys = slices.Clone(keys)
	for _, key := range topKeys(specType(spec)) {
		keys = append(keys, ctx.Project()+":"+key)
	}
	keys = append(keys, regionKey)
	c := Config{Project: ctx.Project(), Stack: ctx.Stack(), Dir: Dir(ctx), Values: map[string]string{}}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		if value, set := ctx.GetConfig(key); set {
			c.Values[key] = value
			if ctx.IsConfigSecret(key) {
				c.Secret = append(c.Secret, key)
			}
		}
	}
	return c
}
