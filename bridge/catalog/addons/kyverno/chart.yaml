repository: https://kyverno.github.io/kyverno
name: kyverno
version: 3.9.0
checked:
  source: https://github.com/kyverno/kyverno/tree/kyverno-chart-3.9.0/charts/kyverno
  rendered: true
  note: Rendered without its dependencies kyverno-api (more CRDs), openreports and reports-server.
