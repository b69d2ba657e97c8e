package templates

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

// estimates give the bytes that a function makes, or its work, where that can be far more than its arguments.
var estimates = map[string]func(a []any) float64{
	"repeat":    func(a []any) float64 { return number(a[0]) * length(a[1]) },
	"indent":    sizeOfIndent,
	"nindent":   sizeOfIndent,
	"until":     sizeOfItems,
	"untilStep": func(a []any) float64 { return sizeOfRange(a[0], a[1], a[2]) },
	"seq": func(a []any) float64 {
		switch len(a) {
		case 1, 2:
			return sizeOfRange(a[0], 0, 1) + sizeOfRange(a[len(a)-1], 0, 1)
		case 3:
			return sizeOfRange(a[0], a[2], a[1])
		}
		return 0
	},
	"replace":  func(a []any) float64 { return float64(strings.Count(a[2].(string), a[0].(string))) * length(a[1]) },
	"join":     func(a []any) float64 { return length(a[0]) * length(a[1]) },
	"wrapWith": func(a []any) float64 { return length(a[1]) * length(a[2]) / max(1, float64(a[0].(int))/2) },
	"printf":   sizeOfPrintf,
	"split":    sizeOfSplit, "splitList": sizeOfSplit,
	"uniq": costOfUniq, "mustUniq": costOfUniq,
	"regexReplaceAll": sizeOfReplace, "mustRegexReplaceAll": sizeOfReplace, "regexReplaceAllLiteral": sizeOfReplace, "mustRegexReplaceAllLiteral": sizeOfReplace,
	"randAlpha": sizeOfItems, "randAlphaNum": sizeOfItems, "randAscii": sizeOfItems, "randNumeric": sizeOfItems, "randBytes": sizeOfItems,
	"derivePassword": func([]any) float64 { return maxValue / 2 },
	"fromYaml":       sizeOfYAML, "fromYamlArray": sizeOfYAML,
}

func number(value any) float64 { return math.Abs(float64(value.(int))) }

func length(value any) float64 {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String, reflect.Slice, reflect.Map:
		return float64(v.Len())
	default:
		return 0
	}
}

func sizeOfItems(a []any) float64 { return number(a[0]) * item }
func sizeOfIndent(a []any) float64 {
	return number(a[0]) * float64(1+strings.Count(a[1].(string), "\n"))
}
func sizeOfSplit(a []any) float64 { return float64(strings.Count(a[1].(string), a[0].(string))) * item }
func costOfUniq(a []any) float64  { return length(a[0]) * length(a[0]) }

func sizeOfRange(from, to, by any) float64 {
	// Sprig's loop never ends if its counter overflows.
	if number(to)+number(by) > math.MaxInt64/2 {
		return math.Inf(1)
	}
	return math.Abs(float64(to.(int))-float64(from.(int))) / max(1, number(by)) * item
}

func sizeOfReplace(a []any) float64 {
	text, replacement := a[1].(string), a[2].(string)
	matches := len(text) + 1
	if matches*len(replacement) > maxValue/64 {
		if pattern, err := regexp.Compile(a[0].(string)); err == nil {
			matches = len(pattern.FindAllStringIndex(text, maxValue/len(replacement)+1))
		}
	}
	return float64(matches)*length(replacement) + float64(strings.Count(replacement, "$"))*length(text)
}

// verb matches the flags, the width and the precision of one of printf's verbs, and its argument's index.
var verb = regexp.MustCompile(`%[-+# 0-9.*\[\]]+`)

// sizeOfPrintf counts padding, which goes on each item of a list, and arguments that are used again.
func sizeOfPrintf(a []any) (bytes float64) {
	const widest = 1_000_000 // As package fmt has it.
	verbs := verb.FindAllString(a[0].(string), -1)
	if len(verbs) == 0 {
		return 0
	}
	var whole budget
	size, items := 0, 1
	for _, argument := range a[1:] {
		weight := whole.addSize(0, argument, maxNesting)
		if _, isText := argument.(string); !isText {
			items = max(items, weight/item)
		}
		size = max(size, weight)
	}
	for _, flags := range verbs {
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return r < '0' || r > '9' }) {
			width, _ := strconv.ParseFloat(digits, 64) // Too many digits give infinity.
			bytes += width * float64(items)
		}
		bytes += float64(strings.Count(flags, "*")*widest)*float64(items) + float64(strings.Count(flags, "[")*size)
	}
	return bytes
}

func sizeOfYAML(a []any) float64 {
	if yamldoc.CheckAliases([]byte(a[0].(string))) != nil {
		return math.Inf(1)
	}
	return 0
}

// limit returns a function that refuses, before it starts, a call that would pass a limit.
func (m *executor) limit(name string, function any) any {
	if slices.Contains(free, name) {
		return function
	}
	isShallow, result, rate := slices.Contains(shallow, name), estimates[name], 1
	if slow.MatchString(name) {
		rate = 8
	}
	check := func(arguments ...any) {
		bytes := 0
		for i, argument := range arguments {
			switch {
			case i%2 == 1 && (name == "dict" || name == "tpl"): // Passed on as it is.
			case isShallow:
				bytes += item * int(length(argument))
			default:
				bytes = m.addSize(bytes, argument, maxNesting)
			}
		}
		made := 0.0
		if result != nil {
			made = result(arguments)
		}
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
		if last := len(in) - 1; f.Type().IsVariadic() {
			rest := in[last]
			in = in[:last:last]
			for _, argument := range rest.Seq2() {
				in = append(in, argument)
			}
		}
		arguments := make([]any, len(in))
		for i, argument := range in {
			arguments[i] = argument.Interface()
		}
		check(arguments...)
		return f.Call(in)
	}).Interface()
}
