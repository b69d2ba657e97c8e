package parts_test

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts/partstest"
)

// inGo turns the Nunjucks that the stack's template uses into a Go template. Any other is left to break the YAML.
var inGo = [][2]string{
	{`(?s)\{#.*?-#\}\s*`, ``},
	{`\$\{\{ values\.(\w+) \| dump \}\}`, `<<dump $$.$1>>`},
	{`\$\{\{ addon \| dump \}\}`, `<<dump .>>`},
	{`\{%- if values\.(\w+) \| length %\}`, `<<- if $$.$1>>`},
	{`\{%- for addon in values\.(\w+) %\}`, `<<- range $$.$1>>`},
	{`\{%- end(if|for) %\}`, `<<- end>>`},
}

// request does with a form's answers what the template's first step does, and returns the new stack's name.
func request(t *testing.T, r partstest.Repository, answers object) (string, error) {
	t.Helper()
	form := r.Manifests(t, "backstage/template.yaml")[0]
	schema := jsonschema.MustCompileString("form", string(partstest.Field[json.RawMessage](t, form, "spec.parameters.*")))
	if err := schema.Validate(answers); err != nil {
		return "", err
	}
	input := partstest.Field[struct {
		URL, TargetPath string
		Values          map[string]string
	}](t, form, "spec.steps.0.input")
	parameter := regexp.MustCompile(`\$\{\{ parameters\.(\w+) \}\}`)
	values := object{}
	for key, expression := range input.Values {
		values[key] = answers[parameter.ReplaceAllString(expression, "$1")]
	}
	text := r.Read(t, path.Join("backstage", input.URL))
	for _, rule := range inGo {
		text = regexp.MustCompile(rule[0]).ReplaceAllString(text, rule[1])
	}
	dump := func(value any) (string, error) {
		dumped, err := json.Marshal(value)
		return string(dumped), err
	}
	var stack strings.Builder
	require.NoError(t, template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"dump": dump}).Parse(text)).Execute(&stack, values))
	file := parameter.ReplaceAllStringFunc(input.TargetPath, func(expression string) string {
		return answers[parameter.ReplaceAllString(expression, "$1")].(string)
	})
	partstest.Repository{Dir: r.Root}.Put(t, file, stack.String())
	return strings.TrimSuffix(strings.TrimPrefix(path.Base(file), "Pulumi."), ".yaml"), nil
}

func answersWith(edits object) object {
	answers := object{
		"name": "search", "environment": "dev", "team": "shop", "purpose": "Tests", "accountId": "012345670123",
		"region": "eu-west-1", "cidr": "10.8.0.0/16", "addons": []any{},
	}
	maps.Copy(answers, edits)
	return answers
}

func TestARequestedStackPlansAndItsAnswersStayText(t *testing.T) {
	r := partstest.Write(t, awkward, "backstage")
	form := r.Manifests(t, "backstage/template.yaml")[0]
	const questions = "spec.parameters.0.properties."
	assert.ElementsMatch(t,
		slices.Collect(maps.Keys(partstest.Field[object](t, r.Manifests(t, "Pulumi.yaml")[0], "config.environments.value"))),
		partstest.Field[[]string](t, form, questions+"environment.enum"))

	cases := []object{
		{"name": strings.Repeat("n", partstest.Field[int](t, form, questions+"name.maxLength")), "environment": "prod"},
		{"team": "007", "purpose": "1.30", "region": "cn-north-1"},
		{"team": "null", "purpose": `"quoted": #1 & {a: [b]} \n ${{ values.team }} {% raw %} ${x} é 🚀 `},
		{"team": "true", "purpose": "2026-01-02", "cidr": "10.255.0.0/16"},
		{"addons": partstest.Field[[]any](t, form, questions+"addons.items.enum")},
	}
	for _, addon := range partstest.Field[[]any](t, form, questions+"addons.items.enum") {
		cases = append(cases, object{"addons": []any{addon}})
	}
	for _, edits := range cases {
		answers := answersWith(edits)
		stack, err := request(t, r, answers)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(stack+"-preview"), 42)
		published := r.Plan(t, stack)
		assert.Subset(t, published.Labels, object{"team": answers["team"], "environment": answers["environment"]})
		assert.Subset(t, published.Annotations, object{
			"purpose": answers["purpose"], "aws_account_id": answers["accountId"], "aws_region": answers["region"],
		})
		assert.Contains(t, published.Labels, "enable_metrics_server", "the defaults still apply")
		for _, addon := range answers["addons"].([]any) {
			assert.Contains(t, published.Labels, "enable_"+strings.ReplaceAll(addon.(string), "-", "_"))
		}
	}
}

func TestTheFormRefusesWhatCouldNotPlan(t *testing.T) {
	r := partstest.Write(t, atRoot, "backstage")
	for question, answers := range map[string][]string{
		"name":        {"", "../x", "Search", "a.b", strings.Repeat("n", 30)},
		"environment": {"staging"},
		"team":        {"a team", "team-"},
		"purpose":     {"", "  ", "two\nlines", "next\u0085line", "\x7f"},
		"accountId":   {"1234-5678-9012"},
		"region":      {"Ireland"},
		"cidr":        {"10.256.0.0/16", "10.01.0.0/16", "10.0.0.0/8"},
	} {
		for _, answer := range answers {
			_, err := request(t, r, answersWith(object{question: answer}))
			assert.ErrorContains(t, err, "/"+question, "%q", answer)
		}
	}
}

func TestThePullRequestGoesToTheRepository(t *testing.T) {
	for url, want := range map[string]string{
		"https://github.com/acme/platform.git":      "github.com?owner=acme&repo=platform",
		"git@github.com:acme/platform.git":          "github.com?owner=acme&repo=platform",
		"ssh://git@git.acme.com:2222/acme/platform": "git.acme.com?owner=acme&repo=platform",
		"https://gitlab.com/acme/teams/platform":    "github.com?owner=example&repo=platform",
		"":                                          "github.com?owner=example&repo=platform",
	} {
		form := partstest.Write(t, bridge.Repo{URL: url, Revision: "1.10"}, "backstage").Manifests(t, "backstage/template.yaml")[0]
		assert.Subset(t, partstest.Field[object](t, form, "spec.steps.1.input"), object{"repoUrl": want, "targetBranchName": "1.10"}, url)
	}
}
