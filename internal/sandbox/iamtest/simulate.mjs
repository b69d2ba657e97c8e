// Reads callers, each with its policies and the permissions that it took, from standard input, and writes those that are denied.
import { createValidatedPolicy, validateIdentityPolicy } from '@cloud-copilot/iam-policy'
import { runSimulation, runUnsafeSimulation } from '@cloud-copilot/iam-simulate'

// resourcesOf returns those of the named resources that the action is authorized on. One that the call does not name is
// called "unknown", so that only a policy for every resource of its type allows it.
function resourcesOf({ types }, need) {
  if (types.length === 0) return ['*']
  const named = list(need.Resources).filter((resource) => types.some((type) => fits(resource, type)))
  const required = types.filter((type) => type.required)
  let unnamed = []
  if (named.length === 0) {
    unnamed = required.length > 0 ? required : types
  } else if (need.Action.startsWith('ec2:')) {
    // In EC2 a call takes every required type, such as the one that it creates. Elsewhere they can be alternatives.
    unnamed = required.filter((type) => !named.some((resource) => fits(resource, type)))
  }
  const known = { Partition: need.Partition, Region: need.Region, Account: need.Account }
  return [...named, ...unnamed.map((type) => type.arn.replace(/\$\{(\w+)\}/g, (_, part) => known[part] ?? 'unknown'))]
}

// decide returns what the caller's own policies say. A role's trust policy and a key's policy are not the deployer's.
async function decide(simulation) {
  // The simulator's validation would refuse this ARN.
  if (isPublicParameter(simulation.request.resource.resource)) return runUnsafeSimulation(simulation, {})
  const answer = await runSimulation(simulation, {})
  if (answer.resultType !== 'single') throw new Error(`${JSON.stringify(simulation.request)}: ${JSON.stringify(answer.errors ?? 'it has a wildcard')}`)
  return answer.result.analysis.identityAnalysis.result
}

const denied = new Set()
for (const { ARN, Policies, Needs } of await json(process.stdin)) {
  const identityPolicies = list(Policies).map((text, i) => ({ name: `${i}`, policy: createValidatedPolicy(JSON.parse(text), validateIdentityPolicy) }))
  // Calls that differ only in what IAM does not see take the same permissions.
  for (const need of new Map(Needs.map((need) => [JSON.stringify(need), need])).values()) {
    const cause = need.Call === need.Action ? '' : `, for ${need.Call}`
    const [action] = await expand(need.Action)
    if (!action) {
      denied.add(`${need.Action} is not in the service reference${cause}`)
      continue
    }
    for (const resource of resourcesOf(action, need)) {
      const request = { principal: ARN, action: need.Action, resource: { resource, accountId: need.Account }, contextVariables: {} }
      if ((await decide({ request, identityPolicies, serviceControlPolicies: [], resourceControlPolicies: [] })) !== 'Allowed') {
        denied.add(`${need.Action} on ${resource}${cause}`)
      }
    }
  }
}
console.log(JSON.stringify([...denied].sort()))
