summary: Admission policies written for Open Policy Agent
namespace: gatekeeper-system
