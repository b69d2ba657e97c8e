package stackconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
)

// The variables, in the order in which they become known.
const (
	nameVariable        = "${stack.name}"
	regionVariable      = "${stack.region}"
	environmentVariable = "${stack.environment}"
	accountVariable     = "${stack.account}"
	clusterVariable     = "${stack.cluster}"
)

// maxVariable is above any legal name, and keeps the settings from growing with the square of their size.
const maxVariable = 128

var (
	variableNames = []string{nameVariable, regionVariable, environmentVariable, accountVariable, clusterVariable}
	// It also matches what was only meant as a variable, so that a slip is reported and not published.
	variablePattern = regexp.MustCompile(`\$?\$\{\s*(?i:stack)\.[^{}$]{0,40}\}?`)
)

func isEscaped(variable string) bool { return strings.HasPrefix(variable, "$$") }

// mapText returns a plain value with each text in it, keys included, replaced.
func mapText(value any, replace func(string) string) any {
	switch value := value.(type) {
	case string:
		return replace(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapText(item, replace)
		}
		return items
	case map[string]any:
		entries := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			entries[replace(key)] = mapText(value[key], replace)
		}
		return entries
	}
	return value
}

// checkVariables reports the variables of one layer that do not exist.
func (n *node) checkVariables(path string, problems *bridge.Problems) {
	if n.secret {
		return
	}
	check := func(path, text string) string {
		for _, found := range variablePattern.FindAllString(text, -1) {
			if !isEscaped(found) && !slices.Contains(variableNames, found) {
				*problems = append(*problems, bridge.Problem{Path: path, Layer: n.layer.name,
					Message: fmt.Sprintf("%s is not a variable; the variables are %s", found, strings.Join(variableNames, ", "))})
			}
		}
		return text
	}
	mapText(n.value, func(text string) string { return check(path, text) })
	for _, key := range slices.Sorted(maps.Keys(n.fields)) {
		at := fields.Join(path, key)
		check(at, key)
		n.fields[key].checkVariables(at, problems)
	}
}

// variables fills in those that are known so far.
type variables struct {
	result   *Result
	known    map[string]func() (string, error)
	reported map[bridge.Problem]bool
}

func (r *Result) newVariables(c Config) variables {
	v := variables{r, map[string]func() (string, error){}, map[bridge.Problem]bool{}}
	v.set(nameVariable, c.Stack)
	v.set(regionVariable, c.Values[regionKey])
	return v
}

func (v variables) set(name, value string) {
	v.known[name] = func() (string, error) { return value, nil } //nolint:unparam // The account's lookup can fail.
	v.result.Variables[name] = value
}

// setFrom gives a variable the text of a setting, or else fallback. It returns the value.
func (v variables) setFrom(name, path string, setting *node, fallback string) string {
	value := cmp.Or(v.peek(path, setting), fallback)
	v.set(name, value)
	return value
}

// setAccount leaves the credentials alone until a setting needs their account.
func (v variables) setAccount(setting *node, lookUp func() (string, error)) {
	if id := v.peek(accountKey, setting); id != "" {
		v.set(accountVariable, id)
		return
	}
	v.known[accountVariable] = sync.OnceValues(func() (id string, err error) {
		if lookUp == nil {
			return "", errors.New("set " + accountKey)
		}
		if id, err = lookUp(); err == nil {
			v.result.Variables[accountVariable] = id
		}
		return id, err
	})
}

// peek returns the text of a setting from which a variable is made.
func (v variables) peek(path string, setting *node) string {
	if setting == nil {
		return ""
	}
	text, _ := setting.value.(string)
	return v.text(path, setting.layer, text)
}

func (v variables) text(path string, l layer, text string) string {
	return variablePattern.ReplaceAllStringFunc(text, func(found string) string {
		if isEscaped(found) {
			return found[1:]
		}
		if !slices.Contains(variableNames, found) {
			return found // checkVariables has reported it.
		}
		value, err := "", errors.New("it is made from this setting; write the value out")
		if get := v.known[found]; get != nil {
			value, err = get()
		}
		if err == nil && len(value) <= maxVariable {
			return value
		} else if err == nil {
			err = fmt.Errorf("it has more than %d bytes; shorten the setting that it is made from", maxVariable)
		}
		problem := bridge.Problem{Path: path, Layer: l.name, Message: fmt.Sprintf("%s is not known here: %v", found, err)}
		if !v.reported[problem] {
			v.reported[problem], v.result.problems = true, append(v.result.problems, problem)
		}
		return found
	})
}

// fill changes merged settings in place.
func (v variables) fill(path string, n *node) {
	if n.secret {
		return
	}
	written, changed := n.value, false
	n.value = mapText(written, func(text string) string {
		filled := v.text(path, n.layer, text)
		changed = changed || filled != text
		return filled
	})
	if changed {
		v.result.Templates[path] = written
	}
	if n.fields == nil {
		return
	}
	filled := make(map[string]*node, len(n.fields))
	for _, key := range slices.Sorted(maps.Keys(n.fields)) {
		child := n.fields[key]
		key = v.text(fields.Join(path, key), child.layer, key)
		v.fill(fields.Join(path, key), child)
		// One layer may have written out a key that another makes from a variable.
		if other := filled[key]; other != nil && other.layer.rank > child.layer.rank {
			child = merge(child, other)
		} else if other != nil {
			child = merge(other, child)
		}
		filled[key] = child
	}
	n.fields = filled
}
