package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// An object is a YAML map of any shape. Pulumi reads its files the same way, so a value that goes
// through one reaches the program as it would have.
type object = map[string]any

// A workCopy is a project's file and one stack's, without what would lead out of the sandbox.
// Pulumi rewrites the files that it is given, so it is never given the user's.
type workCopy struct {
	projectName, stackName string
	// The two files' config sections, by full keys.
	projectConfig, stackConfig object
	// program has the keys of the project's file that say what to run. An inline program needs none.
	program object
}

// keptProviderKeys are all that is kept of the providers' settings. The others choose credentials, endpoints or clusters.
var keptProviderKeys = []string{"aws:region", "aws:defaultTags", "aws:ignoreTags"}

// readWorkCopy keeps only the files' config. With the rest go the backend, the secrets provider and ESC environments.
func readWorkCopy(dir, stack string) (*workCopy, error) {
	var project, stackFile struct {
		Name           string `yaml:"name"`
		StackConfigDir string `yaml:"stackConfigDir"`
		Config         any    `yaml:"config"`
	}
	if err := readPulumiFile(filepath.Join(dir, "Pulumi"), &project); err != nil {
		return nil, err
	}
	err := readPulumiFile(filepath.Join(dir, project.StackConfigDir, "Pulumi."+stack), &stackFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	w := &workCopy{projectName: project.Name, stackName: stack}
	w.projectConfig, w.stackConfig = w.kept(project.Config), w.kept(stackFile.Config)
	return w, nil
}

// takeProperties gives the built-in program the settings of a Pulumi YAML program's Platform.
func (w *workCopy) takeProperties(dir string) error {
	stack, _ := project.Load(dir, w.stackName) // The program reports problems with the settings.
	if stack == nil || !stack.UsesPlugin() {
		return nil
	}
	if len(stack.Placeholders) > 0 {
		return errors.New("the Platform takes outputs of the program's other resources, which the sandbox does not make; write those values out to try it here")
	}
	values := object{}
	for key, text := range stack.Config.Values {
		values[key] = text
	}
	w.projectConfig, w.stackConfig = object{}, w.kept(values)
	return nil
}

func readPulumiFile(stem string, into any) error {
	for _, extension := range []string{".yaml", ".yml", ".json"} {
		text, err := os.ReadFile(stem + extension)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = yaml.Unmarshal(text, into)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", stem+extension, err)
		}
		return nil
	}
	return fmt.Errorf("%s.yaml: %w", stem, fs.ErrNotExist)
}

// kept returns a config section by full keys, without the providers' settings that could lead out of the sandbox.
func (w *workCopy) kept(section any) object {
	config := object{}
	for key, value := range asObject(section) {
		key = w.fullKey(key)
		provider := strings.HasPrefix(key, "aws:") || strings.HasPrefix(key, "kubernetes:")
		if !provider || slices.Contains(keptProviderKeys, key) {
			config[key] = value
		}
	}
	return config
}

// asObject returns a map, also one written as JSON text. For anything else it returns a new map.
func asObject(value any) object {
	converted := object{}
	switch value := value.(type) {
	case object:
		return value
	case map[any]any:
		for key, element := range value {
			converted[fmt.Sprint(key)] = element
		}
	case map[string]string:
		for key, element := range value {
			converted[key] = element
		}
	case string:
		if json.Unmarshal([]byte(value), &converted) != nil || converted == nil {
			return object{}
		}
	}
	return converted
}

// set writes one value to the stack's config. path is as for `pulumi config set --path`, without list indexes.
func (w *workCopy) set(path string, value any) error {
	steps, err := resource.ParsePropertyPath(path)
	if err != nil || len(steps) == 0 || slices.ContainsFunc(steps, func(step any) bool { _, name := step.(string); return !name }) {
		return fmt.Errorf("%q is not a path of names, such as cluster.version", path)
	}
	key, parent := w.fullKey(steps[0].(string)), w.stackConfig
	// Pulumi would let a new key of the stack's hide the whole of the project's.
	parent[key] = w.value(key)
	for _, step := range steps[1:] {
		child := maps.Clone(asObject(parent[key]))
		parent[key], parent, key = child, child, step.(string)
	}
	parent[key] = value
	return nil
}

func (w *workCopy) fullKey(key string) string {
	if strings.Contains(key, ":") {
		return strings.Replace(key, ":config:", ":", 1) // Pulumi still reads aws:config:profile as aws:profile.
	}
	return w.projectName + ":" + key
}

// keys returns the full keys of both files.
func (w *workCopy) keys() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(w.projectConfig)), maps.Keys(w.stackConfig))
}

// value returns what the stack, or else the project, gives a full key.
func (w *workCopy) value(key string) any {
	if value, ok := w.stackConfig[key]; ok {
		return value
	}
	declared := w.projectConfig[key]
	if declaration, ok := declared.(object); ok {
		if value, ok := declaration["value"]; ok {
			return value
		}
		return declaration["default"]
	}
	return declared
}

// write writes the two files to dir. standIns holds, by full key, values that may take the place of encrypted ones.
func (w *workCopy) write(ctx context.Context, dir string, standIns map[string]string) error {
	salt, err := encryptionSalt(ctx)
	if err != nil {
		return err
	}
	stackConfig, err := encryptSecrets(ctx, w.stackConfig, standIns)
	if err != nil {
		return err
	}
	projectFile := object{"name": w.projectName, "runtime": "go", "config": w.projectConfig}
	maps.Copy(projectFile, w.program)
	for name, content := range map[string]object{
		"Pulumi.yaml":                     projectFile,
		"Pulumi." + w.stackName + ".yaml": {"encryptionsalt": salt, "config": stackConfig},
	} {
		text, err := yaml.Marshal(content)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			return err
		}
	}
	return nil
}
