summary: Canary and blue-green releases of plain Deployments
namespace: flagger-system
