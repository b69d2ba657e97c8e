package check

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	action      = regexp.MustCompile(`\{\{.*?\}\}`)
	plainAction = regexp.MustCompile(`^\{\{-?\s*\.?([\w./-]+?)\s*-?\}\}$`)
	pathToken   = regexp.MustCompile(`(?:\{\{.*?\}\}|[^\s'"\[\],])+\.(?:ya?ml|json)\b`)
	commentLine = regexp.MustCompile(`(?m)^\s*#.*$`)
)

// choices turns the paths in a set's text into patterns, with each placeholder standing for what it could become.
type choices struct {
	fleet *Fleet
	known map[string]string
}

func (c *choices) inText(text string) (patterns []*regexp.Regexp) {
	for _, token := range pathToken.FindAllString(commentLine.ReplaceAllString(text, ""), -1) {
		if !strings.Contains(token, "/") {
			continue // It is in a chart's own folder.
		}
		pattern := "(^|/)"
		if strings.HasPrefix(token, "$") {
			_, token, _ = strings.Cut(token, "/")
			pattern = "^"
		}
		token = strings.TrimLeft(token, "./")
		literals := action.Split(token, -1)
		for i, placeholder := range append(action.FindAllString(token, -1), "") {
			// Argo CD cleans the path, so a slash after an empty or slash-ended value is harmless.
			literal := strings.ReplaceAll(regexp.QuoteMeta(literals[i]), `\*`, ".*")
			if i > 0 && strings.HasPrefix(literal, "/") {
				literal = "/?" + literal[1:]
			}
			pattern += literal + c.of(placeholder, text)
		}
		if compiled, err := regexp.Compile(pattern + "$"); err == nil {
			patterns = append(patterns, compiled)
		}
	}
	return patterns
}

// of returns the pattern of what a placeholder in a set's text could become.
func (c *choices) of(placeholder, text string) string {
	const anything = ".*"
	match := plainAction.FindStringSubmatch(placeholder)
	switch {
	case placeholder == "":
		return ""
	case match == nil:
		return anything
	case ourParameter.MatchString(match[1]) && !strings.HasPrefix(match[1], "values."):
		return c.published(match[1])
	case strings.HasPrefix(match[1], "path"):
		return anything
	}
	// A generator's value, or a field of a list's elements.
	key := match[1][strings.LastIndex(match[1], ".")+1:]
	var literals []string
	for _, given := range regexp.MustCompile(`\b`+regexp.QuoteMeta(key)+`['"]?: *['"]?([^\s'",}]+)`).FindAllStringSubmatch(text, -1) {
		if strings.Contains(given[1], "{") {
			return anything
		}
		literals = append(literals, regexp.QuoteMeta(given[1]))
	}
	if len(literals) == 0 {
		return anything
	}
	return "(" + strings.Join(literals, "|") + ")"
}

// published returns the pattern of a key's values on all clusters, or of any name if they are not all known.
func (c *choices) published(key string) string {
	if pattern, ok := c.known[key]; ok {
		return pattern
	}
	found := map[string]bool{}
	for _, cluster := range c.fleet.Clusters {
		value := cluster.Name
		if name, ok := strings.CutPrefix(key, "metadata.labels."); ok {
			value = cluster.Labels[name]
		} else if name, ok := strings.CutPrefix(key, "metadata.annotations."); ok {
			value = cluster.Annotations[name]
		}
		if found[regexp.QuoteMeta(value)] = true; cluster.Invalid || cluster.FromSecret || cluster.madeUp(value) {
			// Not for a folder, or environments/clusters/ would pass for a basepath and clusters/.
			found["[^/]*"] = !strings.HasSuffix(key, "path")
		}
	}
	maps.DeleteFunc(found, func(_ string, kept bool) bool { return !kept })
	c.known[key] = "(" + strings.Join(slices.Collect(maps.Keys(found)), "|") + ")"
	return c.known[key]
}
