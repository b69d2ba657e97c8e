repository: https://open-policy-agent.github.io/gatekeeper/charts
name: gatekeeper
version: 3.23.0
checked:
  source: https://github.com/open-policy-agent/gatekeeper/tree/v3.23.0/charts/gatekeeper
  rendered: true
