package templates

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/templatefunc"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

var (
	// free functions look at no more than the top of their arguments.
	free = strings.Fields("include list tuple get set unset hasKey dig default empty coalesce ternary all any required " +
		"kindIs kindOf typeIs typeIsLike typeOf first mustFirst last mustLast")
	// shallow ones copy a list or a map, and look into none of its items.
	shallow = strings.Fields("append mustAppend push mustPush prepend mustPrepend concat rest mustRest initial mustInitial reverse mustReverse " +
		"compact mustCompact slice mustSlice chunk mustChunk keys values pick omit pluck")
	// slow ones take far longer for each byte.
	slow = regexp.MustCompile(`Yaml|Toml|Json|[dD]eepCopy|[rR]egex|semver|case$`)
)

// estimate gives the bytes that a function makes, or its work, where that can be far more than its arguments.
func estimate(family string, a []any) float64 {
	switch family {
	case "uniq":
		return templatefunc.Length(a[0]) * templatefunc.Length(a[0])
	case "randalpha", "randalphanum", "randascii", "randnumeric", "randbytes":
		return valueLimit.ResultSize("until", a)
	case "derivepassword":
		return maxValue / 2
	case "fromyaml", "fromyamlarray":
		if yamldoc.CheckAliases([]byte(a[0].(string))) != nil {
			return math.Inf(1)
		}
	}
	return valueLimit.ResultSize(family, a)
}

// limit returns a function that refuses, before it starts, a call that would pass a limit.
func (m *executor) limit(name string, function any) any {
	if slices.Contains(free, name) {
		return function
	}
	isShallow, family, rate := slices.Contains(shallow, name), templatefunc.Family(name), 1
	if slow.MatchString(name) {
		rate = 8
	}
	check := func(arguments ...any) {
		bytes := 0
		for i, argument := range arguments {
			switch {
			case i%2 == 1 && (name == "dict" || name == "tpl"): // Passed on as it is.
			case isShallow:
				bytes += templatefunc.Item * int(templatefunc.Length(argument))
			default:
				bytes = m.addSize(bytes, argument)
			}
		}
		made := estimate(family, arguments)
		if float64(bytes)+made > maxValue {
			m.must(errValue)
		}
		m.must(m.spend(step + bytes*rate + int(made)))
	}
	// The commonest shapes are spared a second call by reflection.
	switch f := function.(type) {
	case func(string) string:
		return func(a string) string { check(a); return f(a) }
	case func(any) string:
		return func(a any) string { check(a); return f(a) }
	case func(int, string) string:
		return func(a int, b string) string { check(a, b); return f(a, b) }
	case func(string, string) string:
		return func(a, b string) string { check(a, b); return f(a, b) }
	case func(string, string) bool:
		return func(a, b string) bool { check(a, b); return f(a, b) }
	case func(string, string, string) string:
		return func(a, b, c string) string { check(a, b, c); return f(a, b, c) }
	case func(...any) string:
		return func(a ...any) string { check(a...); return f(a...) }
	case func(...any) map[string]any:
		return func(a ...any) map[string]any { check(a...); return f(a...) }
	case func(string, ...any) string:
		return func(a string, b ...any) string { check(append([]any{a}, b...)...); return f(a, b...) }
	}
	f := reflect.ValueOf(function)
	return reflect.MakeFunc(f.Type(), func(in []reflect.Value) []reflect.Value {
		if check(templatefunc.Arguments(f.Type(), in)...); f.Type().IsVariadic() {
			return f.CallSlice(in)
		}
		return f.Call(in)
	}).Interface()
}
