package expand

import (
	"errors"
	"reflect"
	"regexp"
	"regexp/syntax"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/templatefunc"
)

// withLimits returns a function of the same type that spends from the budget. It refuses by panicking, which
// text/template turns into an error.
func (e *Engine) withLimits(name string, function any) any {
	inner := reflect.ValueOf(function)
	call := inner.Call
	if inner.Type().IsVariadic() {
		call = inner.CallSlice
	}
	family := templatefunc.Family(name)
	return reflect.MakeFunc(inner.Type(), func(in []reflect.Value) []reflect.Value {
		arguments := templatefunc.Arguments(inner.Type(), in)
		must(e.Weigh(arguments))
		must(e.Spend(Step + int(min(estimateWork(family, arguments), 2*maxSteps*Step))))
		if valueLimit.ResultSize(family, arguments) > maxValueBytes {
			must(e.refuse(errValue))
		}
		switch family {
		case "merge", "mergeoverwrite":
			// Merging a map into one that it holds would never end.
			sources, err := deepCopy(in[1].Interface())
			must(err)
			in[1] = reflect.ValueOf(sources)
			fallthrough
		case "set":
			e.mutated = true
		}
		out := call(in)
		if err, _ := out[len(out)-1].Interface().(error); errors.Is(err, manifest.ErrLimit) {
			must(e.refuse(err))
		}
		must(e.Weigh(out[0].Interface()))
		return out
	}).Interface()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// estimateWork is the work of a function that is slower than a pass over its arguments. No count of calls can replace
// it: one call may run for hours, and cannot be interrupted.
func estimateWork(family string, a []any) float64 {
	switch family {
	case "uniq":
		return templatefunc.Length(a[0]) * deepSize(a[0])
	case "without":
		return templatefunc.Length(a[0]) * deepSize(a[1:])
	case "trimall":
		return templatefunc.Length(a[0]) * templatefunc.Length(a[1])
	case "mulf", "divf":
		return Step * float64(len(a)*len(a))
	case "toyaml", "fromyaml", "fromyamlarray", "fromjson", "deepcopy", "merge", "mergeoverwrite", "semver", "semvercompare":
		return Step / 8 * deepSize(a)
	case "regexmatch", "regexfind":
		return regexpWork(a[0].(string), a[1].(string), false)
	case "regexfindall", "regexsplit", "regexreplaceall", "regexreplaceallliteral":
		return regexpWork(a[0].(string), a[1].(string), true)
	}
	return 0
}

func deepSize(argument any) float64 {
	bytes, _ := valueLimit.Size(0, argument) // Weigh has refused one that is past the limit.
	return float64(bytes)
}

// regexpWork is the work of searching text. With two choices in the pattern, as in a(.*b)?, the search for each
// match may read to the end, so the matches are counted, as far as the budget could pay for them.
func regexpWork(pattern, text string, everyMatch bool) float64 {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	pass, passes := regexpStates(parsed)*float64(len(text)+Step), 4
	affordable := int(maxSteps * Step / pass)
	if everyMatch && len(text) > Step/4 && affordable >= passes && twoChoices.MatchString(pattern) {
		passes += len(regexp.MustCompile(pattern).FindAllStringIndex(text, affordable))
	}
	return pass * float64(passes)
}

var twoChoices = regexp.MustCompile(`(?s)[*+?|{].*[*+?|{]`)

// regexpStates is about the size of a regular expression's program.
func regexpStates(expression *syntax.Regexp) float64 {
	total := 1.0
	if expression.Op == syntax.OpLiteral {
		total += float64(len(expression.Rune))
	}
	for _, part := range expression.Sub {
		total += regexpStates(part)
	}
	return total * float64(max(expression.Min, expression.Max, 1))
}
