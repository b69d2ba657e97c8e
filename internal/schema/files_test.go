package schema

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

const root = "../.."

var update = flag.Bool("update", false, "write the generated files")

func TestCommittedFilesAreFresh(t *testing.T) {
	files, err := Files(root)
	require.NoError(t, err)
	for name, want := range files {
		if *update {
			require.NoError(t, os.WriteFile(filepath.Join(root, name), want, 0o644))
		}
		got, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got), "%s is stale; run go generate ./...", name)
	}
}

func TestEditorSchema(t *testing.T) {
	files, err := Files(root)
	require.NoError(t, err)
	schema, err := jsonschema.CompileString("settings.schema.json", string(files["docs/settings.schema.json"]))
	require.NoError(t, err)
	validate := func(text []byte) error {
		var file any
		require.NoError(t, yaml.Unmarshal(text, &file))
		return schema.Validate(file)
	}

	for _, name := range []string{"Pulumi.yaml", "Pulumi.dev.yaml", "Pulumi.prod.yaml"} {
		text, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(t, err)
		assert.NoError(t, validate(text), name)
	}
	for config, fault := range map[string]string{
		`"gitops-bridge:network": {zones: [us-west-2a, us-west-2b], cidr: null}`: "",
		`"gitops-bridge:addons": {velero: {bucket: backups}, karpenter: false}`:  "",
		`"gitops-bridge:credentials": {repos: {addons: {token: {secure: x}}}}`:   "",
		`"gitops-bridge:cluster": {version: 1.30}`:                               "/version",
		`"gitops-bridge:cluster": {nodeGroups: {system: {mn: 1}}}`:               "'mn' not allowed",
		`"gitops-bridge:identity": kiam`:                                         "must be one of",
		`"gitops-bridge:addons": {velero: {buckt: backups}}`:                     "/velero",
		`"gitops-bridge:addons": {my-own: {bucket: logs}, another: true}`:        "",
		`defaults: {value: {credentials: {}}}`:                                   "'credentials' not allowed",
	} {
		if err := validate([]byte("config: {" + config + "}")); fault == "" {
			assert.NoError(t, err, config)
		} else {
			assert.ErrorContains(t, err, fault, config)
		}
	}
}

type undocumented struct {
	// How many.
	Count int    `json:"count"`
	Name  string `json:"name"`
}

func TestASettingWithoutACommentIsRefused(t *testing.T) {
	r := &reader{comments{root: root, byName: map[string]string{}, read: map[string]bool{}}}
	keys := r.keys(reflect.TypeFor[undocumented](), false)
	assert.Equal(t, "How many.", keys[0].doc)
	require.Len(t, r.errs, 1)
	assert.ErrorContains(t, r.errs[0], "Name: has no comment")
}
