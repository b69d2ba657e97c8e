package stackconfig

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// The keys that belong to layering, not to a spec.
const (
	defaultsKey     = "defaults"
	environmentsKey = "environments"
	environmentKey  = "environment"
	regionsKey      = "regions"
)

// The keys from which variables are made.
const (
	regionKey  = "aws:region"
	accountKey = "accountId"
)

// Limits on each key of the config, wherever it was set.
const (
	maxBytes = 1 << 20
	maxDepth = 64
)

// BuiltIn is the layer of a value that no one set.
const BuiltIn = "built-in"

// Result is what Decode learned beside the settings.
type Result struct {
	// Environment is the stack's.
	Environment string
	// Variables has the value of each, such as ${stack.name}. ${stack.account} is there if accountId is set, or a setting uses it.
	Variables map[string]string
	// Templates has, by path, the settings that hold a variable, as they were written.
	Templates map[string]any

	problems   bridge.Problems
	layers     map[string]string
	stackLayer string
	// otherLayers are those of other environments and regions.
	otherLayers []string
}

func specType(spec any) reflect.Type {
	t := reflect.TypeOf(spec)
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func topKeys(t reflect.Type) []string {
	keys := []string{defaultsKey, environmentsKey, regionsKey, environmentKey}
	for _, f := range fields.Of(t) {
		keys = append(keys, f.Key)
	}
	return keys
}

// Decode layers c into spec and fills in its defaults. A setting that cannot be read is left out, so that the
// caller can validate the rest; Result.Problems then gives all that is wrong at once.
func Decode[S any](c Config, spec *S) Result {
	t := specType(spec)
	r := Result{layers: map[string]string{}, stackLayer: "Pulumi." + c.Stack + ".yaml", Variables: map[string]string{}, Templates: map[string]any{}}
	own := r.ownKeys(c, t)
	rawDefaults, rawEnvironments := own[defaultsKey], own[environmentsKey]
	delete(own, defaultsKey)
	delete(own, environmentsKey)
	var rawRegions any
	if !slices.ContainsFunc(fields.Of(t), func(f fields.Field) bool { return f.Key == regionsKey }) {
		rawRegions = own[regionsKey]
		delete(own, regionsKey)
	}

	defaults := r.readLayer(layer{defaultsKey, 0}, t, rawDefaults)
	stack := r.readLayer(layer{r.stackLayer, stackRank}, t, own)
	v := r.newVariables(c)
	r.Environment = v.setFrom(environmentVariable, environmentKey, merge(defaults, stack).field(environmentKey), c.Stack)
	merged := merge(merge(merge(defaults, r.environmentLayer(t, rawEnvironments)), r.regionLayer(t, rawRegions, c.Values[regionKey])), stack)
	merged.dropReplaced()
	v.setAccount(merged.field(accountKey), c.Account)
	v.setFrom(clusterVariable, "cluster.name", merged.field("cluster").field("name"), c.Stack)
	v.fill("", merged)
	merged.record("", r.layers)

	// Every value has been fitted to its type, so this fails only for a type that JSON cannot hold.
	encoded, err := json.Marshal(merged.plain())
	if err == nil {
		err = json.Unmarshal(encoded, spec)
	}
	if err != nil {
		r.problems.Addf("", "the settings do not fit %s: %v", t, err)
	}
	*spec = fields.Default(*spec)
	return r
}

// ownKeys returns the values in the project's namespace, without the secret ones that should not be.
func (r *Result) ownKeys(c Config, t reflect.Type) map[string]any {
	var secretKeys []string
	for _, f := range fields.Of(t) {
		if f.Secret {
			secretKeys = append(secretKeys, f.Key)
		}
	}
	own := map[string]any{}
	for _, full := range slices.Sorted(maps.Keys(c.Values)) {
		namespace, key, _ := strings.Cut(full, ":")
		switch value := c.Values[full]; {
		case namespace != c.Project:
			if misspelt(namespace, c.Project) && slices.Contains(topKeys(t), key) {
				r.problems.Addf(full, "is not in this project's namespace, so nothing reads it; did you mean %s:%s?", c.Project, key)
			}
		case slices.Contains(c.Secret, full) && !slices.Contains(secretKeys, key):
			r.problems.Addf(key, "holds a secret, but Pulumi marks whole keys and this one is used in the open; "+
				"set it without --secret, and keep credentials under %s", cmp.Or(strings.Join(secretKeys, ", "), "a key of their own"))
		case len(value) > maxBytes:
			r.problems.Addf(key, "has %d bytes, and the limit is 1 MiB; move large values to the GitOps repository", len(value))
		case value == "" || value == "null":
			own[key] = nil
		default:
			own[key] = value
		}
	}
	return own
}

// misspelt reports a namespace that was probably meant as the project's: nearly its name, or the name that the
// documentation uses.
func misspelt(namespace, project string) bool {
	_, near := spelling.Nearest(namespace, []string{project})
	return namespace == "gitops-bridge" || namespace != "aws" && len(project) > 5 && near
}

// namedLayers reads every entry of a key, so that a fault in one is found from any stack. It returns the chosen one, if
// that is there, and the names of all.
func (r *Result) namedLayers(t reflect.Type, key string, rank int, raw any, chosen string) (found *node, names []string) {
	entries, ok := asMap(raw)
	if _, unknown := asUnknown(raw); unknown {
		r.problems.Addf(key, outputs.MustBeKnown)
	} else if !ok && raw != nil {
		r.problems.Addf(key, "must be a map from each %s's name to its settings", strings.TrimSuffix(key, "s"))
	}
	names = slices.Sorted(maps.Keys(entries))
	for _, name := range names {
		if n := r.readLayer(layer{key + "." + name, rank}, t, entries[name]); name == chosen {
			found = n
		} else {
			r.otherLayers = append(r.otherLayers, n.layer.name)
		}
	}
	return found, names
}

func (r *Result) environmentLayer(t reflect.Type, raw any) *node {
	chosen, names := r.namedLayers(t, environmentsKey, environmentRank, raw, r.Environment)
	if len(names) > 0 && chosen == nil {
		r.problems.Addf(environmentKey, "%q is not among environments (%s); set environment to one of them, or add it there",
			r.Environment, strings.Join(names, ", "))
	}
	return chosen
}

// A stack's region need not have a layer, so only its form can give a misspelt one away.
var regionName = regexp.MustCompile(`^[a-z]{2}(-gov|-iso[a-z]?|sc-[a-z]{2})?-(central|east|west|(north|south)(east|west)?)-[1-9]\d?$`)

func (r *Result) regionLayer(t reflect.Type, raw any, region string) *node {
	chosen, names := r.namedLayers(t, regionsKey, regionRank, raw, region)
	for _, name := range names {
		if name != region && !regionName.MatchString(name) {
			r.problems = append(r.problems, bridge.Problem{Path: regionsKey + "." + name, Layer: regionsKey + "." + name,
				Message: "is not an AWS region, so no stack would take it; write it as aws:region has it, such as eu-west-1"})
		}
	}
	return chosen
}

func (r *Result) readLayer(l layer, t reflect.Type, raw any) *node {
	n := &node{layer: l, fields: map[string]*node{}}
	if raw != nil {
		n = cmp.Or(reader{layer: l, problems: &r.problems}.top(t, raw), n)
	}
	n.checkVariables("", &r.problems)
	return n
}
