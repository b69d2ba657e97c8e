package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// A secrecy says how much of a value may show.
type secrecy int

const (
	// Of plain values all shows that does not look like a credential.
	plain secrecy = iota
	// Helm's values are where passwords get committed, under any key. Of their text only versions and sizes show.
	helmValues
	// Of a Secret's data nothing shows.
	secret
)

// A valuePath is where a value is in a document, and how much of it may show there.
type valuePath struct {
	path, last string
	secrecy
	// named is set under a key whose name says that it holds a credential.
	named bool
}

// Under a volume called token, or a variable called PASSWORD, these only say where the credential is.
var references = []string{"secretName", "secretKeyRef", "configMapKeyRef", "secretRef", "fieldRef", "mountPath", "defaultMode"}

// key returns the path of a key in a map, of which some forms are given.
func (p valuePath) key(key string, in ...map[string]any) valuePath {
	has := func(field string, is func(string) bool) bool {
		return slices.ContainsFunc(in, func(m map[string]any) bool {
			text, _ := m[field].(string)
			return is(text)
		})
	}
	switch {
	case p.secrecy == secret:
	case (key == "data" || key == "stringData") && has("kind", func(kind string) bool { return kind == "Secret" }):
		p.secrecy = secret
	case key == "value" && (has("name", redact.Names) || has("key", redact.Names) || has("path", isSecretPointer)):
		p.named = true
	case p.isHelmValues(key) || key == "value" && has("path", helmPointer.MatchString):
		p.secrecy = helmValues
	}
	p.named = (p.named || redact.Names(key)) && !slices.Contains(references, key)
	p.path, p.last = strings.TrimPrefix(p.path+"."+key, "."), key
	return p
}

var (
	valueFileName = regexp.MustCompile(`(^|[-_.])values([-_.].*)?\.ya?ml$`)
	helmPointer   = regexp.MustCompile(`/(spec|helm)/(values|valuesObject|parameters)(/|$)`)
)

// isHelmValues knows where Applications, HelmReleases and the ConfigMaps that they read have theirs.
func (p valuePath) isHelmValues(key string) bool {
	return p.last == "helm" && (key == "values" || key == "valuesObject") || p.last == "spec" && key == "values" || key == "valuesObject" ||
		key == "value" && strings.Contains(p.path, "helm.parameters[") || valueFileName.MatchString(key)
}

// isSecretPointer reports the path of a JSON patch that may set a credential.
func isSecretPointer(path string) bool {
	return strings.HasPrefix(path, "/") && (redact.Names(path) || strings.HasPrefix(path+"/", "/data/") || strings.HasPrefix(path, "/stringData/"))
}

// entry returns the path of an entry in a list.
func (p valuePath) entry(i int, entry any) valuePath {
	label := strconv.Itoa(i)
	if p.secrecy != secret {
		label = cmp.Or(redact.Text(nameOf(entry)), label)
	}
	p.path += "[" + label + "]"
	return p
}

var versionOrSize = regexp.MustCompile(`^(true|false|v?\d+(\.\d+)+([-+][\w.]{1,20})?|v\d{1,3}|\d{1,4}(m|s|h|%|[KMGT]i?)?)$`)

// show returns a value as text. It returns "" for one that is absent, and for text in Helm's values.
func (p valuePath) show(value any) string {
	if value == (absent{}) {
		return ""
	}
	if list, ok := value.([]any); ok {
		if shown := p.showEach(list); !slices.Contains(shown, "") {
			return encode(shown)
		}
		return ""
	}
	shown, isText := value.(string)
	if shown == "" {
		shown, isText = encode(value), false
	}
	switch {
	case p.secrecy == secret, p.named && shown != "true" && shown != "false" && shown != "{}":
		return redact.Hidden
	case p.secrecy == helmValues && isText && !versionOrSize.MatchString(shown) && p.last != "tag" && p.last != "image":
		return ""
	}
	return redact.Text(shown)
}

// showEach is show for the entries of a list, which may be a command's arguments.
func (p valuePath) showEach(list []any) []string {
	shown, afterFlag := make([]string, len(list)), false
	for i, entry := range list {
		if shown[i] = p.show(entry); afterFlag {
			shown[i] = redact.Hidden
		}
		flag, _ := entry.(string)
		afterFlag = strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && redact.Names(flag)
	}
	return shown
}

// secretKind finds a Secret in text that does not parse, such as a template.
var secretKind = regexp.MustCompile(`kind"?: *["']?Secret\b`)
