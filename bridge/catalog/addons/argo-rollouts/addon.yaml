summary: Canary and blue-green deployments
namespace: argo-rollouts
