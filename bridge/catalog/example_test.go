package catalog_test

import (
	"fmt"
	"testing/fstest"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

func ExampleCatalog_Select() {
	_, problems := catalog.Builtin().Select(catalog.Settings{
		"karpentr": catalog.On(),
		"velero":   catalog.With(catalog.Options{"prefix": "prod"}),
	}, catalog.Scope{})
	fmt.Println(problems)
	// Output:
	// karpentr: no such add-on; did you mean karpenter?
	// velero.bucket: is required (An existing S3 bucket for the backups, in the cluster's region); for example: "example-backups"
}

func ExampleCatalog_With() {
	// An embed.FS or os.DirFS does as well.
	mine, err := catalog.Builtin().With(fstest.MapFS{
		"reloader/addon.yaml": {Data: []byte("summary: Restarts pods when their settings change\nnamespace: reloader")},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	selection, _ := mine.Select(catalog.Settings{"reloader": catalog.On(), "keda": catalog.Off()}, catalog.Scope{})
	fmt.Println(selection.Labels(), selection.AnnotationKeys())
	// Output: map[enable_keda:false enable_reloader:true] map[reloader_namespace:reloader]
}
