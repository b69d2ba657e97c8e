# A stack that takes settings from Pulumi ESC; secrets/esc has the environment. Keys here beat those there.
environment:
  - platform/dev-esc
config:
  aws:region: us-west-2
  gitops-bridge:environment: dev
