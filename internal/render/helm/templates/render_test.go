package templates_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm/templates"
)

func file(name, text string) *common.File { return &common.File{Name: name, Data: []byte(text)} }

// chartOf returns a chart with a dependency, and one template that has some text.
func chartOf(text string) *chart.Chart {
	c := &chart.Chart{
		Metadata: &chart.Metadata{Name: "web", Version: "1.0.0"},
		Values:   map[string]any{"n": 1e6, "list": []any{"a", nil, 1.5}, "map": map[string]any{"b": true, "a": "x: y"}, "text": "{{ .Release.Name }}"},
		Files:    []*common.File{file("files/a.txt", "one\ntwo\n")},
		Templates: []*common.File{
			file("templates/_helpers.tpl", `{{ define "name" }}outer{{ end }}{{ define "kept" }} {{ end }}{{ define "dot" }}[{{ . }}]{{ end }}`),
			file("templates/a.yaml", text),
			file("templates/b.yaml", `{{ $_ := set .Values "fromB" 1 }}`),
		},
	}
	c.AddDependency(&chart.Chart{
		Metadata: &chart.Metadata{Name: "db", Version: "2.0.0"}, Values: map[string]any{"port": 5432.0},
		Templates: []*common.File{
			file("templates/_helpers.tpl", `{{ define "name" }}inner{{ end }}{{ define "kept" }}kept{{ end }}`),
			file("templates/a.yaml", `{{ include "name" . }} {{ .Values.port }} {{ .Chart.IsRoot }} {{ .Template.BasePath }} {{ len .Files }}`),
		},
	})
	return c
}

func valuesOf(t testing.TB, c *chart.Chart) common.Values {
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = common.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}
	values, err := util.ToRenderValuesWithSchemaValidation(c, nil, common.ReleaseOptions{Name: "shop", Namespace: "prod"}, capabilities, true)
	require.NoError(t, err)
	return values
}

func render(t testing.TB, e *templates.Engine, c *chart.Chart) (map[string]string, error) {
	files, _, err := e.Render(c, valuesOf(t, c))
	texts := map[string]string{}
	for _, f := range files {
		texts[f.Name] = f.Text
	}
	return texts, err
}

func renderText(t testing.TB, text string) (string, error) {
	texts, err := render(t, &templates.Engine{}, chartOf(text))
	return texts["web/templates/a.yaml"], err
}

var likeHelm = []string{
	`{{ .Values.n }} {{ .Values.missing }} {{ .Values.list }} {{ .Values.map }} {{ .Values.fromB }} {{ .Capabilities.KubeVersion }} {{ index .Values.list 1 }}`,
	`{{ include "name" . }} {{ template "kept" }} {{ template "dot" }} {{ template "dot" .Values.missing }} {{ template "dot" $x := 1 }}{{ $x }}`,
	`{{ toYaml .Values | nindent 2 }} {{ toYaml .Values.n }} {{ toYaml 1000000 }} {{ toYaml nil }} {{ toToml .Values.map }} {{ fromYaml "a: yes" }} {{ fromYaml "[" }}`,
	`{{ tpl .Values.text . }} {{ tpl "" . }} {{ tpl "<no value>" . }} {{ tpl "{{ tpl .Values.text . }}{{ .Values.missing }}" . }}`,
	`{{ tpl "{{ define \"name\" }}own{{ end }}{{ include \"name\" . }}" . }} {{ include "name" . }} {{ tpl "{{ define \"x\" }}x{{ end }}" . }}`,
	`{{ .Files.Get "files/a.txt" }} {{ (.Files.Glob "files/*").AsConfig }} {{ .Files.Lines "files/a.txt" }} {{ .Subcharts.db.Chart.Version }} {{ .Template.Name }}`,
	`{{ .Capabilities.APIVersions.Has "v1" }} {{ "a/v1" | $.Capabilities.APIVersions.Has }} {{ (.Capabilities).APIVersions.Has (print "v" 1) }}`,
	`{{ eq .Values.missing .Values.other }} {{ eq .Values.n .Values.n }} {{ ne .Release.Name .Chart.Name }} {{ .Release.Name | eq .Release.Name }} {{ eq .Values.map .Values.none }}`,
	`{{ range $i, $e := until 9 }}{{ if eq $i 1 }}{{ continue }}{{ else if eq $i 3 }}{{ break }}{{ end }}{{ $e }}{{ else }}none{{ end }}`,
	`{{ merge (dict "a" 1) .Values.map (dict) }} {{ concat .Values.list (list 1) }} {{ printf "%-5s|%[1]q|%05.1f" "a" 1.5 }} {{ max 1 2 3 }} {{ cat nil "a" }} {{ add }}`,
	`{{ lookup "v1" "Secret" "a" "b" }} {{ getHostByName "localhost" }} {{ dateInZone "2006" 0 "UTC" }} {{ keys (dict "a" 1) }}`,
	`{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ hasKey $d.self "self" }}`,
	`{{ required "say why" .Values.missing }}`, `{{ required "say why" "" }}`, `{{ fail "no" }}`, `{{ env "HOME" }}`, `{{ expandenv "$HOME" }}`,
	`{{ include "none" . }}`, `{{ template "none" }}`, `{{ .Values.missing.deeper }}`, `{{ tpl "{{" . }}`, `{{ mustToJson (float64 "NaN") }}`, `{{ if }}`,
}

