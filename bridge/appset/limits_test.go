package appset_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

// aliasBomb is one line of YAML that stands for ten thousand million items.
func aliasBomb() string {
	text := "{a0: &a0 x"
	for i := 1; i <= 10; i++ {
		text += fmt.Sprintf(", a%d: &a%[1]d [%s]", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return text + "}"
}

var runaways = map[string]string{
	`{{ repeat 1000000000000 "a" }}`:                                                                 "16 MiB",
	`{{ until 1000000000000 }}`:                                                                      "16 MiB",
	`{{ untilStep 9223372036854775800 9223372036854775807 100 }}`:                                    "16 MiB",
	`{{ seq -1000000000000 }}`:                                                                       "16 MiB",
	`{{ nindent 1000000000000 "a" }}`:                                                                "16 MiB",
	`{{ $a := repeat 100000 "a" }}{{ replace "a" $a $a }}`:                                           "16 MiB",
	`{{ $a := repeat 100000 "a" }}{{ regexReplaceAll "a" $a $a }}`:                                   "16 MiB",
	`{{ $a := repeat 100000 "a" }}{{ wrapWith 1 $a $a }}`:                                            "16 MiB",
	`{{ printf (repeat 10000 "%[1]s") (repeat 1000000 "a") }}`:                                       "16 MiB",
	`{{ range 1000 }}{{ repeat 10000 "a" }}{{ end }}`:                                                "2 MiB",
	`{{ regexMatch "(a?){1000}b" (repeat 1000000 "a") }}`:                                            "1000000 steps",
	`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`:                                  "100 levels",
	`{{ set . "self" . }}`:                                                                           "100 levels",
	`{{ $d := dict }}{{ $e := dict }}{{ $_ := set $d "e" $e }}{{ $_ := set $e "d" $d }}{{ $d }}`:     "100 levels",
	strings.Repeat("{{ if 1 }}", 600) + strings.Repeat("{{ end }}", 600):                             "500 nested",
	strings.Repeat("{{ 1 }}", 10001):                                                                 "10000 actions",
	"{{ fromYaml `" + aliasBomb() + "` }}":                                                           "500000 values",
	`{{ $m := dict }}{{ $_ := merge (dict "p" $m "q" $m) (dict "p" (dict "k" $m) "q" $m) }}{{ $m }}`: "",
}

// longRunaways do much of the work that a limit allows before they pass it, so the short run leaves them out.
var longRunaways = map[string]string{
	`{{ split "" (repeat 16000000 "a") }}`:                                                "16 MiB",
	`{{ splitn "" -1 (repeat 16000000 "a") }}`:                                            "16 MiB",
	`{{ regexReplaceAll "a(.*b)?" (repeat 2000 "a" | printf "%s\n" | repeat 500) "" }}`:   "1000000 steps",
	`{{ join (repeat 100000 "a") (until 100000) }}`:                                       "16 MiB",
	`{{ printf "%999999d" (until 100000) }}`:                                              "16 MiB",
	`{{ $a := "a" }}{{ range 64 }}{{ $a = print $a $a }}{{ end }}`:                        "16 MiB",
	`{{ $a := list }}{{ range 64 }}{{ $a = list $a $a }}{{ end }}{{ $a }}`:                "16 MiB",
	`{{ range 1000000000000 }}{{ end }}`:                                                  "1000000 steps",
	`{{ uniq (until 500000) }}`:                                                           "1000000 steps",
	`{{ $a := repeat 1000000 "a" }}{{ range 100000 }}{{ if eq $a $a }}{{ end }}{{ end }}`: "1000000 steps",
}

func TestARunawayTemplateIsRefusedOnce(t *testing.T) {
	all := maps.Clone(runaways)
	if !testing.Short() {
		maps.Copy(all, longRunaways)
	}
	for text, limit := range all {
		result := render(t, withValues(true, "default", text), fleet...)
		text = fmt.Sprintf("%.100s", text)
		if limit == "" {
			assert.Len(t, result.Applications, len(fleet), text)
			continue
		}
		assert.Empty(t, result.Applications, text)
		require.NotEmpty(t, result.Problems, text)
		assert.Equal(t, appset.Failed, result.Problems[0].Kind, text)
		assert.Contains(t, result.Problems[0].Message, "past the limit of "+limit, text)
		assert.Len(t, result.Problems, 1, text)
	}
}

func TestLargeButRealWorkIsWithinTheLimits(t *testing.T) {
	var clusters []appset.Cluster
	annotations := map[string]string{}
	for i := range 100 {
		annotations[fmt.Sprint("some_addon_iam_role_arn_", i)] = "arn:aws:iam::123456789012:role/some-addon-us-west-2"
	}
	count := 2000
	if testing.Short() {
		count = 20
	}
	for i := range count {
		clusters = append(clusters, appset.Cluster{Name: fmt.Sprint("c", i), Server: fleet[0].Server, Annotations: annotations})
	}
	spec := withValues(true, "error", `{{ $all := list }}{{ range .clusters }}{{ $all = append $all .name }}{{ end }}{{ toYaml $all }}`)
	result := render(t, strings.Replace(spec, "clusters: {}", "clusters: {flatList: true}", 1), clusters...)
	require.Empty(t, result.Problems)
	assert.Equal(t, count, strings.Count(result.Applications[0].Sources[0].Helm.Values, "- c"))
}

func TestSearchingAndSplittingLongTextIsWithinTheLimits(t *testing.T) {
	for text, want := range map[string]string{
		`regexReplaceAll "\\s+" (repeat 50000 "a ") ""`:        "50000",
		`regexReplaceAll "^\\s+|\\s+$" (repeat 50000 "a ") ""`: "99999",
		`regexSplit "\\s*,\\s*" (repeat 1000 "subnet, ") -1`:   "1001",
		`splitn "" 2 (repeat 2000000 "a")`:                     "2",
	} {
		result := render(t, withValues(true, "error", "{{ len ("+text+") }}"), fleet[0])
		require.Empty(t, result.Problems, text)
		assert.Equal(t, want, result.Applications[0].Sources[0].Helm.Values, text)
	}
}

func TestRunawayGeneratorsAreRefused(t *testing.T) {
	list := func(key string, n int) string {
		return "{list: {elements: [" + strings.Repeat("{"+key+": x},", n) + "]}}"
	}
	matrix := func(a, b string) string { return "{matrix: {generators: [" + a + ", " + b + "]}}" }
	large := strings.Replace(plainTemplate, "'x'", `'{{ repeat 2000000 "a" }}'`, 1) + "  goTemplate: true\n"
	for limit, spec := range map[string]string{
		"100000 sets of parameters": "  generators: [" + matrix(list("a", 1000), matrix(list("b", 100), list("c", 100))) + "]\n" + plainTemplate,
		"256 MiB for one set":       "  generators: [" + list("a", 200) + "]\n" + large,
		"500000 values":             "  generators: [{list: {elementsYaml: '[" + aliasBomb() + "]'}}]\n" + plainTemplate,
		"500000 values; write":      "  generators: [{clusters: {}}]\n" + plainTemplate + "  templatePatch: 'a: " + aliasBomb() + "'\n",
	} {
		if testing.Short() && !strings.HasPrefix(limit, "500000 values") {
			continue // These generate all that the limit allows.
		}
		result := render(t, spec, fleet...)
		require.Len(t, result.Problems, 1, limit)
		assert.Equal(t, appset.Failed, result.Problems[0].Kind)
		assert.Contains(t, result.Problems[0].Message, "past the limit of "+limit)
	}
}

func TestOversizedFilesAreRefused(t *testing.T) {
	for limit, text := range map[string]string{
		"32 MiB":        strings.Repeat("#", 33<<20),
		"4 MiB":         whole + "#" + strings.Repeat("a", 4<<20),
		"100 levels":    whole + "a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200),
		"100 levels, o": whole + "a: &a [*a]",
		"500000 values": whole + "a: " + aliasBomb(),
		"16 MiB":        whole + "a: &a " + strings.Repeat("a", 1<<20) + "\nb: [" + strings.Repeat("*a,", 20) + "]",
	} {
		if testing.Short() && len(text) > 1<<20 {
			continue
		}
		sets, problems, err := appset.Load(fstest.MapFS{"set.yaml": {Data: []byte(text)}})
		require.NoError(t, err)
		assert.Empty(t, sets, limit)
		require.Len(t, problems, 1, limit)
		assert.Contains(t, problems[0].Message, "limit of "+limit)
	}
}
