// Package catalog holds the add-ons as data, and works out from their settings what each one needs and publishes.
//
// An add-on is one folder. Its addon.yaml gives the namespace, service accounts, options and AWS resources, its
// policy.yaml the permissions of its IAM role, and its chart.yaml and values files how it is installed. The role, the
// labels and annotations, the ApplicationSet and the row in the manual all come from that folder, so they agree.
//
// [Builtin] is the catalog that ships, and [Catalog.With] and [Catalog.WithFolders] add your own folders to it.
// [Catalog.Select] checks [Settings] and returns a [Selection], which knows the keys, metadata and policies of the
// add-ons that are on.
//
// The package creates nothing: components/addons does.
package catalog
