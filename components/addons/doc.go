// Package addons creates what the catalog's add-ons need in AWS, and gives the labels and annotations that tell a
// GitOps repository about it.
//
// It installs nothing in the cluster: the GitOps engine does, once the labels and annotations are published. For the
// role of a workload of your own, use components/iam.
package addons