func TestTemplatesGiveWhatHelmsEngineGives(t *testing.T) {
	for _, text := range likeHelm {
		c, e := chartOf(text), &templates.Engine{}
		want, wantErr := engine.Render(c, valuesOf(t, c))
		for range 2 {
			got, err := render(t, e, c)
			if assert.Equal(t, wantErr != nil, err != nil, "%s: %v", text, err); wantErr == nil {
				assert.Equal(t, want, got, text)
			}
		}
	}
}

// GITOPS_BRIDGE_CHARTS names a folder of archives to compare too.
func TestWholeChartsGiveWhatHelmsEngineGives(t *testing.T) {
	charts := []*chart.Chart{chartOf(strings.Join(likeHelm[:8], "\n"))}
	if dir := os.Getenv("GITOPS_BRIDGE_CHARTS"); dir != "" {
		names, err := filepath.Glob(filepath.Join(dir, "*.tgz"))
		require.NoError(t, err)
		for _, name := range names {
			c, err := loader.Load(name)
			require.NoError(t, err, name)
			require.NoError(t, chartutil.ProcessDependencies(c, nil))
			charts = append(charts, c)
		}
	}
	for _, c := range charts {
		want, wantErr := engine.Render(c, valuesOf(t, c))
		again, _ := engine.Render(c, valuesOf(t, c))
		got, err := render(t, &templates.Engine{}, c)
		require.Equal(t, wantErr != nil, err != nil, "%s: %v", c.Name(), err)
		require.Len(t, got, len(want))
		for name, text := range want {
			if again[name] == text { // Or else it is random.
				assert.Equal(t, text, got[name], name)
			}
		}
	}
}

func TestWhatIsRandomOrTimedIsTheSameOnEveryRun(t *testing.T) {
	const text = `{{ $ca := genCA "ca" 365 }}{{ $cert := genSignedCert "web" nil (list "web") 365 $ca }}{{ $cert.Cert }}{{ $cert.Key }}
{{ (genSelfSignedCert "web" nil nil 1).Cert }}{{ genPrivateKey "rsa" }}{{ (buildCustomCert ($ca.Cert | b64enc) ($ca.Key | b64enc)).Key }}
{{ randAlphaNum 9 }} {{ randAlpha 9 }} {{ randNumeric 9 }} {{ randAscii 9 }} {{ randBytes 9 }} {{ randInt 0 99999 }} {{ uuidv4 }} {{ shuffle "abcdefgh" }}
{{ htpasswd "a" "b" }} {{ bcrypt "b" }} {{ encryptAES "a" "b" }} {{ keys .Values }} {{ values .Values.map }}
{{ now }} {{ date "15:04:05.000000" "" }} {{ ago 0 }} {{ now | unixEpoch }} {{ durationRound (toDate "2006" "1990") }}`
	first, err := renderText(t, text)
	require.NoError(t, err)
	second, err := renderText(t, text)
	require.NoError(t, err)
	assert.Equal(t, first, second)

	two, err := renderText(t, `{{ randAlpha 8 }} {{ randAlpha 8 }}`)
	require.NoError(t, err)
	assert.NotEqual(t, two[:8], two[9:], "two objects with random names do not collide")
	edited, err := renderText(t, `{{ $_ := randAlpha 5 }}{{ $_ := uuidv4 }}{{ randAlpha 8 }} {{ randAlpha 8 }}`)
	require.NoError(t, err)
	assert.Equal(t, two, edited)
}

