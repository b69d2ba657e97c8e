package expand

import (
	"errors"
	"math"
	"reflect"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// limited returns a function of the same type that is paid for. It refuses by panicking, which text/template turns
// into an error.
func (e *Engine) limited(name string, function any) any {
	inner := reflect.ValueOf(function)
	call := inner.Call
	if inner.Type().IsVariadic() {
		call = inner.CallSlice
	}
	// mustChunk is chunk with another way to fail.
	family := strings.ToLower(strings.TrimPrefix(name, "must"))
	return reflect.MakeFunc(inner.Type(), func(in []reflect.Value) []reflect.Value {
		arguments := make([]any, len(in))
		for i, argument := range in {
			arguments[i] = argument.Interface()
		}
		must(e.Spend(Step))
		must(e.Weigh(arguments))
		if bytes := growth(family, arguments); bytes > maxValueBytes {
			must(e.refuse(errValue))
		}
		must(e.Spend(int(min(effort(family, arguments), 2*maxSteps*Step))))
		switch family {
		case "merge", "mergeoverwrite":
			// Merging a map into one that it holds would never end.
			sources, err := deepCopy(arguments[1])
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

// growth bounds the result of a function that can return far more than it was given, before that is allocated.
func growth(family string, a []any) float64 {
	switch family {
	case "repeat":
		return size(a[0]) * size(a[1])
	case "until":
		return itemBytes * math.Abs(size(a[0]))
	case "untilstep":
		return itemBytes * sequence(a[0].(int), a[1].(int), a[2].(int))
	case "seq":
		switch bounds := a[0].([]int); len(bounds) {
		case 1:
			return itemBytes * sequence(1, bounds[0], 1)
		case 2:
			return itemBytes * sequence(bounds[0], bounds[1], 1)
		case 3:
			return itemBytes * sequence(bounds[0], bounds[2], bounds[1])
		}
	case "indent", "nindent":
		return size(a[0]) * float64(1+strings.Count(a[1].(string), "\n"))
	case "replace":
		return size(a[1]) * float64(strings.Count(a[2].(string), a[0].(string)))
	case "join":
		return size(a[0]) * size(a[1])
	case "wrapwith":
		return size(a[1]) * size(a[2]) / max(size(a[0])/2, 1)
	case "regexreplaceall", "regexreplaceallliteral":
		return (size(a[1]) + 1) * size(a[2])
	case "printf":
		return formatted(a[0].(string), a[1].([]any))
	}
	return 0
}

// effort is the work of a function that is slower than a pass over its arguments.
func effort(family string, a []any) float64 {
	switch family {
	case "uniq":
		return size(a[0]) * heft(a[0])
	case "without":
		return size(a[0]) * heft(a[1])
	case "trimall":
		return size(a[0]) * size(a[1])
	case "mulf", "divf":
		return Step * size(a[1]) * size(a[1])
	case "toyaml", "fromyaml", "fromyamlarray", "fromjson", "deepcopy", "merge", "mergeoverwrite", "semver", "semvercompare":
		return Step / 8 * heft(a)
	case "regexmatch", "regexfind", "regexfindall", "regexsplit", "regexreplaceall", "regexreplaceallliteral":
		if parsed, err := syntax.Parse(a[0].(string), syntax.Perl); err == nil {
			return states(parsed) * (size(a[1]) + Step) * 4
		}
	}
	return 0
}

// size is a number's value, or the length of anything else.
func size(argument any) float64 {
	switch value := reflect.ValueOf(argument); value.Kind() {
	case reflect.Int:
		return float64(value.Int())
	case reflect.String, reflect.Slice:
		return float64(value.Len())
	default:
		return 1
	}
}

func heft(argument any) float64 {
	bytes, _ := weight(argument)
	return float64(bytes)
}

func sequence(start, end, step int) float64 {
	if math.Abs(float64(end))+math.Abs(float64(step)) > math.MaxInt/2 {
		return math.Inf(1) // The counter would wrap around.
	}
	return math.Abs(float64(end)-float64(start)) / max(math.Abs(float64(step)), 1)
}

var verb = regexp.MustCompile(`%[-+# .*\[\]\d]*`)

// formatted allows for widths, which pad every item of a list, and for arguments that are used again by number.
func formatted(format string, arguments []any) float64 {
	var bytes float64
	all := heft(arguments)
	for _, flags := range verb.FindAllString(format, -1) {
		if strings.Contains(flags, "[") {
			bytes += all
		}
		var width float64
		if strings.Contains(flags, "*") {
			for _, argument := range arguments {
				if number := reflect.ValueOf(argument); number.CanInt() {
					width = max(width, 2*math.Abs(float64(number.Int())))
				}
			}
		}
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return r < '0' || r > '9' }) {
			number, _ := strconv.ParseFloat(digits, 64)
			width += number
		}
		if bytes += width * all / itemBytes; bytes > maxValueBytes {
			break
		}
	}
	return bytes
}

// states is about the size of a regular expression's program.
func states(expression *syntax.Regexp) float64 {
	total := 1.0
	if expression.Op == syntax.OpLiteral {
		total += float64(len(expression.Rune))
	}
	for _, part := range expression.Sub {
		total += states(part)
	}
	return total * float64(max(expression.Min, expression.Max, 1))
}
