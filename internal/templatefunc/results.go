package templatefunc

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// Family is the same for a function and for its twin with another way to fail, such as chunk and mustChunk.
func Family(name string) string { return strings.ToLower(strings.TrimPrefix(name, "must")) }

// Arguments returns those that reflect.MakeFunc passes on, with the variadic ones spread.
func Arguments(function reflect.Type, in []reflect.Value) (spread []any) {
	for i, argument := range in {
		if i < len(in)-1 || !function.IsVariadic() {
			spread = append(spread, argument.Interface())
			continue
		}
		for j := range argument.Len() {
			spread = append(spread, argument.Index(j).Interface())
		}
	}
	return spread
}

// ResultSize bounds the result of a function that can return far more than it is given, and is 0 for any other. No cap on
// output can do this: one call would exhaust memory, which Go cannot recover from, before anything was written.
func (l *Limit) ResultSize(family string, a []any) float64 {
	count := func(text, part any) float64 { return float64(strings.Count(text.(string), part.(string))) }
	switch family {
	case "repeat":
		return number(a[0]) * Length(a[1])
	case "indent", "nindent":
		return number(a[0]) * (1 + count(a[1], "\n"))
	case "until":
		return number(a[0]) * Item
	case "untilstep":
		return rangeSize(a[0], a[1], a[2])
	case "seq":
		switch len(a) {
		case 1:
			return rangeSize(1, a[0], 1)
		case 2:
			return rangeSize(a[0], a[1], 1)
		case 3:
			return rangeSize(a[0], a[2], a[1])
		}
	case "replace":
		return count(a[2], a[0]) * Length(a[1])
	case "split", "splitlist":
		return count(a[1], a[0]) * Item
	case "splitn":
		return min(float64(uint(a[1].(int))), count(a[2], a[0])) * Item
	case "join":
		return Length(a[0]) * Length(a[1])
	case "wrapwith":
		return Length(a[1]) * Length(a[2]) / max(1, float64(a[0].(int))/2)
	case "regexreplaceall", "regexreplaceallliteral":
		return l.replacedSize(a[0].(string), a[1].(string), a[2].(string))
	case "printf":
		return l.printfSize(a[0].(string), a[1:])
	}
	return 0
}

func number(value any) float64 { return math.Abs(float64(value.(int))) }

func rangeSize(from, to, by any) float64 {
	// Sprig's loop never ends if its counter overflows.
	if number(to)+number(by) > math.MaxInt/2 {
		return math.Inf(1)
	}
	return math.Abs(float64(to.(int))-float64(from.(int))) / max(1, number(by)) * Item
}

func (l *Limit) replacedSize(expression, text, replacement string) float64 {
	matches := len(text) + 1
	if matches*len(replacement) > l.Bytes/64 {
		if pattern, err := regexp.Compile(expression); err == nil {
			matches = len(pattern.FindAllStringIndex(text, l.Bytes/len(replacement)+1))
		}
	}
	return float64(matches)*Length(replacement) + float64(strings.Count(replacement, "$"))*Length(text)
}

// verb matches the flags, the width and the precision of one of printf's verbs, and its argument's index.
var verb = regexp.MustCompile(`%[-+# 0-9.*\[\]]+`)

// printfSize counts padding, which goes on each item of a list, and arguments that are used again.
func (l *Limit) printfSize(format string, arguments []any) (bytes float64) {
	verbs := verb.FindAllString(format, -1)
	if len(verbs) == 0 {
		return 0
	}
	largest, items, widest := 0, 1, 0.0
	for _, argument := range arguments {
		size, _ := l.Size(0, argument) // The caller has refused one that is past the limit.
		if v := reflect.ValueOf(argument); v.CanInt() {
			widest = max(widest, math.Abs(float64(v.Int())))
		} else if v.Kind() != reflect.String {
			items = max(items, size/Item)
		}
		largest = max(largest, size)
	}
	for _, flags := range verbs {
		width := float64(strings.Count(flags, "*")) * min(widest, 1e6) // Package fmt takes no more.
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return r < '0' || r > '9' }) {
			written, _ := strconv.ParseFloat(digits, 64) // Too many digits give infinity.
			width += written
		}
		bytes += width*float64(items) + float64(strings.Count(flags, "[")*largest)
	}
	return bytes
}
