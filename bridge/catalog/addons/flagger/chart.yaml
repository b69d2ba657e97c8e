repository: https://flagger.app
name: flagger
version: 1.44.0
checked:
  source: https://github.com/fluxcd/flagger/tree/v1.44.0/charts/flagger
  rendered: true
