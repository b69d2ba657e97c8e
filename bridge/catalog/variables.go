package catalog

import (
	"fmt"
	"regexp"
	"slices"
)

// variablePattern matches our variables. IAM's own, such as ${aws:PrincipalTag/team}, have a colon and pass through.
var variablePattern = regexp.MustCompile(`\$\{([\w.-]+)\}`)

// maxVariables is for one text, which each list among them multiplies.
const maxVariables = 16

// factVariables are the variables that are not options.
var factVariables = []string{"partition", "region", "account", "cluster", "nodeRoleName"}

func (f Facts) variables() values {
	return values{"partition": {f.Partition}, "region": {f.Region}, "account": {f.AccountID}, "cluster": {f.ClusterName}}
}

// variables returns the facts, and every option with its value or default. One that has neither holds no values.
func (e Enabled) variables(facts Facts) (values, error) {
	variables := facts.variables()
	for name, value := range e.options() {
		if _, given := e.given[name]; !given {
			var err error
			if value, err = facts.variables().expand(value); err != nil {
				return nil, fmt.Errorf("add-on %s: the default of %s: %w", e.Addon.Name, name, err)
			}
		}
		variables[name] = value
	}
	created := facts.Created[e.Addon.Name]
	if e.Addon.AWS.Queue != nil {
		variables["queueName"] = []string{created.QueueName}
	}
	if e.Addon.AWS.LogGroup != nil {
		variables["logGroupName"] = []string{created.LogGroupName}
	}
	if e.Addon.AWS.NodeRole != nil {
		variables["nodeRoleName"] = []string{created.NodeRoleName}
	}
	return variables, nil
}

// expand returns each text once for every value of its variables, and so not at all if one of them holds none.
// Values are never expanded again: users' text stays text.
func (v values) expand(texts []string) ([]string, error) {
	var out []string
	size := 0
	for _, text := range texts {
		if len(variablePattern.FindAllStringIndex(text, maxVariables+1)) > maxVariables {
			return nil, fmt.Errorf("a text has more than %d variables; use fewer", maxVariables)
		}
		at := variablePattern.FindStringSubmatchIndex(text)
		if at == nil {
			out = append(out, text)
			continue
		}
		name := text[at[2]:at[3]]
		choices, known := v[name]
		if !known {
			return nil, fmt.Errorf("no such variable as ${%s}", name)
		}
		if slices.Contains(choices, "") {
			return nil, fmt.Errorf("there is no value for ${%s}", name)
		}
		tails, err := v.expand([]string{text[at[1]:]})
		if err != nil {
			return nil, err
		}
		for _, choice := range choices {
			for _, tail := range tails {
				out = append(out, text[:at[0]]+choice+tail)
				if size += len(out[len(out)-1]); size > maxFileSize {
					return nil, fmt.Errorf("with each value of ${%s} written out, it comes to more than 1 MiB; list fewer", name)
				}
			}
		}
	}
	return out, nil
}

func variablesIn(text string) []string {
	var names []string
	for _, match := range variablePattern.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}
