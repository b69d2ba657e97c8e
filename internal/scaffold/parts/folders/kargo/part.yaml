addons: [kargo, argo-rollouts]
needs: [operator]
settings:
  - file: Pulumi.management.yaml
    config: |
      gitops-bridge:addons:
        kargo: true
        cert-manager: true
        argo-rollouts: true  # Runs Kargo's verifications.
      gitops-bridge:labels:
        pulumi_stacks: kargo  # In place of repository.
next:
  - make the Git credential as kargo/git-credential.example.yaml shows, and name your approvers' groups in kargo/approvers.yaml
