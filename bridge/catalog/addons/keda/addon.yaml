summary: Scales workloads on events and outside metrics
namespace: keda
