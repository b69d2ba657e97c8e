repository: https://charts.fairwinds.com/stable
name: vpa
version: 5.0.0
checked:
  source: https://github.com/FairwindsOps/charts/tree/21a94b67/stable/vpa
  rendered: true
  note: Read at a commit, since the repository has no tags.
