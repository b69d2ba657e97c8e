# The command and the Pulumi plugin, for a tag. `goreleaser release --snapshot --clean` builds them without publishing.
version: 2
project_name: gitops-bridge

builds:
  - &build
    id: command
    main: ./programs/gitops-bridge
    binary: gitops-bridge
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    # As in the Makefile.
    tags: [kustomize_disable_go_plugin_support]
    flags: [-trimpath]
    # Go itself records the version, from the tag.
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: plugin
    main: ./programs/provider
    binary: pulumi-resource-gitops-bridge

archives:
  - id: command
    ids: [command]
    name_template: "gitops-bridge-v{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    files: [LICENSE]
  # Pulumi downloads a plugin by this name.
  - id: plugin
    ids: [plugin]
    name_template: "pulumi-resource-gitops-bridge-v{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    files: [LICENSE]

checksum:
  name_template: checksums.txt
