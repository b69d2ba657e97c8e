package stackconfig

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/configvalue"
)

var (
	// YAML reads an unquoted 1.30 as 1.3, so one decimal may have been two. With more, a lost zero is unlikely.
	exactNumber = regexp.MustCompile(`^-?\d{1,18}(\.\d\d+)?$`)
	// What Pulumi makes of an unquoted date or time.
	timestamp = regexp.MustCompile(`^(\d{4}-\d\d-\d\d) \d\d:\d\d:\d\d(\.\d+)? [+-]\d{4} \S+$`)

	separators = strings.NewReplacer("-", "", "_", "")
)

func (r reader) scalar(path string, kind reflect.Kind, enum []string, raw any) *node {
	text, isScalar := asText(raw)
	switch kind {
	case reflect.String:
		if !isScalar {
			return r.problemf(path, "is %s; write it as text, in quotes if it starts with { or [", r.describe(raw))
		}
		return r.text(path, enum, text, raw)
	case reflect.Bool:
		if value, ok := asBool(raw); ok {
			return r.leaf(value)
		}
		return r.problemf(path, "is %s; write true or false", r.describe(raw))
	case reflect.Float32, reflect.Float64:
		if _, err := strconv.ParseFloat(text, 64); err == nil && json.Valid([]byte(text)) {
			return r.leaf(json.Number(text))
		}
		return r.problemf(path, "is %s; write a number", r.describe(raw))
	default:
		if value, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			return r.leaf(value)
		}
		return r.problemf(path, "is %s; write a whole number", r.describe(raw))
	}
}

func (r reader) text(path string, enum []string, text string, raw any) *node {
	if _, number := raw.(json.Number); number && !exactNumber.MatchString(text) {
		if r.secret || strings.ContainsAny(text, "eE") || !strings.Contains(text, ".") {
			return r.problemf(path, "was read as a number, which loses digits; quote it")
		}
		return r.problemf(path, `was read as the number %s, so it may have been %[1]s0; quote it: "%[1]s0" or "%[1]s"`, text)
	}
	if m := timestamp.FindStringSubmatch(text); m != nil && !r.secret {
		return r.problemf(path, `was read as a time, which loses how it was written; quote it, such as "%s"`, m[1])
	}
	for _, choice := range enum {
		if strings.EqualFold(separators.Replace(text), separators.Replace(choice)) {
			return r.leaf(choice)
		}
	}
	return r.leaf(text)
}

func asText(raw any) (string, bool) {
	switch raw.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(raw), true
	}
	return "", false
}

func asBool(raw any) (value, ok bool) {
	text, _ := asText(raw)
	return configvalue.Bool(strings.TrimSpace(text))
}

func asMap(raw any) (map[string]any, bool) {
	entries, ok := configvalue.Parsed(raw).(map[string]any)
	return entries, ok
}

// jsonFault explains why text that was meant as JSON is not.
func jsonFault(raw any) string {
	if text, _ := raw.(string); configvalue.LooksLikeJSON(text) && !json.Valid([]byte(text)) {
		return " (it starts like JSON, but is not valid JSON)"
	}
	return ""
}

func (r reader) describe(raw any) string {
	const longest = 60
	switch value := configvalue.Parsed(raw).(type) {
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	default:
		if text := fmt.Sprint(value); !r.secret && len(text) <= longest {
			return strconv.Quote(text)
		}
		return "a single value"
	}
}
