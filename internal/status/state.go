package status

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"strings"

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
	URN, ID, Type, Parent, Provider string
	// Delete marks what has been replaced, and External what was only read.
	Delete, External bool
	Inputs, Outputs  json.RawMessage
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
	// dataIsOwn is set if Data comes from the component, where no refresh can have changed it.
	dataIsOwn bool
}

func (p published) isClusterSecret() bool {
	return p.kind == secret && p.Metadata.Labels[bridge.SecretTypeLabel] == "cluster"
}

const (
	secret       = "Secret"
	configMap    = "ConfigMap"
	ownComponent = "gitops-bridge:index:"
)

// readState returns the Secrets and ConfigMaps of the bridge's components.
func readState(text []byte) ([]published, error) {
	var state struct {
		Deployment struct{ Resources []resource }
	}
	if err := decodeOpen(text, &state); err != nil {
		return nil, err
	}
	byURN, kubeconfigs := map[string]resource{}, map[string]string{}
	for _, r := range state.Deployment.Resources {
		byURN[r.URN] = r
		var provider struct{ Kubeconfig string }
		if r.Type == "pulumi:providers:kubernetes" && json.Unmarshal(r.Inputs, &provider) == nil {
			kubeconfigs[r.URN+"::"+r.ID] = provider.Kubeconfig
		}
	}
	var all []published
	for _, r := range state.Deployment.Resources {
		kind, shared := strings.CutSuffix(strings.TrimPrefix(r.Type, "kubernetes:core/v1:"), "Patch")
		parent := byURN[r.Parent]
		if kind != secret && kind != configMap || r.Delete || r.External || !strings.HasPrefix(parent.Type, ownComponent) {
			continue
		}
		p := published{kind: kind, shared: shared, kubeconfig: kubeconfigs[r.Provider]}
		if json.Unmarshal(r.Inputs, &p.contents) != nil || p.kubeconfig == "" {
			return nil, fmt.Errorf("the state does not say what was written to %s, or where; run `pulumi up`", r.URN)
		}
		if kind == secret {
			p.decodeData()
		}
		p.undoRefresh(parent)
		all = append(all, p)
	}
	return all, nil
}

// undoRefresh takes what it can from the component's outputs, since `pulumi refresh` copies live values,
// drifted or not, over an object's inputs.
func (p *published) undoRefresh(parent resource) {
	var outputs struct{ Labels, Annotations, Data map[string]string }
	if json.Unmarshal(parent.Outputs, &outputs) != nil {
		return
	}
	switch {
	case parent.Type == ownComponent+"ClusterSecret" && p.kind == secret && outputs.Labels != nil:
		p.Metadata.Labels, p.Metadata.Annotations = outputs.Labels, outputs.Annotations
	case parent.Type == ownComponent+"Metadata" && outputs.Data != nil:
		p.Data, p.dataIsOwn = outputs.Data, true
	}
}

// decodeOpen decodes exported state with each secret in the place of its envelope. No error quotes the text.
func decodeOpen(text []byte, into any) error {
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
