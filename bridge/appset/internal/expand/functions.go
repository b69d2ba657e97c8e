package expand

import (
	"fmt"
	"maps"
	"strings"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/templatefunc"
)

// An UnknowableError says that a template called a function whose result cannot be foretold.
type UnknowableError struct{ function, reason string }

func (e *UnknowableError) Error() string {
	return fmt.Sprintf("the template calls %s, which %s", e.function, e.reason)
}

var unknowableFunctions = map[string]string{
	"depends on the clock or the time zone": "ago date date_in_zone dateInZone htmlDate htmlDateInZone mustToDate now toDate",
	"is random": "bcrypt encryptAES genCA genCAWithKey genPrivateKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert " +
		"genSignedCertWithKey htpasswd randAlpha randAlphaNum randAscii randBytes randInt randNumeric shuffle uuidv4",
	"is slow by design": "derivePassword",
}

var (
	functions = argoFunctions()
	deepCopy  = functions["mustDeepCopy"].(func(any) (any, error))
)

func argoFunctions() map[string]any {
	all := sprig.GenericFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	for reason, names := range unknowableFunctions {
		for name := range strings.FieldsSeq(names) {
			all[name] = func(...any) (any, error) { return nil, &UnknowableError{name, reason} }
		}
	}
	maps.Copy(all, templatefunc.Overrides)
	maps.Copy(all, map[string]any{
		"normalize":     Normalize,
		"slugify":       slugify,
		"toYaml":        toYAML,
		"fromYaml":      func(text string) (map[string]any, error) { return fromYAML(text, map[string]any{}) },
		"fromYamlArray": func(text string) ([]any, error) { return fromYAML(text, []any{}) },
	})
	return all
}

// Normalize makes a DNS name of any text.
func Normalize(name string) string {
	const longest = 253
	name = strings.Map(func(r rune) rune {
		if r == '.' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes [length [whole words]] text. As in Argo CD, an argument of another type is a panic, which
// text/template reports.
func slugify(arguments ...any) string {
	name, length, wholeWords := "", 50, true
	if n := len(arguments); n > 0 {
		name = Normalize(arguments[n-1].(string))
		if n > 1 {
			length = arguments[0].(int)
		}
		if n > 2 {
			wholeWords = arguments[1].(bool)
		}
	}
	if !wholeWords {
		name = name[:min(len(name), length)]
	}
	slug := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' }), "-")
	if length <= 0 || len(slug) <= length {
		return slug
	}
	if end := strings.LastIndex(slug[:length+1], "-"); end >= 0 {
		return slug[:end]
	}
	return slug[:length]
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string, value T) (T, error) {
	err := manifest.Check(text)
	if err == nil {
		err = yaml.Unmarshal([]byte(text), &value)
	}
	return value, err
}
