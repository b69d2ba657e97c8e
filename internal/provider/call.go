package provider

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

// A Component is one resource of the package.
type Component struct {
	// Name ends its type token.
	Name string
	// Inputs is a struct with the tags of a Spec. The fields of Outputs that have the tag pulumi are its outputs.
	Inputs, Outputs reflect.Type

	build func(*call) (pulumi.Resource, error)
}

// Token returns the type token of the component called name.
func Token(name string) string { return Package + ":index:" + name }

// define makes a Component whose inputs are decoded into an I.
func define[I any, R pulumi.Resource](name string, build func(*call, I) (R, error)) Component {
	return Component{name, reflect.TypeFor[I](), reflect.TypeFor[R]().Elem(), func(c *call) (pulumi.Resource, error) {
		in, err := decode[I](c, c.inputs.values)
		if err != nil {
			return nil, err
		}
		return build(c, in)
	}}
}

// A call is one request to construct a component.
type call struct {
	ctx  *pulumi.Context
	name string
	opts pulumi.ResourceOption
	// config is the stack's, by full key.
	config map[string]string
	built  *sync.Map
	inputs inputs
}

func (c *call) construct(token string, properties resource.PropertyMap) (pulumi.Resource, error) {
	i := slices.IndexFunc(Components, func(component Component) bool { return Token(component.Name) == token })
	if i < 0 {
		return nil, fmt.Errorf("this version of the plugin has no %s; use the one that the program was written for", token)
	}
	var err error
	if c.inputs, err = readInputs(properties); err != nil {
		return nil, err
	}
	component, err := Components[i].build(c)
	if err != nil {
		return nil, err
	}
	urn, err := internals.UnsafeAwaitOutput(c.ctx.Context(), component.URN())
	c.built.Store(fmt.Sprint(urn.Value), component)
	return component, err
}

// asConfig returns some of the inputs as the stack's own keys.
func (c *call) asConfig(values map[string]string) stackconfig.Config {
	config := stackconfig.Config{Project: c.ctx.Project(), Stack: c.ctx.Stack(), Dir: stackconfig.Dir(c.ctx), Values: map[string]string{}}
	for key, value := range values {
		full := config.Project + ":" + key
		if config.Values[full] = value; c.inputs.secretAt[key] != "" {
			config.Secret = append(config.Secret, full)
		}
	}
	return config
}

func decode[I any](c *call, values map[string]string) (I, error) {
	var in I
	problems := stackconfig.Decode(c.asConfig(values), &in).Problems(nil)
	return in, c.inputs.reword(problems, c.ctx.Stack(), reflect.TypeFor[I]()).Err()
}

// referenced returns the component that the input key refers to, or nil if that is not set.
func referenced[R pulumi.Resource](c *call, key, urn string) (R, error) {
	found, _ := c.built.Load(urn)
	component, ok := found.(R)
	if !ok && urn != "" {
		return component, fmt.Errorf("%s: %s is not of the right type, or comes from another instance of the plugin; "+
			"pass the resource itself, and give both the same version and provider", key, urn)
	}
	return component, nil
}
