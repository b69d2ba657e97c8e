summary: Recommends and sets the resource requests of pods
namespace: vpa