const doubled = `{{ $l := list "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" }}{{ range until 60 }}{{ $l = list $l $l }}{{ end }}`

const cyclic = `{{ $d := dict }}{{ $_ := set $d "d" $d }}`

var endless = []string{
	`{{ range 9999999999 }}{{ end }}`,
	`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`,
	`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`,
	`{{ $t := "{{ tpl . . }}" }}{{ tpl $t $t }}`,
	`{{ $s := repeat 1000000 "a" }}{{ range 99 }}{{ $s }}{{ end }}`,
	`{{ $s := "a" }}{{ range 99 }}{{ $s = cat $s $s }}{{ end }}`,
	`{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}`,
	`{{ repeat 9999999999 "a" }}`, `{{ until 9999999999 }}`, `{{ untilStep 0 9999999999 1 }}`, `{{ seq 9999999999 }}`, `{{ nindent 9999999999 "a" }}`,
	`{{ untilStep 9223372036854775806 9223372036854775807 2 }}`, `{{ randAlpha 9999999999 }}`, `{{ uniq (until 99999) }}`,
	`{{ splitn "" -1 (repeat 9999999 "a") }}`, `{{ printf "%*v" 999999 (until 9999) }}`,
	`{{ $s := repeat 99999 "a" }}{{ replace "a" $s $s }}`, `{{ $s := repeat 99999 "a" }}{{ regexReplaceAll "a" $s $s }}`,
	`{{ join (repeat 99999 "a") (until 99999) }}`, `{{ printf "%999999v" (until 9999) }}`, `{{ printf (repeat 9999 "%[1]s") (repeat 99999 "a") }}`,
	`{{ fromYaml (printf "a: &a %s\nb: [%s]" (repeat 99999 "a") (repeat 999 "*a,")) }}`,
	doubled + `{{ $l }}`, doubled + `{{ toYaml $l }}`,
	cyclic + `{{ $d }}`, cyclic + `{{ deepCopy $d }}`, cyclic + `{{ eq $d $d }}`, cyclic + `{{ dict $d 1 }}`, cyclic + `{{ int $d }}`, cyclic + `{{ merge $d $d }}`,
	strings.Repeat(`{{ if 1 }}`, 300) + strings.Repeat(`{{ end }}`, 300),
}

func TestAChartCannotAskForEndlessWork(t *testing.T) {
	if testing.Short() {
		t.Skip("does all the work that the limits allow")
	}
	for _, text := range endless {
		_, err := renderText(t, text)
		assert.ErrorIs(t, err, templates.ErrLimit, text)
	}
	_, err := renderText(t, "{{ 1 }}")
	assert.NoError(t, err, "the next release starts afresh")
}

func FuzzRender(f *testing.F) {
	for _, text := range likeHelm {
		f.Add(text)
	}
	f.Add(cyclic + `{{ $d }}`)
	f.Fuzz(func(t *testing.T, text string) {
		first, err := renderText(t, text)
		if second, again := renderText(t, text); (err == nil) != (again == nil) || first != second && !strings.Contains(first, "0x") {
			t.Errorf("two runs give %q and %q", first, second)
		}
	})
}
