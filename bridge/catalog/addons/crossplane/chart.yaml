repository: https://charts.crossplane.io/stable
name: crossplane
version: 2.3.4
checked:
  source: https://github.com/crossplane/crossplane/tree/v2.3.4/cluster/charts/crossplane
  rendered: true
  note: The release process sets the version, which the tagged source lacks.
