package flux

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

const substituteSwitch = kustomizeGroup + "/substitute"

var (
	// wholeValue finds a variable that is all of a scalar, in an object or in the YAML that a ConfigMap holds. One with a
	// default is left out: ${replicas:=2} is meant to be a number.
	wholeValue = regexp.MustCompile(`(?m)(?::|^ *-) \$\{(\w+)\}$`)
	// plainVariable leaves out one with a default too, which a shell script may well mean for itself.
	plainVariable = regexp.MustCompile(`(\$+)\{(\w+)\}`)
)

func plainVariables(text string) (names []string) {
	for _, match := range plainVariable.FindAllStringSubmatch(text, -1) {
		if match[1] == "$" {
			names = append(names, match[2])
		}
	}
	return names
}

// substitute does as kustomize-controller does: on the text that Kustomize prints, which is then parsed again.
func (p *pass) substitute(u *unit, in item, v *variables) (Object, error) {
	if in.yaml == "" || in.GetLabels()[substituteSwitch] == "disabled" || in.GetAnnotations()[substituteSwitch] == "disabled" {
		return in.Object, nil
	}
	noted := map[string]bool{}
	note := func(uses *[]Use, name, value string) {
		if !noted[name] {
			*uses, noted[name] = append(*uses, Use{name, value, in.GetKind() + "/" + in.GetName(), in.File}), true
		}
	}
	if v == nil {
		// A Kustomization's patches are substituted with its own variables.
		if in.group() != kustomizeGroup {
			for _, name := range plainVariables(in.yaml) {
				note(&u.unsubstituted, name, "")
			}
		}
		return in.Object, nil
	}
	for _, match := range wholeValue.FindAllStringSubmatch(in.yaml, -1) {
		if value, ok := p.published[match[1]]; ok && value == v.values[match[1]] && changesType(value) {
			note(&u.retyped, match[1], value)
		}
	}
	text, err := evaluate(in.yaml, func(name string, required bool) (string, bool) {
		if value, ok := v.values[name]; ok {
			return value, true
		}
		why := v.whyUnknown(name)
		if why != "" && !noted[name] {
			u.unknown[why], noted[name] = append(u.unknown[why], name), true
		}
		// Of an object that is not in Git, a default is the best guess.
		if _, isSet := v.encrypted[name]; isSet || why != "" && required {
			return p.placeholder(name), true
		}
		if required {
			note(&u.undefined, name, "")
		}
		return "", required
	})
	if err != nil {
		return in.Object, err
	}
	if text != in.yaml {
		if err = yamldoc.CheckAliases([]byte(text)); err == nil {
			in.Unstructured, err = parse([]byte(text))
		}
	}
	if err != nil {
		return in.Object, errors.New("the result is no longer an object in YAML: " + yamldoc.Fault(err))
	}
	return in.Object, nil
}

// evaluate is strict. It asks again, with required, for a variable that it cannot do without, and so finds them all.
func evaluate(text string, lookup func(name string, required bool) (string, bool)) (string, error) {
	template, err := envsubst.Parse(text)
	if err != nil {
		return "", errors.New(err.Error() + "; if a ${...} in it is not for Flux, write $${...}, or annotate the object with " + substituteSwitch + ": disabled")
	}
	required := map[string]bool{}
	// Each that is found here saves a round.
	for _, name := range plainVariables(text) {
		required[name] = true
	}
	for {
		var last string
		known, size := true, len(text)
		result, err := template.Execute(func(name string) (value string, _ bool) {
			last = name
			if value, known = lookup(name, required[name]); size+len(value) > yamldoc.MaxSize {
				size, value = yamldoc.MaxSize+1, ""
			}
			size += len(value)
			return strings.ReplaceAll(value, "\n", ""), known
		})
		switch {
		case size > yamldoc.MaxSize:
			return "", fmt.Errorf("the result %w", yamldoc.ErrTooLarge)
		case err == nil || known:
			return result, err
		}
		// It stopped at the variable that it last asked for.
		required[last] = true
	}
}

// causeOfFailure says whether Flux would fail to substitute in an item too. It may not, with the real values.
func (v *variables) causeOfFailure(in item) model.Cause {
	if _, err := envsubst.Parse(in.yaml); err == nil && len(v.encrypted)+len(v.notInGit) > 0 {
		return model.Offline
	}
	return model.Fails
}

// changesType lets lists and maps through, which are published in order to be pasted.
func changesType(value string) bool {
	var parsed any
	if yamldoc.CheckAliases([]byte(value)) != nil || yaml.Unmarshal([]byte(value), &parsed) != nil {
		return false
	}
	switch parsed.(type) {
	case string, []any, map[string]any:
		return false
	}
	return true
}

// These find, in Flux's own installation, a kustomize-controller that takes an undefined variable as empty.
var (
	strictGate    = regexp.MustCompile(`StrictPostBuildSubstitutions=(true|false)`)
	oldController = regexp.MustCompile(`/kustomize-controller:v(0|1\.[0-8])\.`)
)

// noteStrictness reads what an object says of how Flux substitutes. From Flux 2.9 on, it is strict by default.
func (e *Engine) noteStrictness(o Object) {
	if kind := o.GetKind(); !e.FromSecret || kind != "Deployment" && kind != "FluxInstance" && kind != model.HelmRelease ||
		o.GetName() != "kustomize-controller" && !strings.Contains(o.GetName(), "flux") {
		return
	}
	text := toJSON(o.Object)
	if match := strictGate.FindStringSubmatch(text); match != nil {
		e.strictGate = match[1]
	}
	e.oldController = e.oldController || oldController.MatchString(text)
}

// isLenient reports whether the cluster's Flux is known to take an undefined variable as empty.
func (e *Engine) isLenient() bool {
	return e.strictGate == "false" || e.strictGate == "" && e.oldController
}
