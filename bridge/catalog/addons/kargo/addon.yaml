summary: Promotes changes from one environment to the next
namespace: kargo
requires: [cert-manager]
