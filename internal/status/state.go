package status

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// Export returns the state of a stack of the project in dir, with its secrets in the open.
func Export(ctx context.Context, dir, stack string) ([]byte, error) {
	// The Automation API would put the standard output, secrets and all, into its error.
	command := exec.CommandContext(ctx, "pulumi", "stack", "export", "--show-secrets", "--non-interactive", "--cwd="+dir, "--stack="+stack)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	state, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("status reads the stack's state with pulumi, which is not on PATH; install it, or for the sandbox run `eval \"$(gitops-bridge sandbox env)\"`")
	} else if err != nil {
		return nil, fmt.Errorf("the state of stack %s cannot be read (%w): %s", stack, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return state, nil
}

type resource struct {
	URN, Parent              urn.URN
	ID, Type, Name, Provider string
	// Delete marks what has been replaced, and External what was only read.
	Delete, External bool
	Inputs, Outputs  json.RawMessage
}

// isOurs reports whether one of the bridge's components declared r.
func (r resource) isOurs() bool {
	return r.Parent.IsValid() && strings.HasPrefix(string(r.Parent.Type()), ownComponent)
}

// contents are the parts of a Secret or ConfigMap that are compared.
type contents struct {
	Metadata struct {
		Name, Namespace     string
		Labels, Annotations map[string]string
	}
	Data, StringData map[string]string
}

// decodeData puts a Secret's data in the open, in one place.
func (c *contents) decodeData() {
	data := map[string]string{}
	for key, value := range c.Data {
		decoded, _ := base64.StdEncoding.DecodeString(value) // The API server has accepted it.
		data[key] = string(decoded)
	}
	maps.Copy(data, c.StringData)
	c.Data = data
}

// published is an object as the stack wrote it.
type published struct {
	contents
	kind, kubeconfig string
	// shared is set for a patch, as of an adopted Secret.
	shared bool
	// sent are the object's inputs in the state. They have what a caller's transforms did, which the component's record
	// lacks, but a refresh also copies other people's edits into them.
	sent contents
}

func (p published) isClusterSecret() bool {
	return p.kind == secret && p.Metadata.Labels[bridge.SecretTypeLabel] == "cluster"
}

const (
	secret       = "Secret"
	configMap    = "ConfigMap"
	ownComponent = "gitops-bridge:index:"
)

// readPublished returns the Secrets and ConfigMaps of the bridge's components.
func readPublished(resources []resource) ([]published, error) {
	kubeconfigs := map[string]string{}
	// What a component recorded goes over its children's inputs, which a refresh may have changed. Those still tell
	// what a caller's transforms added.
	var children, recorded []resource
	for _, r := range resources {
		var provider struct{ Kubeconfig string }
		var component struct{ Written []resource }
		switch {
		case r.Delete || r.External:
		case r.Type == "pulumi:providers:kubernetes" && json.Unmarshal(r.Inputs, &provider) == nil:
			kubeconfigs[string(r.URN)], kubeconfigs[string(r.URN)+"::"+r.ID] = provider.Kubeconfig, provider.Kubeconfig
		case strings.HasPrefix(r.Type, ownComponent) && json.Unmarshal(r.Outputs, &component) == nil:
			for _, w := range component.Written {
				w.Parent = r.URN
				recorded = append(recorded, w)
			}
		case r.URN.IsValid() && r.isOurs():
			r.Name = r.URN.Name()
			children = append(children, r)
		}
	}
	var all []published
	indexes := map[[3]string]int{}
	for i, r := range append(children, recorded...) {
		kind, shared := strings.CutSuffix(strings.TrimPrefix(r.Type, "kubernetes:core/v1:"), "Patch")
		if kind != secret && kind != configMap {
			continue
		}
		key := [3]string{string(r.Parent), kind, r.Name}
		if _, seen := indexes[key]; !seen {
			indexes[key], all = len(all), append(all, published{kind: kind, shared: shared, kubeconfig: kubeconfigs[r.Provider]})
		}
		p := &all[indexes[key]]
		if json.Unmarshal(r.Inputs, &p.contents) != nil || i < len(children) && json.Unmarshal(r.Inputs, &p.sent) != nil || p.kubeconfig == "" {
			return nil, fmt.Errorf("the state does not say what was written to %s, or where; run `pulumi up`", r.Name)
		}
	}
	for i := range all {
		p := &all[i]
		// No refresh changes these.
		p.Metadata.Name, p.Metadata.Namespace = cmp.Or(p.sent.Metadata.Name, p.Metadata.Name), cmp.Or(p.sent.Metadata.Namespace, p.Metadata.Namespace)
		if p.kind == secret {
			p.decodeData()
			p.sent.decodeData()
		}
	}
	return all, nil
}

// decodeWithSecrets decodes exported state with each secret in the place of its envelope. No error quotes the text.
func decodeWithSecrets(text []byte, into any) error {
	var open func(any) any
	open = func(value any) any {
		switch value := value.(type) {
		case []any:
			for i, entry := range value {
				value[i] = open(entry)
			}
		case map[string]any:
			const signature = "4dabf18193072939515e22adb298388d"
			if plain, ok := value["plaintext"].(string); ok && value[signature] != nil {
				var inner any
				_ = json.Unmarshal([]byte(plain), &inner) // What is left empty is reported where it is needed.
				return open(inner)
			}
			for key, entry := range value {
				value[key] = open(entry)
			}
		}
		return value
	}
	var tree any
	if json.Unmarshal(text, &tree) == nil {
		if opened, err := json.Marshal(open(tree)); err == nil && json.Unmarshal(opened, into) == nil {
			return nil
		}
	}
	return errors.New("`pulumi stack export` did not print a stack's state")
}
