summary: Runs workflows and other actions when events arrive
namespace: argo-events
