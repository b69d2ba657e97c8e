package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

func parse(t *testing.T, text string) (document map[string]any) {
	require.NoError(t, yamldoc.First([]byte(text), &document))
	return document
}

func brief(fields []Field) (lines []string) {
	for _, f := range fields {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s|%s", f.Change, f.Path, f.Before, f.After)))
	}
	return lines
}

func TestFieldsAreToldAsAReviewerWouldTellThem(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"a value":           {"a: {b: 1, c: 2}", "a: {b: 3, c: 2}", []string{"changed a.b 1|3"}},
		"only its type":     {"a: 1", "a: '1'", []string{`changed a 1|"1"`}},
		"null is a value":   {"{}", "a: null", []string{"added a |null"}},
		"an empty map":      {"a: {b: 1}", "a: {}", []string{"removed a.b 1|"}},
		"a new empty map":   {"{}", "a: {}", []string{"added a |{}"}},
		"a map for a value": {"a: 1", "a: {b: 2}", []string{"removed a 1|", "added a.b |2"}},
		"keys with dots":    {"a.b: 1\na: {b: 2}", "a.b: 2\na: {b: 1}", []string{"changed a.b 2|1", "changed a.b 1|2"}},
		"an entry by name":  {"l: [{name: x, v: 1}]", "l: [{name: w}, {name: x, v: 2}]", []string{"changed l[x].v 1|2", "added l[w].name |w"}},
		"one with no name":  {"l: [{v: 1}, {v: 2}]", "l: [{v: 0}, {v: 1}, {v: 2}]", []string{"added l[0].v |0"}},
		"an edit of one":    {"l: [{v: 1}, {v: 2}]", "l: [{v: 1}, {v: 3}]", []string{"changed l[1].v 2|3"}},
		"a new order":       {"l: [{name: x}, {name: w}]", "l: [{name: w}, {name: x}]", []string{"changed l |in a new order"}},
		"words":             {"l: [a, b]", "l: [b, b, c]", []string{"removed l[] a|", "added l[] |b", "added l[] |c"}},
		"words in order":    {"l: [a, b]", "l: [b, a]", []string{`changed l ["a","b"]|["b","a"]`}},
		"JSON in text":      {`p: '{"a": 1}'`, `p: '{"a": 2}'`, []string{"changed p.a 1|2"}},
		"only a comment":    {`p: "a: 1\n"`, `p: "a: 1\n# b\n"`, []string{"changed p |"}},
		"lines of a script": {`p: "cd\nls\n"`, `p: "cd\npwd\n"`, []string{"removed p[] ls|", "added p[] |pwd"}},
		"a reference":       {"env: [{name: TOKEN, valueFrom: {secretKeyRef: {key: a}}}]", "env: [{name: TOKEN, valueFrom: {secretKeyRef: {key: b}}}]", []string{"changed env[TOKEN].valueFrom.secretKeyRef.key a|b"}},
		"versions in Helm's values": {
			"spec: {values: {tag: abc, v: 1.2.3, cpu: 1, mode: a}}", "spec: {values: {tag: abd, v: 1.3.0, cpu: 500m, mode: b}}",
			[]string{"changed spec.values.cpu 1|500m", "changed spec.values.mode |", "changed spec.values.tag abc|abd", "changed spec.values.v 1.2.3|1.3.0"},
		},
	} {
		assert.Equal(t, c.want, brief(compareValues(parse(t, c.before), parse(t, c.after), plain)), name)
	}
}

func TestNoCredentialShows(t *testing.T) {
	for _, template := range []string{
		"{kind: Secret, data: {a: X}}", "{kind: Secret, stringData: {a: \"b: X\\n\"}}", "{kind: List, items: [{kind: Secret, data: {a: X}}]}",
		`note: '{"kind":"Secret","data":{"a":"X"}}'`, `patch: "kind: Secret\ndata:\n  a: X\n"`, `patch: "{{ if . }}\nkind: Secret\ndata:\n  a: X\n"`,
		`patch: "- op: add\n  path: /data/a\n  value: X\n"`, `patch: "- op: add\n  path: /spec/values/a\n  value: X\n"`,
		"helm: {values: 'any: X'}", `helm: {values: "any: X\n"}`, `helm: {values: "{{ if . }}\nany: X\n"}`, "helm: {valuesObject: {any: [X]}}",
		"helm: {parameters: [{name: any, value: X}]}", "spec: {values: {any: X}}", `data: {values.yaml: "any: X\n"}`,
		"pass: X", "dbPass: X", "env: [{name: DB_PWD, value: X}]", "args: [--password, X]", "args: [--token=X]", "url: 'postgres://me:X@db'",
		`ini: "[db]\npassword = X\n"`, `pem: "-----BEGIN PRIVATE KEY-----\nX\n"`,
	} {
		before, after := parse(t, strings.ReplaceAll(template, "X", "hunter1")), parse(t, strings.ReplaceAll(template, "X", "hunter2"))
		for _, sides := range [][2]map[string]any{{before, after}, {nil, after}, {before, nil}} {
			fields := compareValues(sides[0], sides[1], plain)
			assert.NotEmpty(t, fields, template)
			assert.NotContains(t, fmt.Sprint(fields), "hunter", template)
		}
	}
}

func TestObjectsArePairedAsTheClusterWouldPairThem(t *testing.T) {
	unit := func(incomplete bool, manifests ...string) *model.Unit {
		u := &model.Unit{Namespace: "web", Incomplete: incomplete}
		for _, manifest := range manifests {
			u.Objects = append(u.Objects, model.NewObject(parse(t, manifest), origin.Place{}))
		}
		return u
	}
	const a, b = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}"
	with := func(metadata string) string { return strings.Replace(a, "name: a", metadata, 1) }
	for name, c := range map[string]struct {
		before, after *model.Unit
		want          []string
	}{
		"a new order":            {unit(false, a, b), unit(false, b, a), nil},
		"a new name":             {unit(false, a), unit(false, b), []string{"removed a", "added b"}},
		"a new hash":             {unit(false, with("name: a-5m4kt8b9fg")), unit(false, with("name: a-77hcd26kgt")), []string{"changed a-77hcd26kgt"}},
		"the namespace it had":   {unit(false, a), unit(false, with("name: a, namespace: web")), []string{"changed web/a"}},
		"another namespace":      {unit(false, a), unit(false, with("name: a, namespace: shop")), []string{"removed a", "added shop/a"}},
		"unread is not removed":  {unit(false, a, b), unit(true, a), nil},
		"nor was it ever absent": {unit(true, a), unit(false, a, b), nil},
	} {
		var got []string
		for _, item := range new(objectChanges).compare(c.before, c.after, nil) {
			got = append(got, string(item.Change)+" "+item.Name)
		}
		assert.Equal(t, c.want, got, name)
	}
}
